"""Has pages read in other processes once the crawl is short of CPU time, so that it need only commit them."""

import os
import time
from dataclasses import asdict

from scrapy import Request, signals
from scrapy.http import HtmlResponse, Response

from topicspider.engine.component import Component
from topicspider.engine.readers.process import ReaderProcess
from topicspider.engine.replies import reading_of
from topicspider.engine.run import Run
from topicspider.errors import UserError
from topicspider.net.fetch_state import state_of
from topicspider.topics.learning import load_border, load_classifier

_MOST_READERS = 2  # the crawl's own process cannot commit what more would read
_SAMPLE_PAGES = 8
_BUSY_SHARE = 0.5
_WORTH_STARTING_FOR = 150  # pages


class Readers(Component):
    is_in_trials = False

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        wanted = str(self.settings["TOPIC_READERS"]).strip().lower()
        if wanted != "auto" and not wanted.isdecimal():
            raise UserError("the setting TOPIC_READERS must be auto or a number")
        self._is_automatic = wanted == "auto"
        self._count = min(_cores() - 1, _MOST_READERS) if self._is_automatic else int(wanted)
        self._readers: list[ReaderProcess] = []
        self._pages = 0
        self._clocks = time.monotonic(), time.process_time()
        self.crawler.signals.connect(self._open, signals.spider_opened)
        self.crawler.signals.connect(self._close, signals.spider_closed)

    async def process_response(self, request: Request, response: Response) -> Response:
        state = state_of(request)
        if not (state.lease and state.may_be_page and response.status == 200 and isinstance(response, HtmlResponse)):
            return response
        if not self._readers and self._is_automatic and self._is_short_of_time():
            self._start()
        if ready := [reader for reader in self._readers if reader.is_ready]:
            reading = state.reading = reading_of(response, state.lease.url)
            await min(ready, key=lambda reader: len(reader.waiting)).read(reading)
            self.crawler.stats.inc_value("topic/read_elsewhere", "content" in vars(reading))
        return response

    def _is_short_of_time(self) -> bool:
        self._pages += 1
        if self._pages % _SAMPLE_PAGES:
            return False
        earlier, self._clocks = self._clocks, (time.monotonic(), time.process_time())
        is_busy = self._clocks[1] - earlier[1] > _BUSY_SHARE * (self._clocks[0] - earlier[0])
        pages_ahead = min(self.run.budget.pages_left, self.run.store.frontier.queued_count(_WORTH_STARTING_FOR))
        return is_busy and pages_ahead >= _WORTH_STARTING_FOR

    def _start(self) -> None:
        topic = self.run.plan.topic
        can_score = topic.keywords and not load_classifier(self.run.store) and not load_border(self.run.store)
        self._readers = [ReaderProcess(asdict(topic) if can_score else None) for _ in range(self._count)]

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
