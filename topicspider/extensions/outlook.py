"""Keeps an estimate of the on-topic pages in the queue, and serves `max_pages=auto`."""

import logging
import sys
import time

from scrapy import signals
from scrapy.exceptions import NotConfigured

from topicspider.analysis.priority.outlook import BETWEEN_CHECKS, Outlook, Waiting
from topicspider.analysis.relevance.scoring import DEFAULT_THRESHOLD
from topicspider.engine.committer import page_done
from topicspider.engine.component import Component
from topicspider.engine.run import Run
from topicspider.errors import UserError
from topicspider.items import REDIRECT, PageItem
from topicspider.wording.messages import Message

logger = logging.getLogger("topicspider")

REMAINING = "topic/remaining"  # the stat

_BETWEEN_ESTIMATES = 5.0  # seconds
_MOST_COUNTED = 100_000


class QueueOutlook(Component):
    is_in_trials = False

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._may_end = run.plan.given.ends_by_itself
        if not run.plan.topic.is_given:
            if self._may_end:
                raise UserError(Message("max_pages=auto needs a topic: give about or keywords"))
            raise NotConfigured
        self._outlook, self._pages, self._estimated_at = Outlook(), 0, time.monotonic()
        self.crawler.signals.connect(self._note, page_done)
        self.crawler.signals.connect(self._close, signals.spider_closed)

    def _note(self, item: PageItem) -> None:
        visit = item.visit
        if not (visit.lease and visit.receipt and visit.was_sent) or item.verdict == REDIRECT or visit.is_sitemap:
            return
        is_on_topic = not item.same_as or visit.receipt.article_id is not None
        is_on_topic &= (item.score or 0) >= (self.run.plan.topic.threshold or DEFAULT_THRESHOLD)
        self._outlook.note(visit.lease.priority, is_on_topic)
        self._pages += 1
        if self._pages % BETWEEN_CHECKS:
            return
        with self.run.handle_store_errors():
            is_poor = self._may_end and self._outlook.is_poor(self.run.store.hosts.best_link())
            if is_poor and not self._estimate().unranked:
                logger.info("Ending the run: the links that are left promise little.")
                self._may_end = False
                self.run.budget.end()
            elif time.monotonic() > self._estimated_at + _BETWEEN_ESTIMATES:
                self._estimate()

    def _close(self) -> None:
        if self._pages and self.run.id:
            with self.run.handle_store_errors():
                self._estimate(sys.maxsize)

    def _estimate(self, most_counted: int = _MOST_COUNTED) -> Waiting:
        waiting = Waiting(*self.run.store.figures.queued_chances(most_counted))
        self.crawler.stats.set_value(REMAINING, self._outlook.remaining(waiting))
        self._estimated_at = time.monotonic()
        return waiting
