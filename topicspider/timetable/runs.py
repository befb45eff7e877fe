"""Starts a task and reads its past runs, for the timetable and the console alike.

`crawls` is the folder that holds one folder a task.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from topicspider import launch
from topicspider.errors import UserError
from topicspider.store import open_store
from topicspider.tasks.spec.model import Task

LOCK_FILE = "timetable.lock"


def folder_of(task_id: str, crawls: Path) -> Path:
    return crawls / task_id


def run_now(
    task: Task,
    crawls: Path,
    out: str | None = None,
    nodes: Sequence[str] | None = None,
    settings: Mapping[str, object] | None = None,
) -> launch.Run:
    """Starts a task that was loaded from a file. Raises launch.AlreadyRunning if its last run has not ended.

    `out` is a PostgreSQL URL to keep the crawl in, under the task's id. `nodes` are scrapyd nodes to run it on;
    an empty list means those of scrapy.cfg.
    """
    assert task.path
    folder = folder_of(task.id, crawls)
    arguments = {"file": task.path, "id": task.id, "out": f"{out}#{task.id}" if out else folder.resolve()}
    if nodes is None:
        return launch.start_crawl("task", arguments, folder, settings)
    # Waiting here makes the nodes' work one run of this folder, to be watched and stopped like any other.
    command = ["cluster", "start", "task", "--wait", *(f"--node={node}" for node in nodes)]
    command += [*launch.options("-a", arguments), *launch.options("-s", settings or {})]
    return launch.start_command(command, folder)


def past_runs(task_id: str, crawls: Path, limit: int = 50) -> list[launch.Run]:
    """Newest first, with the one under way. Where the folder holds the crawl, its record says how each ended."""
    folder, messages = folder_of(task_id, crawls), {}
    launched = launch.runs(folder, limit)
    with suppress(UserError), open_store(folder) as store:
        messages = {record.log: record.message for record in store.runs.history(limit)}
    return [replace(run, message=messages.get(run.log) or run.message) for run in launched]


def claim(crawls: Path) -> FileLock:
    """Makes this process the folder's only timetable, until the lock is released or the process ends."""
    lock = FileLock(crawls / LOCK_FILE)
    try:
        crawls.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=1)
    except Timeout:
        raise UserError(f"another timetable already looks after {crawls}") from None
    except OSError as error:
        raise UserError(f"cannot use {crawls}: {error.strerror}") from None
    return lock


def is_serving(crawls: Path) -> bool:
    """Whether a timetable process looks after this folder."""
    if not (crawls / LOCK_FILE).exists():
        return False
    try:
        with FileLock(crawls / LOCK_FILE, timeout=0.05, poll_interval=0.01):
            return False
    except Timeout:
        return True
