"""How many requests a run has in flight, and to which hosts.

With CONCURRENT_REQUESTS, that many. Without, there are a few usual places, which go to the best links whatever they
are worth, and as many extra ones as the CPU, the memory and the limit on open files allow.
"""

import math
import time
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from scrapy import Request, signals
from scrapy.crawler import Crawler

from topicspider.engine.budget import Budget
from topicspider.items import Lease
from topicspider.net.fetch_state import state_of
from topicspider.net.sockets import most_connections
from topicspider.store.frontier.leases import Room

USUAL_PLACES = 16
OVERDUE = 2.0  # seconds without an answer, after which a request no longer takes up a usual place
_MOST_PLACES = 1000
_MOST_BYTES = 150 * 2**20  # of replies that are on their way or wait to be stored
_MOST_UNSTORED = 48  # replies; a kill has them fetched again
_LATE = 0.1  # seconds by which a tick may come late before the CPU counts as full
_SILENT_SHARE = 0.25  # of the places, for hosts that gave no answer last time


@dataclass(slots=True)
class _Flight:
    lease: Lease
    leased_at: float
    is_host_silent: bool
    is_sent: bool = False
    is_answered: bool = False
    size: int = 0


class Vacancy(NamedTuple):
    places: int = 0
    is_extra: bool = False


class Places:
    def __init__(self, crawler: Crawler, budget: Budget) -> None:
        self._crawler, self._budget = crawler, budget
        self._fixed = crawler.settings.getint("CONCURRENT_REQUESTS")
        self._most = self._fixed or min(_MOST_PLACES, most_connections())
        self._delay = crawler.settings.getfloat("DOWNLOAD_DELAY")
        self._flights: dict[int, _Flight] = {}
        self._recent: deque[_Flight] = deque()  # in the usual places
        self._rate = self._allowance = USUAL_PLACES  # new requests for each tick, and what is left of them
        crawler.signals.connect(self._sent, signals.request_reached_downloader)
        crawler.signals.connect(self._answered, signals.request_left_downloader)
        if not self._fixed:
            crawler.signals.connect(self._received, signals.bytes_received)

    def vacancy(self) -> Vacancy:
        flights = self._current()
        if self._fixed:
            downloader = self._crawler.engine.downloader
            free = downloader.total_concurrency - len(downloader.active)
            return Vacancy(min(free, self._fixed + _MOST_UNSTORED - len(flights)))
        free = min(self._most - len(flights), max(self._allowance, USUAL_PLACES - len(flights)))
        if self.unstored() >= _MOST_UNSTORED or sum(flight.size for flight in flights) > _MOST_BYTES:
            return Vacancy()
        usual = USUAL_PLACES - self._usual_taken()
        return Vacancy(min(free, usual) if usual > 0 else free, usual <= 0)

    def room(self) -> Room:
        flights, most = self._current(), self._budget.places_per_host
        load = Counter(flight.lease.host_id for flight in flights)
        silent = math.ceil(_SILENT_SHARE * self._most) - sum(flight.is_host_silent for flight in flights)
        # The last free place is kept for another host, so that a few slow ones cannot stall the rest.
        if len(load) > 1 and 0 < self._most - 1 <= len(flights) - self.unstored():
            return Room(1, dict.fromkeys(load, 0), silent)
        if not self._delay:
            return Room(most, {host_id: most - count for host_id, count in load.items()}, silent)
        waiting = {flight.lease.host_id for flight in flights if not flight.is_sent}  # these have the next turn
        return Room(
            1, {host_id: int(count < most and host_id not in waiting) for host_id, count in load.items()}, silent
        )

    def unstored(self) -> int:
        """How many replies have come, and are being read or wait for their commit."""
        return sum(flight.is_answered for flight in self._current())

    @contextmanager
    def downloaded(self) -> Iterator[None]:
        """Frees the place of a reply that has come, while it waits in a downloader middleware."""
        downloader, freed = self._crawler.engine.downloader, int(self._fixed > 0)
        downloader.total_concurrency += freed
        try:
            yield
        finally:
            downloader.total_concurrency -= freed

    def fill(self, lease: Lease, is_host_silent: bool, is_extra: bool) -> None:
        self._budget.held[lease.token] = lease
        self._flights[lease.token] = flight = _Flight(lease, time.monotonic(), is_host_silent)
        self._allowance -= 1
        if not self._fixed and not is_extra:
            self._recent.append(flight)

    def tick(self, lateness: float) -> None:
        """Lets new requests start as fast as their replies are dealt with."""
        if lateness > _LATE or self.unstored() > _MOST_UNSTORED // 2:
            self._rate, self._allowance = max(2, self._rate * 3 // 4), 1
        else:
            self._rate += self._allowance <= 0
            self._allowance = self._rate

    def _usual_taken(self) -> int:
        """A quick answer does not free its place before the delay is over, or poor links would outrun good hosts."""
        now = time.monotonic()
        self._recent = deque(
            flight
            for flight in self._recent
            if now - flight.leased_at < OVERDUE
            and (self._budget.holds(flight.lease) or (flight.is_sent and now - flight.leased_at < self._delay))
        )
        return len(self._recent)

    def _current(self) -> list[_Flight]:
        for token in self._flights.keys() - self._budget.held.keys():
            del self._flights[token]
        return list(self._flights.values())

    def _flight_of(self, request: Request) -> _Flight | None:
        lease = state_of(request).lease
        return self._flights.get(lease.token) if lease else None

    def _sent(self, request: Request) -> None:
        if flight := self._flight_of(request):
            flight.is_sent, flight.is_answered = True, False

    def _answered(self, request: Request) -> None:
        if flight := self._flight_of(request):
            flight.is_answered = True

    def _received(self, data: bytes, request: Request) -> None:
        if flight := self._flight_of(request):
            flight.size += len(data)
