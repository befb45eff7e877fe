"""A live line on a terminal, and a plain log line now and then elsewhere."""

import logging
import shutil
import sys
import time
from collections import deque

from scrapy import signals
from scrapy.utils.asyncio import create_looping_call

from topicspider.engine.committer import page_done
from topicspider.engine.component import Component
from topicspider.engine.run import Run
from topicspider.extensions.outlook import REMAINING
from topicspider.items import KEPT, PageItem
from topicspider.wording.terminal import CLEAR_LINE

logger = logging.getLogger("topicspider")

_LIVE_SECONDS = 0.5
_LOG_SECONDS = 10.0
_MAX_COUNTED = 100_000  # counting a longer queue would slow the crawl


class Progress(Component):
    is_in_trials = False

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        is_chatty = self.settings["LOG_LEVEL"] in ("DEBUG", logging.DEBUG) and not self.settings["LOG_FILE"]
        is_watched = sys.stderr.isatty() or self.settings.getbool("TOPIC_LIVE_PROGRESS")
        self._is_live = is_watched and self.settings.getbool("LOG_ENABLED") and not is_chatty
        self._clock = create_looping_call(self._show)
        self._history = deque([(time.monotonic(), 0)], maxlen=20 if self._is_live else 2)
        self.crawler.signals.connect(self._open, signals.spider_opened)
        self.crawler.signals.connect(self._close, signals.spider_closed)
        self.crawler.signals.connect(self._count, page_done)

    def _open(self) -> None:
        logger.info("Crawling into %s. Ctrl-C stops; the same command continues.", self.run.store.name)
        self._clock.start(_LIVE_SECONDS if self._is_live else _LOG_SECONDS, now=False)
        if self._is_live:
            for handler in logging.root.handlers:
                handler.addFilter(self._make_room)

    def _close(self) -> None:
        if self._clock.running:
            self._clock.stop()
        self._make_room()

    def _make_room(self, record: logging.LogRecord | None = None) -> bool:
        if self._is_live:
            sys.stderr.write(CLEAR_LINE)
        return True

    def _count(self, item: PageItem) -> None:
        visit, stats = item.visit, self.crawler.stats
        if visit.receipt and not visit.receipt.is_retried:
            stats.inc_value("topic/unchanged" if visit.is_unchanged else f"topic/verdict/{item.verdict}")
            stats.inc_value("topic/fetched", visit.was_sent)
            stats.inc_value("topic/scored", item.score is not None)

    def _show(self) -> None:
        with self.run.handle_store_errors():
            line = self._line()
            if self._is_live:
                sys.stderr.write(CLEAR_LINE + line[: shutil.get_terminal_size().columns - 1])
                sys.stderr.flush()
            else:
                logger.info(line)

    def _line(self) -> str:
        fetched, scored, kept = (
            self.crawler.stats.get_value(f"topic/{name}", 0) for name in ("fetched", "scored", f"verdict/{KEPT}")
        )
        self._history.append((time.monotonic(), fetched))
        (then, before), (now, _) = self._history[0], self._history[-1]
        queued = self.run.store.frontier.queued_count(_MAX_COUNTED)
        parts = [f"fetched {fetched:,}"]
        if self.run.plan.topic.is_given:
            parts += [f"kept {kept:,}", f"harvest {kept / max(scored, 1):.0%}"]
        remaining = self.crawler.stats.get_value(REMAINING)
        of_them = "" if remaining is None else f" (about {min(remaining, queued):,} on topic)"
        parts += [
            f"queue {queued:,}{'+' * (queued == _MAX_COUNTED)}{of_them}",
            f"{(fetched - before) / (now - then):.1f} pages/s",
        ]
        return " | ".join(parts)
