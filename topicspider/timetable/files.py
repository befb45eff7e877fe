"""Keeps up with task files as they are added, edited and removed."""

import logging
from collections.abc import Sequence
from pathlib import Path

from topicspider.errors import UserError
from topicspider.tasks.spec.loader import load_tasks
from topicspider.tasks.spec.model import Task
from topicspider.tasks.spec.schedule import trigger_for
from topicspider.timetable.watches import WATCH_FILE, load_watch
from topicspider.wording.messages import Message

logger = logging.getLogger(__name__)

USUAL_PLACES = (Path("tasks"), Path("RDF.xml"))


class TaskFiles:
    def __init__(self, places: Sequence[Path], crawls: Path | None = None) -> None:
        """Each place is a task file, or a folder of them. The watched crawls in `crawls` count as tasks too."""
        self._places, self._crawls = places, crawls
        self._read: dict[Path, tuple[object, list[Task]]] = {}
        self._clashes: set[tuple[str, Path]] = set()

    def tasks(self) -> dict[str, Task]:
        """By id. A faulty file has none until it is mended, since a run would refuse it too."""
        self._read = {path: self._fresh(path) for path in self._paths()}
        tasks: dict[str, Task] = {}
        for path, (_, found) in self._read.items():
            for task in found:
                first = tasks.setdefault(task.id, task)
                if first is not task and (task.id, path) not in self._clashes:
                    self._clashes.add((task.id, path))
                    logger.error("Task %s of %s is left out: %s has one of that id", task.id, path, first.path)
        return tasks

    def _paths(self) -> list[Path]:
        """Known files come first, so that a copy never takes over the id of its original."""
        paths = []
        for place in self._places:
            paths += sorted(place.glob("[!.]*.[xX][mM][lL]")) if place.is_dir() else [place]
        paths += sorted(self._crawls.glob(f"*/{WATCH_FILE}")) if self._crawls else []
        found = dict.fromkeys(path.resolve() for path in paths if path.is_file())
        return sorted(found, key=lambda path: (path not in self._read, len(path.name)))

    def _fresh(self, path: Path) -> tuple[object, list[Task]]:
        try:
            status = path.stat()
        except OSError:
            return None, []
        version = (status.st_mtime_ns, status.st_size, status.st_ino)
        if path in self._read and self._read[path][0] == version:
            return self._read[path]
        try:
            return version, checked_tasks(path)
        except UserError as error:
            logger.error("Left out until it is mended: %s", error)
            return version, []


def checked_tasks(path: Path) -> list[Task]:
    if path.name == WATCH_FILE:
        return [load_watch(path)]
    tasks = load_tasks(path)
    for task in tasks:
        try:
            trigger_for(task.autotime)
        except ValueError as error:
            raise UserError(Message("{path}: task {task}: {cause}", path=path, task=task.id, cause=error)) from None
    return tasks


def open_files(places: Sequence[Path], crawls: Path) -> TaskFiles:
    """Refuses a missing place or a faulty named file, while the user is still there to read it."""
    for place in places:
        if not place.is_dir():
            checked_tasks(place)
    # With crawls but no tasks, there may still be subscriptions to deliver.
    if not places and not any(place.exists() for place in (*USUAL_PLACES, crawls)):
        raise UserError(Message("there is neither a folder tasks/ nor a file RDF.xml: name the task files"))
    return TaskFiles(places or USUAL_PLACES, crawls)
