"""Settles and publishes a running crawl's records, over a connection of its own. One thread uses it."""

import time
from collections import Counter

from topicspider.store import Store, open_store
from topicspider.tasks.publishing.destination import open_destination
from topicspider.tasks.publishing.outbox import Outbox
from topicspider.tasks.publishing.report import report_lines, run_counts
from topicspider.tasks.publishing.settling import Settler
from topicspider.tasks.spec.model import Task
from topicspider.wording.messages import Message

RETRY_SECONDS = 60  # after the database could not be reached


class Courier:
    def __init__(self, tasks: list[Task]) -> None:
        self.tasks = tasks
        self.failure: str | None = None
        self.report: list[str] = []
        self.counts: Counter[str] = Counter()  # of all tasks together
        self._destinations = {task.id: open_destination(task) for task in tasks if task.database}
        self._crawl: Store | None = None
        self._outboxes: dict[str, Outbox] = {}
        self._tried_at: dict[str, float] = {}

    def open(self, crawl: str, patience: float) -> None:
        self._crawl = open_store(crawl, patience=patience)
        self._store = self._crawl.tasks
        for task in self.tasks:
            self._store.note_file(task.id, task.path)
            Settler(task, self._store).catch_up()
            if task.database:
                self._outboxes[task.id] = Outbox(task, self._store, self._destinations[task.id])
                self._outboxes[task.id].look_for_losses()
        self.deliver(retry=True)

    def deliver(self, retry: bool = False, with_pages: bool = False) -> None:
        for task in self.tasks:
            Settler(task, self._store).settle(with_pages)
            outbox = self._outboxes.get(task.id)
            if outbox and (retry or not outbox.outcome.unavailable or self._has_waited(task)):
                outbox.flush(retry)
                self._tried_at[task.id] = time.monotonic()

    def finish(self) -> None:
        assert self._crawl
        self.deliver(retry=True, with_pages=True)
        for task in self.tasks:
            self._store.records.retire_outdated(task.id)
            outcome = self._outboxes[task.id].outcome if task.database else None
            self.report += report_lines(self._store, task, outcome, self._crawl.name)
            self.counts.update(run_counts(self._store, task, outcome))
            if outcome and outcome.failure:
                self.failure = Message(
                    "task {task} cannot publish, so its records wait for the next run: {cause}",
                    task=task.id,
                    cause=outcome.failure,
                )

    def close(self) -> None:
        for destination in self._destinations.values():
            destination.close()
        if self._crawl:
            self._crawl.close()

    def _has_waited(self, task: Task) -> bool:
        return time.monotonic() - self._tried_at[task.id] >= RETRY_SECONDS
