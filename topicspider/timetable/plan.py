"""When each task starts next. The time is kept on disk, so a start that downtime swallowed is still owed."""

import json
from datetime import datetime, timedelta
from pathlib import Path

from topicspider import launch
from topicspider.tasks.spec.model import Task
from topicspider.tasks.spec.schedule import trigger_for
from topicspider.timetable.runs import folder_of

PLAN_FILE = "next-start.json"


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
