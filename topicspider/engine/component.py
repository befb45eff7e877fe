"""The base of middlewares, pipelines and extensions."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from topicspider.engine.run import Run
from topicspider.items import PageItem


class Component:
    """When one is built, the run has its plan but no store yet. Raising UserError then refuses the run."""

    is_in_trials = True  # whether it also serves `scrapy parse`, `fetch` and `shell`

    def __init__(self, run: Run) -> None:
        self.run, self.crawler, self.settings = run, run.crawler, run.crawler.settings

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        run = Run.of(crawler)
        if run.plan.is_trial and not cls.is_in_trials:
            raise NotConfigured
        return cls(run)


class PagePipeline(Component):
    """Annotates page items, and lets any other item that a subclass yields pass."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, PageItem):
            self.annotate(item)
        return item

    def annotate(self, item: PageItem) -> None:
        raise NotImplementedError
