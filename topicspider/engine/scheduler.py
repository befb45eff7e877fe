"""Feeds Scrapy from the frontier. A URL becomes a request only when it is leased."""

import math
import time
from collections import deque
from collections.abc import Iterator
from functools import cached_property

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler
from scrapy.utils.asyncio import create_looping_call
from twisted.python.failure import Failure

from topicspider.analysis.urls import origin_of
from topicspider.engine.component import Component
from topicspider.engine.replies import read_error
from topicspider.engine.run import Run
from topicspider.errors import ConnectionLost, Postponed, UserError
from topicspider.items import Lease, PageItem
from topicspider.net.fetch_state import FetchState, Sender, state_of
from topicspider.net.internals import wake_engine
from topicspider.wording.reasons import Reason

TICK = 0.1
HEARTBEAT = 5.0
EXPLORE_EVERY = 10  # this turn goes to the host that has waited longest
_MOST_AT_ONCE = 32
_NEAR_BEST, _NOISE = 0.75, 0.05  # an extra place needs this share of the best link's priority, less this much
_NO_REFERRER = ("no-referrer", "scrapy.spidermiddlewares.referer.NoReferrerPolicy")


class Scheduler(Component, BaseScheduler):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._budget = run.budget
        self._lead_time = min(TICK, self.settings.getfloat("DOWNLOAD_DELAY"))  # Politeness then times it exactly
        self._refers = self.settings.getbool("REFERER_ENABLED") and self.settings["REFERRER_POLICY"] not in _NO_REFERRER
        self._in_memory: deque[Request] = deque()  # a lease's further requests, and those that a spider yields
        self._fingerprints: set[bytes] = set()
        self._places = run.places
        self._turns = 0  # since a host was last chosen for its wait
        self._last_beat = self._last_tick = time.monotonic()
        self._clock = create_looping_call(self._tick)

    @cached_property
    def most_at_once(self) -> int:
        """A lease from a local file is cheap, and the later it is chosen, the more is known."""
        return _MOST_AT_ONCE if self.run.store.db.is_remote else 1

    def open(self, spider: Spider) -> None:
        self.run.begin()
        self._clock.start(TICK, now=False)

    def close(self, reason: str) -> None:
        if self._clock.running:
            self._clock.stop()
        for lease in list(self._budget.held.values()):
            self._give_back(lease)

    def enqueue_request(self, request: Request) -> bool:
        if not state_of(request).lease and not request.dont_filter:
            fingerprint = self.crawler.request_fingerprinter.fingerprint(request)
            if fingerprint in self._fingerprints:
                return False
            self._fingerprints.add(fingerprint)
        self._in_memory.append(request)
        return True

    def next_request(self) -> Request | None:
        if not self._in_memory and self._may_lease():
            with self.run.handle_store_errors():
                self._lease()
        return self._in_memory.popleft() if self._in_memory else None

    def has_pending_requests(self) -> bool:
        if self._in_memory:
            return True
        for lease in list(self._budget.held.values()):  # the engine is idle, so nothing will come of these any more
            self.run.abandon(lease, Reason("request_dropped"))
        if not self._may_lease():
            return False
        with self.run.handle_store_errors():
            return self.run.store.leases.is_work_left() or self.run.review_rules() > 0
        return True

    def _may_lease(self) -> bool:
        return self._budget.pages_left > 0 and not self.run.plan.is_trial

    def _lease(self) -> None:
        vacancy, store = self._places.vacancy(), self.run.store
        if vacancy.places <= 0:
            return
        floor, given = -math.inf, self.run.plan.given
        # Only a crawl of everything wants poor links.
        if vacancy.is_extra and (given.max_pages or given.ends_by_itself):
            floor = _NEAR_BEST * store.hosts.best_link() - _NOISE
        count = int(min(vacancy.places, self._budget.pages_left, self.most_at_once))
        explores = self._turns >= max(EXPLORE_EVERY - 1, self.most_at_once)
        if explores:
            count = min(count, (self._turns + 1) // EXPLORE_EVERY)
        for lease, is_silent in store.leases.take(count, self._places.room(), self._lead_time, floor, explores):
            self._turns += 1 - EXPLORE_EVERY if explores else 1
            self._places.fill(lease, is_silent, vacancy.is_extra)
            self._in_memory.append(self._request_for(lease))

    def _request_for(self, lease: Lease) -> Request:
        headers = {"If-None-Match": lease.etag, "If-Modified-Since": lease.last_modified}
        if self._refers and lease.parent and origin_of(lease.parent) == origin_of(lease.url):
            headers["Referer"] = lease.parent  # other sites are not told what was read before
        meta = {"depth": lease.depth, "handle_httpstatus_all": True, "dont_retry": True}
        return Request(
            lease.url,
            headers={name: value.encode("latin-1") for name, value in headers.items() if value},
            meta=meta | FetchState(Sender.FRONTIER, lease).as_meta(),
            errback=self._failed,
            dont_filter=lease.is_seed,  # as in Scrapy, allowed_domains holds for all but the start
        )

    def _failed(self, failure: Failure) -> Iterator[PageItem]:
        request: Request = failure.request  # type: ignore[attr-defined]
        lease, error = state_of(request).lease, failure.value
        assert error
        if lease is None:  # a callback has made a request of its own out of ours
            raise error
        if isinstance(error, Postponed):
            self._give_back(lease, error.priority)
        elif isinstance(error, UserError):
            self._give_back(lease)
            if not isinstance(error, ConnectionLost):
                self.run.fail(error)
        else:
            yield read_error(PageItem(lease.url, lease=lease), error, request, self.settings)

    def _give_back(self, lease: Lease, priority: float | None = None) -> None:
        """Returns a URL to the queue without an outcome."""
        self._budget.release(lease)
        with self.run.handle_store_errors():
            self.run.store.leases.give_back(lease, priority)

    def _tick(self) -> None:
        earlier, self._last_tick = self._last_tick, time.monotonic()
        self._places.tick(self._last_tick - earlier - TICK)
        if time.monotonic() - self._last_beat >= HEARTBEAT:
            self._last_beat = time.monotonic()
            with self.run.handle_store_errors():
                self.run.store.leases.renew(list(self._budget.held.values()))
                self.run.store.leases.reclaim()
                if self.run.store.runs.beat(self.run.id):
                    self.run.stop()
        wake_engine(self.crawler)
