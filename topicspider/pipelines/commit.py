"""Stores every item in one transaction, and settles the leases of those that never get here."""

from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.http import Response
from twisted.python.failure import Failure

from topicspider.engine.component import PagePipeline
from topicspider.items import KEPT, SKIPPED, PageItem


class CommitPipeline(PagePipeline):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._dropped, signals.item_dropped)
        crawler.signals.connect(self._item_failed, signals.item_error)
        crawler.signals.connect(self._spider_failed, signals.spider_error)

    def annotate(self, item: PageItem) -> None:
        if item.verdict is None:
            item.decide(KEPT) if item.text else item.decide(SKIPPED, "no text")
        if not self.spider.commit(item):
            raise DropItem("not stored")

    def _dropped(self, item: Any, exception: BaseException) -> None:
        if isinstance(item, PageItem) and item.visit.lease and self.spider.scheduler.holds(item.visit.lease):
            self.spider.commit(item.decide(SKIPPED, f"dropped by a pipeline: {exception}"))

    def _item_failed(self, item: Any, failure: Failure) -> None:
        if isinstance(item, PageItem) and item.visit.lease:
            self.spider.abandon(item.visit.lease, f"an error in a pipeline: {failure.value!r}"[:300])

    def _spider_failed(self, failure: Failure, response: Any) -> None:
        if isinstance(response, Response) and (lease := response.meta.get("lease")):
            self.spider.abandon(lease, f"an error in the spider: {failure.value!r}"[:300])
