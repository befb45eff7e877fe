"""The base of middlewares, pipelines and extensions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self, cast

from scrapy.crawler import Crawler

from topicspider.items import PageItem

if TYPE_CHECKING:
    from topicspider.spiders.topic import TopicSpider


class Component:
    """When one is built, the spider has its `plan` but no `store` yet. Raising UserError then refuses the run."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self.settings = crawler, crawler.settings
        self.spider = cast("TopicSpider", crawler.spider)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


class PagePipeline(Component):
    """Annotates page items, and lets any other item that a subclass yields pass."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, PageItem):
            self.annotate(item)
        return item

    def annotate(self, item: PageItem) -> None:
        raise NotImplementedError
