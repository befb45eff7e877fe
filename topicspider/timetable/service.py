"""The timetable's loop. Runs are processes of their own, so they go on while it is restarted."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from topicspider import launch
from topicspider.errors import UserError
from topicspider.tasks.spec.model import Task
from topicspider.timetable import MOST_RETRIES, folder_of, next_start, past_runs, retry_delay, save_plan, start_after
from topicspider.timetable.files import TaskFiles

logger = logging.getLogger(__name__)

TICK_SECONDS = 1


@dataclass
class _Entry:
    task: Task
    due: datetime | None


class Timetable:
    def __init__(
        self, files: TaskFiles, crawls: Path, start: Callable[[Task], launch.Launch], at_once: int = 4
    ) -> None:
        self._files = files
        self._crawls = crawls
        self._start = start
        self._at_once = at_once
        self._entries: dict[str, _Entry] = {}
        self._running: set[str] = set()

    def serve(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            self.tick(datetime.now().astimezone())
            stopping.wait(TICK_SECONDS)

    def tick(self, now: datetime) -> None:
        """Starts what is due, the longest owed first. What must wait for its own last run or for room stays due."""
        self._follow_files(now)
        self._follow_runs(now)
        due = [(entry.due, entry.task.id) for entry in self._entries.values() if entry.due and entry.due <= now]
        for planned, task_id in sorted(due):
            if task_id not in self._running and len(self._running) < self._at_once:
                self._begin(self._entries[task_id], planned, now)

    def _follow_files(self, now: datetime) -> None:
        tasks = self._files.tasks()
        for task_id in self._entries.keys() - tasks.keys():
            logger.info("%s: no longer planned", task_id)
            del self._entries[task_id]
        for task in tasks.values():
            entry = self._entries.get(task.id)
            if entry and entry.task.autotime == task.autotime:
                entry.task = task
                continue
            self._entries[task.id] = entry = _Entry(task, next_start(task, self._crawls, now))
            self._save(entry)
            logger.info("%s: next start %s", task.id, when(entry.due, now))

    def _follow_runs(self, now: datetime) -> None:
        known = self._running | self._entries.keys()
        running = {task_id for task_id in known if launch.is_running(folder_of(task_id, self._crawls))}
        for task_id in self._running - running:
            runs, entry = past_runs(task_id, self._crawls, MOST_RETRIES + 1), self._entries.get(task_id)
            if entry and entry.due and (delay := retry_delay([run.is_owing for run in runs])):
                entry.due = min(entry.due, now + delay)
                self._save(entry)
            for run in runs[:1]:
                level = logging.INFO if run.outcome in ("finished", "incomplete", "stopped") else logging.ERROR
                logger.log(level, "%s: %s: %s", task_id, run.outcome, run.message)
        self._running = running

    def _begin(self, entry: _Entry, planned: datetime, now: datetime) -> None:
        task = entry.task
        try:
            run = self._start(task)
            self._running.add(task.id)
            logger.info("%s: started; its log is %s", task.id, folder_of(task.id, self._crawls) / run.log)
        except launch.AlreadyRunning:
            return
        except (UserError, OSError) as error:
            logger.error("%s: cannot start: %s", task.id, error)
        entry.due = start_after(task, planned, now)
        self._save(entry)

    def _save(self, entry: _Entry) -> None:
        try:
            save_plan(entry.task, self._crawls, entry.due)
        except OSError as error:  # a full disk may have room again by the next start
            logger.error("%s: cannot save its next start: %s", entry.task.id, error.strerror)


def when(due: datetime | None, now: datetime) -> str:
    if due is None:
        return "never"
    return "now" if due <= now else f"{due.astimezone():%Y-%m-%d %H:%M:%S}"
