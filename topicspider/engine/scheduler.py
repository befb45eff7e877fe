"""Feeds Scrapy from the frontier. A URL becomes a request only when it is leased."""

from __future__ import annotations

import time
from collections import Counter, deque
from typing import TYPE_CHECKING, Self, cast

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call

from topicspider.engine import signals
from topicspider.items import REDIRECT, Lease, PageItem

if TYPE_CHECKING:
    from topicspider.spiders.topic import TopicSpider

TICK = 0.1  # an idle engine would otherwise ask only every 5 s
HEARTBEAT = 5.0
EXPLORE_EVERY = 10  # this turn goes to the host that has waited longest
FREE_FETCHES_PER_PAGE = 25  # redirects and sitemaps are not pages, but a budget must still end


class Scheduler(BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._spider = cast("TopicSpider", crawler.spider)
        self.per_host = crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self._in_all = crawler.settings.getint("CONCURRENT_REQUESTS")
        self._lead_time = min(TICK, crawler.settings.getfloat("DOWNLOAD_DELAY"))  # Politeness then times it exactly
        self._held: dict[int, Lease] = {}
        self._in_memory: deque[Request] = deque()  # a lease's further requests, and those that a spider yields
        self._fingerprints: set[bytes] = set()
        self._turns = self._pages = self._free_fetches = 0
        self._last_beat = time.monotonic()
        self._clock = create_looping_call(self._tick)
        crawler.signals.connect(self._page_done, signals.page_done)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @property
    def pages_left(self) -> float:
        """How many more pages this run may fetch, beyond those in flight."""
        budget = self._spider.plan.max_pages or float("inf")
        if self._free_fetches >= FREE_FETCHES_PER_PAGE * budget:
            return 0
        return budget - self._pages - len(self._held)

    def open(self, spider: Spider) -> None:
        self._spider.begin_run()
        self._clock.start(TICK, now=False)

    def close(self, reason: str) -> None:
        if self._clock.running:
            self._clock.stop()
        for lease in list(self._held.values()):
            self.give_back(lease)

    def enqueue_request(self, request: Request) -> bool:
        if "lease" not in request.meta and not request.dont_filter:
            fingerprint = self._crawler.request_fingerprinter.fingerprint(request)
            if fingerprint in self._fingerprints:
                return False
            self._fingerprints.add(fingerprint)
        self._in_memory.append(request)
        return True

    def next_request(self) -> Request | None:
        if self._in_memory:
            return self._in_memory.popleft()
        lease = None
        if self.pages_left > 0:
            with self._spider.minding_the_store():
                explores = self._turns % EXPLORE_EVERY == EXPLORE_EVERY - 1
                lease = self._spider.recorder.leases.take(self._busy_hosts(), self._lead_time, longest_waiting=explores)
        if lease is None:
            return None
        self._turns += 1
        self._held[lease.token] = lease
        return self._spider.request_for(lease)

    def has_pending_requests(self) -> bool:
        if self._in_memory:
            return True
        for lease in list(self._held.values()):  # the engine is idle, so nothing will come of these any more
            self._spider.abandon(lease, "a component dropped its request")
        if self.pages_left <= 0:
            return False
        with self._spider.minding_the_store():
            return self._spider.recorder.leases.is_work_left() or self._spider.review_rules() > 0
        return True

    def give_back(self, lease: Lease, priority: float | None = None) -> None:
        """Returns a URL to the queue without an outcome."""
        self._held.pop(lease.token, None)
        with self._spider.minding_the_store():
            self._spider.recorder.leases.give_back(lease, priority)

    def spend_page(self) -> bool:
        """Takes one page of the budget for a request that has no lease, if one is left."""
        is_left = self.pages_left > 0
        self._pages += is_left
        return is_left

    def holds(self, lease: Lease) -> bool:
        return lease.token in self._held

    def _page_done(self, item: PageItem, is_stored: bool) -> None:
        visit = item.visit
        if not visit.lease:
            return
        self._held.pop(visit.lease.token, None)
        if not is_stored or not visit.was_sent or visit.is_retried:
            return
        if item.verdict == REDIRECT or visit.is_sitemap:
            self._free_fetches += 1
        else:
            self._pages += 1

    def _busy_hosts(self) -> list[int]:
        load = Counter(lease.host_id for lease in self._held.values())
        # The last free place is kept for another host, so that a few slow ones cannot stall the rest.
        is_last_place = len(load) > 1 and 0 < self._in_all - 1 <= len(self._held)
        return [host_id for host_id, count in load.items() if count >= self.per_host or is_last_place]

    def _tick(self) -> None:
        if time.monotonic() - self._last_beat >= HEARTBEAT:
            self._last_beat = time.monotonic()
            with self._spider.minding_the_store():
                self._spider.recorder.leases.renew(list(self._held.values()))
                self._spider.recorder.leases.reclaim()
                self._spider.store.runs.beat(self._spider.run_id)
        if slot := self._crawler.engine._slot:
            slot.nextcall.schedule()
