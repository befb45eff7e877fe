"""Publishing chosen pages or records, after a check of their associates."""

from dataclasses import replace

from flask import request, url_for

from topicspider.console.context import crawl, crawl_views, store, typed
from topicspider.console.failures import or_again
from topicspider.console.forms.tasks import database_address, typed_database
from topicspider.console.language import _
from topicspider.console.screens import crawl_screen
from topicspider.console.services.task_files import all_tasks, create_task, task_of
from topicspider.console.services.things import Thing, thing_at, troubles
from topicspider.errors import UserError
from topicspider.store.review.history import PAGE, RECORD
from topicspider.store.tasks import records as states
from topicspider.tasks.publishing.outbox import PublishResult, publish_pages, publish_records
from topicspider.tasks.spec.model import KEPT, Task
from topicspider.tasks.spec.steps import steps_by_filter

views = crawl_views("publishing")


@views.post("/publish/check")
def check() -> str:
    chosen = _chosen()
    found = list(troubles(chosen))
    destinations = {name: f"{name} · {database_address(task.database)}" for name, task in _destinations().items()}
    return crawl_screen(
        "publish.html",
        _tab(),
        chosen=chosen,
        troubles=found,
        can_add=any(_can_go_along(associate) for _owner, associate in found),
        destinations=destinations,
        usual=next((name for name in store().tasks.files() if name in destinations), ""),
    )


@views.post("/publish")
@or_again(check)
def publish() -> str:
    chosen = _chosen()
    while "with_associates" in request.form and (more := [one for _, one in troubles(chosen) if _can_go_along(one)]):
        chosen = list(dict.fromkeys([*more, *chosen]))
    if "anyway" not in request.form and any(troubles(chosen)):
        raise UserError(_("Nothing was published, as some associates are not in order."))
    again = "again" in request.form
    outcomes = _publish_pages(chosen, again) if typed("kind") == PAGE else _publish_records(chosen, again)
    problems = [(thing_at(RECORD, number), cause) for one in outcomes for number, cause in one.problems.items()]
    return crawl_screen(
        "published.html",
        _tab(),
        published=sum(len(one.published) for one in outcomes),
        problems=problems,
        back=url_for("results.pages" if typed("kind") == PAGE else "records.index"),
    )


def _chosen() -> list[Thing]:
    kind = PAGE if typed("kind") == PAGE else RECORD
    ids = [
        int(one) for value in request.form.getlist("id") for one in value.split() if one.isdecimal() and len(one) < 16
    ]
    if "all" in request.form and kind == PAGE:
        ids = store().browsing.kept_ids()
    elif "all" in request.form:
        records = store().tasks.records
        ids = [one for task in store().tasks.files() for one in records.ids_in(task, [states.HELD, *states.OUTBOX])]
    chosen = [thing for one in dict.fromkeys(ids) if (thing := thing_at(kind, one)).subject.kind == kind]
    if not chosen:
        raise UserError(_("Tick what you want to publish first."))
    return chosen


def _can_go_along(associate: Thing) -> bool:
    is_alike = associate.crawl == crawl().name and associate.subject.kind == typed("kind")
    return is_alike and associate.standing == "unpublished"


def _publish_pages(chosen: list[Thing], again: bool) -> list[PublishResult]:
    task = _destinations().get(typed("task")) or _new_destination()
    store().tasks.note_file(task.id, task.path)
    return [publish_pages(store().tasks, task, [thing.url for thing in chosen], again)]


def _publish_records(chosen: list[Thing], again: bool) -> list[PublishResult]:
    by_task: dict[str, list[int]] = {}
    for record in filter(None, (store().tasks.records.get(thing.id) for thing in chosen)):
        by_task.setdefault(record.task, []).append(record.id)
    tasks = [task_of(task_id) for task_id in by_task]
    for task in tasks:
        if not task.database:
            raise UserError(_("The task {name} has no database yet. Give it one under Tasks.", name=task.id))
    return [publish_records(store().tasks, task, by_task[task.id], again) for task in tasks]


def _destinations() -> dict[str, Task]:
    """The tasks that publish kept pages."""
    return {name: task for name, task in all_tasks()[0].items() if KEPT in steps_by_filter(task)}


def _new_destination() -> Task:
    database = typed_database(Task(""))
    if database is None:
        raise UserError(_("Say which database to publish to."))
    held = replace(database, review=True)  # pages that nobody chose must not follow by themselves
    return create_task(f"{crawl().name}-pages", lambda name, path: Task(name, database=held, path=path))


def _tab() -> str:
    return "pages" if typed("kind") == PAGE else "records"
