"""Where a crawl's pages and records are published, and how each of them stands there."""

from dataclasses import dataclass

from flask import g

from topicspider.console.context import crawl, store
from topicspider.console.services.task_files import all_tasks, task_of
from topicspider.console.services.workspace import Crawl
from topicspider.errors import UserError
from topicspider.store.tasks import records as states
from topicspider.store.tasks.records import Record
from topicspider.tasks.publishing.settling import Settler
from topicspider.tasks.publishing.sources import page_task
from topicspider.tasks.spec.model import KEPT, Task
from topicspider.tasks.spec.steps import steps_by_filter

UNPUBLISHED = "unpublished"


@dataclass(frozen=True)
class Copy:
    """What one destination has of a page or a record."""

    task: str
    database: str  # as `database_of` names it
    standing: str  # published, changed, lost or removable
    record_id: int
    is_at_hand: bool  # the console knows the database's address
    name: str = ""


def page_destinations() -> dict[str, Task]:
    """The tasks that publish kept pages, the one that this crawl used last first."""
    tasks = [task for task in all_tasks()[0].values() if KEPT in steps_by_filter(task)]
    return {task.id: task for task in sorted(tasks, key=lambda task: -store().tasks.records.last_published(task.id))}


def database_of(task: Task) -> str:
    """The name under which a bare URL publishes, so that both ways to one database count as one."""
    return page_task(task.database.url).id if task.database else ""


def copy_of(record: Record, home: Crawl | None = None) -> Copy | None:
    """As it stands at this moment. None if the record's destination has never had it."""
    tasks, settler = store(home).tasks, _settler(record.task, home or crawl())
    if settler is None:  # its file is gone, or it was published by a URL on the command line
        standing = states.CHANGED if tasks.is_newer(record) else states.PUBLISHED
        is_there = record.published_at and record.state != states.DELETED
        return Copy(record.task, record.task, standing, record.id, False) if is_there else None
    state = settler.state_of(record) if record.stage == states.SETTLED else record.state
    if state not in (states.PUBLISHED, states.KNOWN, states.CHANGED, states.LOST, states.REMOVABLE):
        sent = tasks.sent.get(settler.mirror.destination, record.identity)
        if not (sent and sent.content):
            return None
        state = states.CHANGED
    standing = states.PUBLISHED if state == states.KNOWN else state
    return Copy(record.task, database_of(settler.task), standing, record.id, True, settler.task.name)


def _settler(task_id: str, home: Crawl) -> Settler | None:
    settlers = g.setdefault("settlers", {})
    if (home, task_id) not in settlers:
        try:
            settlers[home, task_id] = Settler(task_of(task_id, home), store(home).tasks)
            if not store(home).tasks.shape(task_id):  # it last ran with 0.1.0
                settlers[home, task_id].catch_up()
        except UserError:
            settlers[home, task_id] = None
    return settlers[home, task_id]
