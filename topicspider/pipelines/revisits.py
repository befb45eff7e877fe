"""Compares revisited pages with the stored ones, learns how often they change, and spends what budget is left."""

from dataclasses import replace
from functools import partial

from scrapy import signals
from scrapy.exceptions import DontCloseSpider

from topicspider.engine.component import Component
from topicspider.engine.revisits import latest_due, queue_revisits
from topicspider.engine.run import Run
from topicspider.items import PageItem, Receipt
from topicspider.store import Store
from topicspider.store.commit.outcome import Outcome
from topicspider.store.watching.comparing import compare, preview

_ALL = 2**31 - 1


class RevisitPipeline(Component):
    is_in_trials = False

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._revisit = run.plan.given.revisit
        self._tried: set[int] = set()  # URLs that this run must not queue again, although it has not read them
        run.previews.append(self._preview)
        run.deciders.append(self._decide)
        if self._revisit is not None and run.plan.given.max_pages:
            self.crawler.signals.connect(self._queue_more, signals.spider_idle)

    def _preview(self, item: PageItem) -> None:
        if (lease := item.visit.lease) and lease.is_revisit and item.text:
            preview(self.run.store, lease.url_id)

    def _decide(self, item: PageItem, outcome: Outcome) -> Outcome:
        lease = outcome.lease
        if not lease:
            return outcome
        if outcome.failure or not outcome.was_sent:
            if self._revisit is not None:
                self._tried.add(lease.url_id)
            return outcome
        if lease.is_revisit and outcome.text:
            outcome = replace(outcome, difference=compare(self.run.store, lease.url_id, outcome))
        if lease.is_revisit or self._revisit is not None:
            edits, streaks = outcome.difference or ([], {})
            outcome = outcome.with_write(lambda store, _: store.visits.note(lease.url_id, bool(edits), streaks))
        if outcome.is_sitemap and (dates := {link.url: link.modified for link in outcome.links if link.modified}):
            outcome = outcome.with_write(partial(self._note_dates, dates, self.run.budget.pages_left))
        return outcome

    def _note_dates(self, dates: dict[str, float], pages_left: float, store: Store, receipt: Receipt) -> None:
        """The dates get half of the budget at most, since some sites move all of them every night."""
        store.visits.note_dates(dates)
        if self._revisit is not None:
            most = int(min(max(pages_left, 0), _ALL) + 2) // 2
            store.visits.queue_listed(latest_due(store, self._revisit, self.run.started_at), most)

    def _queue_more(self) -> None:
        """Links may have run out before their share of the budget did."""
        run = self.run
        if run.budget.pages_left <= 0 or self._revisit is None or run.failure:
            return
        with run.handle_store_errors():
            if queued := queue_revisits(run.store, self._revisit, run.started_at, run.budget.pages_left, self._tried):
                self._tried.update(queued)
                raise DontCloseSpider
