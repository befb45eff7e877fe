"""Brings topicspider into a Scrapy project. The project's other spiders are left as they were."""

from scrapy.settings import BaseSettings

SPIDERS = "topicspider.spiders"


class Addon:
    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        settings.add_to_list("SPIDER_MODULES", SPIDERS)
