"""Has vectors made while a polite crawl waits. A crawl at full speed has no time to spare, and leaves them."""

import json
import logging
import subprocess
import threading
from contextlib import suppress
from typing import IO

from scrapy import signals
from scrapy.exceptions import NotConfigured

from topicspider import processes
from topicspider.analysis.embeddings.models import choose_model
from topicspider.engine.component import Component
from topicspider.engine.run import Run

logger = logging.getLogger("topicspider")

_LONGEST_WAIT = 10  # seconds, at the end of the run
_MOST_AWAITED = 200  # pages; more would not be done by then


class Indexing(Component):
    is_in_trials = False

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._model_setting = str(self.settings["TOPIC_MODEL"] or "")
        is_polite = self.settings.getfloat("DOWNLOAD_DELAY") > 0 and not run.plan.is_sample  # which works offline
        if not is_polite or not choose_model(self._model_setting):
            raise NotConfigured
        self._process: subprocess.Popen[bytes] | None = None
        self.crawler.signals.connect(self._open, signals.spider_opened)
        self.crawler.signals.connect(self._close, signals.spider_closed)

    def _open(self) -> None:
        """Before any page is kept: an earlier run may have left some, and `about` may keep its first at the end."""
        self._process = processes.start(
            "topicspider.search.background", env=processes.ONE_THREAD, stderr=subprocess.STDOUT
        )
        threading.Thread(target=_log_lines, args=[self._process.stdout], daemon=True).start()
        self._send([str(self.run.plan.given.out), self._model_setting])

    def _close(self, reason: str) -> None:
        """It blocks, so that alerts and the summary come after it."""
        if not self._process:
            return
        with self.run.handle_store_errors(), suppress(subprocess.TimeoutExpired):
            if reason not in ("shutdown", "failed") and 0 < self.run.store.passages.waiting_count() <= _MOST_AWAITED:
                self._send("finish")
                self._process.wait(_LONGEST_WAIT)
        self._process.kill()
        self._process.wait()

    def _send(self, message: object) -> None:
        assert self._process and self._process.stdin
        with suppress(OSError):  # it has ended
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()


def _log_lines(output: IO[bytes]) -> None:
    with output:
        for line in output:
            logger.info("%s", line.decode(errors="replace").rstrip())
