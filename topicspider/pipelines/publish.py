"""Publishes while a crawl runs, in a thread of its own, so that a slow database never holds up the fetching."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from scrapy import signals
from scrapy.exceptions import NotConfigured

from topicspider.engine.component import Component
from topicspider.engine.run import Run
from topicspider.wording.terminal import plain

if TYPE_CHECKING:
    from topicspider.tasks.spec.model import Task

logger = logging.getLogger("topicspider")

_PAUSE_SECONDS = 2


class PublishPipeline(Component):
    """For a topic crawl, `-a publish=` is a database URL, or a task file whose statements use ${page.KEY}."""

    is_in_trials = False

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.tasks = self.tasks_to_publish()
        from topicspider.tasks.publishing.courier import Courier

        self._thread = ThreadPoolExecutor(1)
        self._courier = self._thread.submit(Courier, self.tasks).result()
        self._closing = asyncio.Event()
        self._rounds: asyncio.Task | None = None
        self.report: list[str] = []
        self._owed = 0
        self.crawler.signals.connect(self._print_report, signals.engine_stopped)

    def tasks_to_publish(self) -> list[Task]:
        if not self.run.plan.given.publish:
            raise NotConfigured
        from topicspider.tasks.publishing.sources import load_page_tasks

        return load_page_tasks(self.run.plan.given.publish)

    async def open_spider(self) -> None:
        patience = self.settings.getfloat("TOPIC_DATABASE_PATIENCE")
        await self._in_thread(self._courier.open, self.run.plan.given.out, patience)
        self._rounds = asyncio.ensure_future(self._keep_publishing())

    async def close_spider(self) -> None:
        self._closing.set()
        if self._rounds:
            await self._rounds
            await self._in_thread(self._courier.finish)
        await self._in_thread(self._courier.close)
        self._thread.shutdown()
        self.run.counts.update(self._courier.counts)
        self.run.note_failure(self._courier.failure)
        with self.run.handle_store_errors():
            self._owed = self.run.store.walls.owed_count() if self.run.id else 0

    async def _keep_publishing(self) -> None:
        while True:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), _PAUSE_SECONDS)
                return
            if not self.run.plan.topic.about:  # whose verdicts are settled only when the run ends
                await self._in_thread(self._courier.deliver)

    async def _in_thread(self, work: Callable[..., None], *arguments: Any) -> None:
        with self.run.handle_store_errors():
            await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)

    def _print_report(self) -> None:
        lines = self.report + self._courier.report
        if lines and self._owed:
            lines.append(f"Incomplete. URLs owed to the next run: {self._owed:,}.")
        text = "\n".join(map(plain, lines))
        if text and self.settings["LOG_FILE"]:
            logger.info(text)
        if text and self.settings.getbool("LOG_ENABLED"):
            print(text, file=sys.stderr)
