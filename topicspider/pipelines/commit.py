"""Stores every page item, and lets only the kept ones go on."""

from typing import Any

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.exceptions import DropItem
from scrapy.http import Response
from twisted.python.failure import Failure

from topicspider.analysis.urls import copy_marks
from topicspider.engine.component import Component
from topicspider.engine.run import Run
from topicspider.items import IRRELEVANT, KEPT, SKIPPED, PageItem, Receipt
from topicspider.net.fetch_state import state_of
from topicspider.results.exports.records import public
from topicspider.store import Store
from topicspider.store.commit.outcome import Outcome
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

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        # A feed cannot take a page back. But whoever counts items to end the run needs them as they come.
        is_counting = self.settings.getint("CLOSESPIDER_ITEMCOUNT") or self.settings.getint(
            "CLOSESPIDER_PAGECOUNT_NO_ITEM"
        )
        self._waits = bool(self.settings.getdict("FEEDS")) and not is_counting and not run.plan.is_trial
        if self._waits:
            run.deciders.append(_hold_back_in_doubt)

    def process_item(self, item: Any) -> Any:
        if not isinstance(item, PageItem):
            return item
        if item.visit.receipt and item.visit.receipt.article_id:
            raise DropItem("part of an article, which follows whole when the run ends")
        if item.verdict != KEPT:
            raise DropItem(str(item.verdict))
        if self._waits and _is_in_doubt(item):
            raise DropItem("it may yet be taken back, so it follows when the run ends")
        record = dict(ItemAdapter(item)) | {"status": item.visit.status, "fetched_at": self.run.store.db.now()}
        return self.fields_of(record | {"id": item.visit.receipt.url_id if item.visit.receipt else 0})

    def fields_of(self, record: dict[str, Any]) -> dict[str, Any]:
        if not self.settings.getbool("TOPIC_MARKDOWN"):
            return public(record)
        return public(record) | {"markdown": page_markdown(self.run.store, record["id"], record["text"] or "")}


def _is_in_doubt(item: PageItem) -> bool:
    """Whether the page may prove the first of a wall, or a copy that came before its proper address."""
    canonical = item.visit.reading.outline.canonical if item.visit.reading else None
    is_copy = canonical != item.url if canonical else copy_marks(item.url) > 0
    return item.visit.may_be_wall or is_copy


def _hold_back_in_doubt(item: PageItem, outcome: Outcome) -> Outcome:
    def write(store: Store, receipt: Receipt) -> None:
        if receipt.verdict == KEPT:
            store.pages.hold_back(receipt.url_id)

    return outcome.with_write(write) if _is_in_doubt(item) else outcome
