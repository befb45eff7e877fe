"""Keeps each host's delay, across all workers."""

import asyncio
import time
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.http import Response

from topicspider.analysis.urls import host_of, origin_of
from topicspider.engine.component import Component
from topicspider.engine.run import Run
from topicspider.errors import Postponed
from topicspider.net.fetch_state import state_of
from topicspider.net.internals import request_written
from topicspider.store.frontier.hosts import LONGEST_WAIT
from topicspider.wording.reasons import Reason

_LONGEST_HOLD = 1.1  # a leased URL that must wait longer frees its place for other hosts
_LONGEST_CRAWL_DELAY = 86400
_PROMPT = 0.02  # of the delay
_ROUND_TRIP = 0.05  # seconds; one that every turn takes shortens no delay


class Politeness(Component):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._delay = self.settings.getfloat("DOWNLOAD_DELAY")
        self._slot_settings = self.settings.getdict("DOWNLOAD_SLOTS")
        self._turns: WeakKeyDictionary[Request, tuple[float, float]] = WeakKeyDictionary()  # when, and the delay
        self.crawler.signals.connect(self._written, request_written)

    async def process_request(self, request: Request) -> None:
        lease, origin = state_of(request).lease, origin_of(request.url)
        delay = max(self._own_delay(request), _crawl_delay(request))
        if lease and not delay:  # the lease was taken from a free host
            return
        waited = 0.0
        while wait := self._take_turn(request, origin, delay):
            if (lease and waited + wait > _LONGEST_HOLD) or wait > LONGEST_WAIT or not self.crawler.engine.running:
                raise Postponed("the host is resting")
            waited += wait
            await asyncio.sleep(min(wait, _LONGEST_HOLD))  # in steps, so that Ctrl-C is noticed
        if delay > 10 * LONGEST_WAIT:
            self.run.store.hosts.park(origin, Reason("long_crawl_delay", minutes=round(delay / 60)))

    def process_response(self, request: Request, response: Response) -> Response:
        if crawl_delay := _crawl_delay(request):  # the request may have reached the host well after its turn
            self.run.store.hosts.rest(origin_of(request.url), crawl_delay)
        return response

    def _take_turn(self, request: Request, origin: str, delay: float) -> float:
        asked_at = time.monotonic()  # the turn counts from here, however long the database takes
        wait = self.run.store.hosts.take_turn(origin, delay)
        if not wait:
            self._turns[request] = min(time.monotonic(), asked_at + _ROUND_TRIP), delay
        return wait

    def _written(self, request: Request) -> None:
        """The delay counts from when a request really left."""
        taken_at, delay = self._turns.pop(request, (0.0, 0.0))
        if delay and time.monotonic() - taken_at > _PROMPT * delay:
            with self.run.handle_store_errors():
                self.run.store.hosts.rest(origin_of(request.url), delay)

    def _own_delay(self, request: Request) -> float:
        """DOWNLOAD_DELAY, or what AutoThrottle or DOWNLOAD_SLOTS make of it for this host."""
        host = host_of(request.url)
        slot = self.crawler.engine.downloader.slots.get(host)
        return slot.delay if slot else self._slot_settings.get(host, {}).get("delay", self._delay)


def _crawl_delay(request: Request) -> float:
    return min(state_of(request).crawl_delay, _LONGEST_CRAWL_DELAY)
