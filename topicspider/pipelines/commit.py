"""Stores every page item, and lets only the kept ones go on."""

from typing import Any

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.exceptions import DropItem
from scrapy.http import Response
from twisted.python.failure import Failure

from topicspider.engine.component import Component
from topicspider.engine.run import Run
from topicspider.items import IRRELEVANT, KEPT, SKIPPED, PageItem
from topicspider.net.fetch_state import state_of
from topicspider.results.exports.records import public
from topicspider.store.pages.formatting import page_markdown
from topicspider.wording.reasons import Reason


class CommitPipeline(Component):
    """Also settles the leases of items that never get here."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.crawler.signals.connect(self._dropped, signals.item_dropped)
        self.crawler.signals.connect(self._item_failed, signals.item_error)
        self.crawler.signals.connect(self._spider_failed, signals.spider_error)

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, PageItem):
            await self.run.commit_with_others(item)
            if not item.visit.receipt:
                raise DropItem("not stored")
        return item

    def _dropped(self, item: Any, exception: BaseException) -> None:
        if isinstance(item, PageItem) and self.run.budget.holds(item.visit.lease):
            if item.verdict in (None, KEPT, IRRELEVANT):  # a redirect or a failure is no page to drop
                item.decide(SKIPPED, Reason("dropped", text=str(exception)))
            self.run.commit(item)

    def _item_failed(self, item: Any, failure: Failure) -> None:
        if isinstance(item, PageItem):
            self.run.abandon(item.visit.lease, Reason("pipeline_error", error=repr(failure.value)[:300]))

    def _spider_failed(self, failure: Failure, response: Any) -> None:
        if isinstance(response, Response):
            self.run.abandon(state_of(response).lease, Reason("spider_error", error=repr(failure.value)[:300]))


class KeptPipeline(Component):
    """Gives feeds and later pipelines the kept pages, in the form that `scrapy export` gives them."""

    def process_item(self, item: Any) -> Any:
        if not isinstance(item, PageItem):
            return item
        if item.visit.receipt and item.visit.receipt.article_id:
            raise DropItem("part of an article, which follows whole when the run ends")
        if item.verdict != KEPT:
            raise DropItem(str(item.verdict))
        record = dict(ItemAdapter(item)) | {"status": item.visit.status, "fetched_at": self.run.store.db.now()}
        return self.fields_of(record | {"id": item.visit.receipt.url_id if item.visit.receipt else 0})

    def fields_of(self, record: dict[str, Any]) -> dict[str, Any]:
        if not self.settings.getbool("TOPIC_MARKDOWN"):
            return public(record)
        return public(record) | {"markdown": page_markdown(self.run.store, record["id"], record["text"] or "")}
