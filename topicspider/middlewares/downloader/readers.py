"""Has pages read in other processes once the crawl is short of CPU time, so that it need only commit them."""

import os
import time
from dataclasses import asdict

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from topicspider.engine.component import Component
from topicspider.engine.readers.process import Reader
from topicspider.engine.replies import reading_of
from topicspider.errors import UserError
from topicspider.topics.learning import load_classifier

_MOST_READERS = 2  # the crawl's own process cannot commit what more would read
_SAMPLE_PAGES = 8
_BUSY_SHARE = 0.5
_WORTH_STARTING_FOR = 150  # pages


class Readers(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        wanted = str(self.settings["TOPIC_READERS"]).strip().lower()
        if wanted != "auto" and not wanted.isdecimal():
            raise UserError("the setting TOPIC_READERS must be auto or a number")
        self._is_automatic = wanted == "auto"
        self._count = min(_cores() - 1, _MOST_READERS) if self._is_automatic else int(wanted)
        self._readers: list[Reader] = []
        self._pages = 0
        self._clocks = time.monotonic(), time.process_time()
        crawler.signals.connect(self._open, signals.spider_opened)
        crawler.signals.connect(self._close, signals.spider_closed)

    async def process_response(self, request: Request, response: Response) -> Response:
        if "lease" not in request.meta or response.status != 200 or not isinstance(response, HtmlResponse):
            return response
        if "listing" in request.meta or "not_a_page" in request.meta:
            return response
        if not self._readers and self._is_automatic and self._is_short_of_time():
            self._start()
        if ready := [reader for reader in self._readers if reader.is_ready]:
            reading = request.meta["reading"] = reading_of(response, request.meta["lease"].url)
            await min(ready, key=lambda reader: len(reader.waiting)).read(reading)
            self.crawler.stats.inc_value("topic/read_elsewhere", "content" in vars(reading))
        return response

    def _is_short_of_time(self) -> bool:
        self._pages += 1
        if self._pages % _SAMPLE_PAGES:
            return False
        earlier, self._clocks = self._clocks, (time.monotonic(), time.process_time())
        is_busy = self._clocks[1] - earlier[1] > _BUSY_SHARE * (self._clocks[0] - earlier[0])
        pages_ahead = min(
            self.spider.scheduler.pages_left, self.spider.store.frontier.queued_count(_WORTH_STARTING_FOR)
        )
        return is_busy and pages_ahead >= _WORTH_STARTING_FOR

    def _start(self) -> None:
        topic = self.spider.plan.topic
        can_score = topic.keywords and load_classifier(self.spider.store) is None
        self._readers = [Reader(asdict(topic) if can_score else None) for _ in range(self._count)]

    async def _open(self) -> None:
        if not self._is_automatic:
            self._start()
            for reader in self._readers:
                await reader.started.wait()

    async def _close(self) -> None:
        for reader in self._readers:
            await reader.close()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
