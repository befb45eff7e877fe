"""Delivers the subscriptions that fall due between runs, such as a daily digest or one that was refused."""

import logging
import threading
from collections.abc import Sequence
from pathlib import Path

from topicspider.errors import UserError
from topicspider.results.subscriptions.delivery import deliver_due
from topicspider.store import DATABASE_FILE, open_store, printable
from topicspider.timetable import PLAN_FILE
from topicspider.timetable.watches import WATCH_FILE, watch_in

logger = logging.getLogger(__name__)

ROUND_SECONDS = 60


class DeliveryLoop:
    def __init__(self, crawls: Path, out: str | None, networks: Sequence[str]) -> None:
        self._crawls, self._out, self._networks = crawls, out, networks
        self._faults: dict[str, str] = {}

    def start(self, stopping: threading.Event) -> None:
        """In a thread, so that a slow receiver delays no task. A delivery that is cut short is made again."""
        threading.Thread(target=self._serve, args=[stopping], daemon=True).start()

    def _serve(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            for crawl in self._all_crawls():
                self._deliver(crawl)
            stopping.wait(ROUND_SECONDS)

    def _all_crawls(self) -> list[str]:
        crawls = [str(path.parent) for path in sorted(self._crawls.glob(f"*/{DATABASE_FILE}"))]
        watches = [watch_in(path.parent) for path in sorted(self._crawls.glob(f"*/{WATCH_FILE}"))]
        crawls += [watch.arguments["out"] for watch in watches if watch and "out" in watch.arguments]
        if self._out:
            planned = [path.parent for path in sorted(self._crawls.glob(f"*/{PLAN_FILE}"))]
            planned = [folder for folder in planned if not (folder / WATCH_FILE).exists()]
            crawls += [f"{self._out}#{folder.name}" for folder in planned if (folder / "runs.jsonl").exists()]
        return crawls

    def _deliver(self, crawl: str) -> None:
        try:
            with open_store(crawl) as store:
                for outcome in deliver_due(store, self._networks):
                    logger.log(logging.ERROR if outcome.error else logging.INFO, "%s: %s", store.name, outcome)
            self._faults.pop(crawl, None)
        except Exception as error:  # one damaged crawl must not end the others' deliveries
            if self._faults.get(crawl) != str(error):
                is_bug = not isinstance(error, UserError)
                logger.error("%s: cannot deliver: %s", printable(crawl), error, exc_info=is_bug)
            self._faults[crawl] = str(error)
