"""Keeps each host's delay, across all workers."""

import asyncio

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from topicspider.analysis.urls import host_of, origin_of
from topicspider.engine.component import Component
from topicspider.errors import Postponed
from topicspider.store.frontier.hosts import LONGEST_WAIT

_LONGEST_HOLD = 1.1  # a leased URL that must wait longer frees its place for other hosts
_LONGEST_CRAWL_DELAY = 86400


class Politeness(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._delay = self.settings.getfloat("DOWNLOAD_DELAY")
        self._slot_settings = self.settings.getdict("DOWNLOAD_SLOTS")

    async def process_request(self, request: Request) -> None:
        lease, origin = request.meta.get("lease"), origin_of(request.url)
        delay = max(self._own_delay(request), _crawl_delay(request))
        if lease and not delay:  # the lease was taken from a free host
            return
        waited = 0.0
        while wait := self.spider.store.hosts.take_turn(origin, delay):
            if (lease and waited + wait > _LONGEST_HOLD) or wait > LONGEST_WAIT or not self.crawler.engine.running:
                raise Postponed("the host is resting")
            waited += wait
            await asyncio.sleep(min(wait, _LONGEST_HOLD))  # in steps, so that Ctrl-C is noticed
        if delay > 10 * LONGEST_WAIT:
            self.spider.store.hosts.park(origin, f"it asks for {delay / 60:.0f} minutes between requests")

    def process_response(self, request: Request, response: Response) -> Response:
        if crawl_delay := _crawl_delay(request):  # the request may have reached the host well after its turn
            self.spider.store.hosts.rest(origin_of(request.url), crawl_delay)
        return response

    def _own_delay(self, request: Request) -> float:
        """DOWNLOAD_DELAY, or what AutoThrottle or DOWNLOAD_SLOTS make of it for this host."""
        host = host_of(request.url)
        slot = self.crawler.engine.downloader.slots.get(host)
        return slot.delay if slot else self._slot_settings.get(host, {}).get("delay", self._delay)


def _crawl_delay(request: Request) -> float:
    return min(request.meta.get("crawl_delay", 0), _LONGEST_CRAWL_DELAY)
