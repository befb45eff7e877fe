"""Starts tasks when their `atuotime` says so, and reads their past runs.

`crawls` is the folder that holds one folder a task. A task's next start is kept there, so one that downtime swallowed
is still owed.
"""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import takewhile
from pathlib import Path

from filelock import FileLock, Timeout

from topicspider import launch
from topicspider.errors import UserError
from topicspider.store import open_store
from topicspider.store.runs import RunRecord
from topicspider.tasks.spec.model import Task
from topicspider.tasks.spec.schedule import trigger_for
from topicspider.timetable.watches import Watch
from topicspider.wording.messages import Message

LOCK_FILE = "timetable.lock"
PLAN_FILE = "next-start.json"
FIRST_RETRY = timedelta(minutes=15)
MOST_RETRIES = 4


def folder_of(task_id: str, crawls: Path) -> Path:
    return crawls / task_id


def run_now(
    task: Task,
    crawls: Path,
    out: str | None = None,
    nodes: Sequence[str] | None = None,
    settings: Mapping[str, object] | None = None,
) -> launch.Launch:
    """Starts a task that was loaded from a file. Raises launch.AlreadyRunning if its last run has not ended.

    `out` is a PostgreSQL URL to keep the crawl in, under the task's id. `nodes` are scrapyd nodes to run it on;
    an empty list means those of scrapy.cfg.
    """
    assert task.path
    folder = folder_of(task.id, crawls)
    arguments = {"file": task.path, "id": task.id, "out": f"{out}#{task.id}" if out else folder.resolve()}
    if isinstance(task, Watch):  # it stays where it is stored
        return launch.start_crawl(task.spider, {"out": task.path.parent} | task.arguments, folder, settings)
    if nodes is None:
        return launch.start_crawl("task", arguments, folder, settings)
    # Waiting here makes the nodes' work one run of this folder, to be watched and stopped like any other.
    command = ["cluster", "start", "task", "--wait", *(f"--node={node}" for node in nodes)]
    command += [*launch.options("-a", arguments), *launch.options("-s", settings or {})]
    return launch.start_command(command, folder)


def past_runs(task_id: str, crawls: Path, limit: int = 50) -> list[launch.Launch]:
    """Newest first, with the one under way. Where the folder holds the crawl, its record says how each ended."""
    folder, records = folder_of(task_id, crawls), {}
    launched = launch.runs(folder, limit)
    with suppress(UserError), open_store(folder) as store:
        records = {record.log: record for record in store.runs.history(limit)}
    return [_as_recorded(run, records[run.log]) if run.log in records else run for run in launched]


def _as_recorded(run: launch.Launch, record: RunRecord) -> launch.Launch:
    is_incomplete = (run.outcome, record.outcome) == ("finished", "incomplete")
    outcome = record.outcome if is_incomplete else run.outcome
    is_owing = is_incomplete or {"owed", "unread_seeds"} <= record.counts.keys()
    return replace(run, message=record.message or run.message, outcome=outcome, is_owing=is_owing)


def retry_delay(are_owing: Sequence[bool]) -> timedelta | None:
    """How soon to try again for what a run left owed. `are_owing` tells of the latest runs, newest first."""
    in_a_row = len(list(takewhile(bool, are_owing)))
    return FIRST_RETRY * 2 ** (in_a_row - 1) if 0 < in_a_row <= MOST_RETRIES else None


def claim(crawls: Path) -> FileLock:
    """Makes this process the folder's only timetable, until the lock is released or the process ends."""
    lock = FileLock(crawls / LOCK_FILE)
    try:
        crawls.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=1)
    except Timeout:
        raise UserError(Message("another timetable already looks after {crawls}", crawls=crawls)) from None
    except OSError as error:
        raise UserError(Message("cannot use {crawls}: {cause}", crawls=crawls, cause=error)) from None
    return lock


def is_serving(crawls: Path) -> bool:
    """Whether a timetable process looks after this folder."""
    return (crawls / LOCK_FILE).exists() and launch.is_locked(crawls / LOCK_FILE)


def next_start(task: Task, crawls: Path, now: datetime | None = None) -> datetime | None:
    """None if never; a time in the past if a start is owed."""
    trigger = trigger_for(task.autotime)
    if trigger is None:
        return None
    try:
        planned = json.loads((folder_of(task.id, crawls) / PLAN_FILE).read_text("utf-8"))
        if planned["autotime"] == task.autotime:
            return datetime.fromisoformat(planned["at"])
    except (OSError, ValueError):
        pass
    now = now or datetime.now().astimezone()
    if not isinstance(trigger, timedelta):
        return trigger.after(now)
    last = launch.runs(folder_of(task.id, crawls), 1)
    return datetime.fromisoformat(last[0].started) + trigger if last else now


def start_after(task: Task, planned: datetime, now: datetime) -> datetime:
    """The start that follows the one `planned`, which happens `now`. It pays for all that were missed."""
    trigger = trigger_for(task.autotime)
    assert trigger
    if isinstance(trigger, timedelta):
        is_punctual = now - planned < trigger / 10
        return (planned if is_punctual else now) + trigger
    return trigger.after(now)


def save_plan(task: Task, crawls: Path, at: datetime | None) -> None:
    path = folder_of(task.id, crawls) / PLAN_FILE
    if at is None:
        path.unlink(missing_ok=True)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".new")
    draft.write_text(json.dumps({"autotime": task.autotime, "at": at.isoformat()}), "utf-8")
    draft.replace(path)
