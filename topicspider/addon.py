"""Brings topicspider into a Scrapy project. The project's other spiders are left as they were."""

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings

_PACKAGE = "topicspider.spiders"


class Addon:
    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        own = settings.getlist("SPIDER_MODULES")
        ours = [module for module in (f"{_PACKAGE}.topic", f"{_PACKAGE}.task") if not {module, _PACKAGE} & set(own)]
        # Ours come first, so that a spider of the project wins where names clash.
        settings.set("SPIDER_MODULES", ours + own, settings.getpriority("SPIDER_MODULES") or 0)

    def update_settings(self, settings: BaseSettings) -> None:
        # Our commands start quietly. A topic spider has set its own level by now; any other gets Scrapy's back.
        if settings.getpriority("LOG_LEVEL") == SETTINGS_PRIORITIES["command"]:
            settings.set("LOG_LEVEL", default_settings.LOG_LEVEL, "command")
