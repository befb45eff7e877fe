"""Has pages read in other processes once the crawl is short of CPU time, so that it need only commit them."""

import os
import time
from dataclasses import asdict

from scrapy import Request, signals
from scrapy.http import HtmlResponse, Response

from topicspider.analysis.reading import Reading
from topicspider.engine.component import Component
from topicspider.engine.places import USUAL_PLACES
from topicspider.engine.readers.process import ReaderProcess
from topicspider.engine.replies import reading_of
from topicspider.engine.run import Run
from topicspider.errors import UserError
from topicspider.net.fetch_state import state_of
from topicspider.topics.learning import load_border, load_classifier
from topicspider.wording.messages import Message

_SAMPLE_PAGES = 8
_BUSY_SHARE, _FULL_SHARE = 0.5, 0.9
_BACKLOG = 2  # pages
_WORTH_STARTING_FOR = 150  # pages


class Readers(Component):
    is_in_trials = False

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        wanted = str(self.settings["TOPIC_READERS"]).strip().lower()
        if wanted != "auto" and not wanted.isdecimal():
            raise UserError(Message("the setting TOPIC_READERS must be auto or a number"))
        self._is_automatic = wanted == "auto"
        self._count = _cores() - 1 if self._is_automatic else int(wanted)
        self._readers: list[ReaderProcess] = []
        self._pages = 0
        self._clocks = time.monotonic(), time.process_time()
        self.crawler.signals.connect(self._open, signals.spider_opened)
        self.crawler.signals.connect(self._close, signals.spider_closed)

    async def process_response(self, request: Request, response: Response) -> Response:
        state = state_of(request)
        if not (state.lease and state.may_be_page and response.status == 200 and isinstance(response, HtmlResponse)):
            return response
        if not state.reading or state.reading.source is not response.body:  # the browser's middleware may have one
            state.reading = reading_of(response, state.lease.url)
            await self.read(state.reading)
        return response

    async def read(self, reading: Reading) -> None:
        """Has a reader fill `reading` in, if there is one."""
        if self._is_automatic and self._count and self._needs_a_reader():
            if len(self._readers) == self._count:
                return  # there is no core for another, so this process reads the page in its spare time
            self._start_one()
        if ready := [reader for reader in self._readers if reader.is_ready]:
            with self.run.places.downloaded():
                await min(ready, key=lambda reader: len(reader.waiting)).read(reading)
            self.crawler.stats.inc_value("topic/read_elsewhere", "content" in vars(reading))

    def _needs_a_reader(self) -> bool:
        """The first, if this process is busy. Another, if pages queue at all of them while this one has time left."""
        self._pages += 1
        if self._pages % _SAMPLE_PAGES:
            return False
        earlier, self._clocks = self._clocks, (time.monotonic(), time.process_time())
        busy_share = (self._clocks[1] - earlier[1]) / max(self._clocks[0] - earlier[0], 1e-6)
        are_behind = all(len(reader.waiting) >= _BACKLOG for reader in self._readers)
        if not (are_behind and busy_share < _FULL_SHARE if self._readers else busy_share > _BUSY_SHARE):
            return False
        pages_ahead = min(self.run.budget.pages_left, self.run.store.frontier.queued_count(_WORTH_STARTING_FOR))
        return pages_ahead >= _WORTH_STARTING_FOR

    def _start_one(self) -> None:
        topic = self.run.plan.topic
        can_score = topic.keywords and not load_classifier(self.run.store) and not load_border(self.run.store)
        self._readers.append(ReaderProcess(asdict(topic) if can_score else None))

    async def _open(self) -> None:
        if not self._is_automatic:
            for _ in range(self._count):
                self._start_one()
            for reader in self._readers:
                await reader.started.wait()
        elif self._count and self._is_busy_from_the_start():
            self._start_one()

    def _is_busy_from_the_start(self) -> bool:
        """With no delay and a URL for every place, nothing but the CPU will hold the crawl back."""
        if self.settings.getfloat("DOWNLOAD_DELAY") or self.run.budget.pages_left < _WORTH_STARTING_FOR:
            return False
        return self.run.store.frontier.queued_count(USUAL_PLACES) >= USUAL_PLACES

    async def _close(self) -> None:
        for reader in self._readers:
            await reader.close()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
