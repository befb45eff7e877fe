"""Publishing chosen pages or records, after a check of their associates; and removing their rows."""

from dataclasses import replace

from flask import flash, redirect, request, session, url_for
from flask.typing import ResponseReturnValue

from topicspider.console.context import came_from, crawl, crawl_views, store, typed
from topicspider.console.failures import or_again
from topicspider.console.forms.tasks import check_database, database_address, typed_database
from topicspider.console.language import _, ngettext
from topicspider.console.screens import crawl_screen
from topicspider.console.services.destinations import UNPUBLISHED, database_of, page_destinations
from topicspider.console.services.task_files import create_task, task_of
from topicspider.console.services.things import Thing, thing_at, troubles
from topicspider.errors import UserError
from topicspider.store.review.history import PAGE, RECORD
from topicspider.store.tasks import records as states
from topicspider.tasks.publishing.outbox import PublishResult, publish_pages, publish_records, remove_records
from topicspider.tasks.spec.model import Task
from topicspider.tasks.spec.steps import steps_by_filter
from topicspider.wording.messages import Message, dump_message, load_message

views = crawl_views("publishing")

_PROBLEMS_SHOWN = 4  # they travel in a cookie
_LONGEST_CAUSE = 400
_NEW = "new"  # no task can have this id


@views.post("/publish/check")
def check() -> ResponseReturnValue:
    ids = None if typed("all") else " ".join(str(thing.id) for thing in _chosen())
    choice = {name: typed(name) or None for name in ("kind", "all", "task")}
    return redirect(url_for(".show", id=ids, **choice))  # type: ignore[arg-type]


@views.get("/publish")
def show() -> str:
    task = _page_destination()
    chosen = _at_destination(_chosen(), task)
    found = list(troubles(chosen))
    tasks = (
        [task] if task else [] if typed("kind") == PAGE else [one for one, _ids in _by_task([one.id for one in chosen])]
    )
    destinations = {
        name: f"{one.label} · {database_address(one.database)}" for name, one in page_destinations().items()
    }
    return crawl_screen(
        "publish.html",
        _tab(),
        chosen=chosen,
        troubles=found,
        can_add=any(_can_go_along(associate) for _owner, associate in found),
        destinations=[*destinations.items(), (_NEW, _("Another database…"))] if destinations else [],
        task=task,
        repeats_rows=any(
            not step.replaces for one in tasks for steps in steps_by_filter(one).values() for step in steps
        ),
        dropped=store().tasks.pages.dropped(task.id) if task and task.database and task.database.table else [],
    )


@views.post("/publish")
@or_again(show)
def publish() -> ResponseReturnValue:
    task = _page_destination()
    chosen = _at_destination(_chosen(), task)
    while "with_associates" in request.form and (more := [one for _, one in troubles(chosen) if _can_go_along(one)]):
        chosen = _at_destination(list(dict.fromkeys([*more, *chosen])), task)
    if "anyway" not in request.form and any(troubles(chosen)):
        raise UserError(_("Nothing was published, as some associates are not in order."))
    again = "again" in request.form
    if typed("kind") == PAGE:
        task = task or _new_destination()
        store().tasks.note_file(task.id, task.path)
        outcomes = [publish_pages(store().tasks, task, [thing.url for thing in chosen], again)]
    else:
        by_task = _by_task([thing.id for thing in chosen])
        outcomes = [publish_records(store().tasks, task, ids, again) for task, ids in by_task]
    session["published"] = _summary(outcomes, [task] if task else [one for one, _ids in by_task])
    return redirect(url_for(".result", kind=typed("kind"), task=task and task.id))


@views.get("/publish/result")
def result() -> ResponseReturnValue:
    back = url_for("results.pages" if typed("kind") == PAGE else "records.index")
    summary = session.get("published")
    if not summary or summary["crawl"] != crawl().name:
        return redirect(back)
    problems = [(thing_at(RECORD, number), load_message(cause)) for number, cause in summary["problems"]]
    return crawl_screen("published.html", _tab(), summary=summary, problems=problems, back=back)


@views.post("/publish/remove")
def remove() -> ResponseReturnValue:
    ids = store().tasks.records.listed_ids([states.REMOVABLE]) if typed("all") else _ids()
    outcomes = [remove_records(store().tasks, task, numbers) for task, numbers in _by_task(ids)]
    if cause := next((one.failure for one in outcomes if one.problems), None):
        raise UserError(Message("the database did not remove the row: {cause}", cause=cause))
    if not (removed := sum(len(one.removed) for one in outcomes)):
        raise UserError(_("Nothing was removed: it has been restored, or was removed before."))
    flash(ngettext("{n} was removed from the database.", "{n} were removed from the database.", n=removed))
    return redirect(came_from())


def _ids() -> list[int]:
    numbers = (one for value in request.values.getlist("id") for one in value.split())
    return list(dict.fromkeys(int(one) for one in numbers if one.isdecimal() and len(one) < 16))


def _chosen() -> list[Thing]:
    """`all` is a state, or else stands for all that wait."""
    kind, ids = PAGE if typed("kind") == PAGE else RECORD, _ids()
    if typed("all") == states.LOST and kind == PAGE:
        lost = store().tasks.records.ids_in(task.id, [states.LOST]) if (task := _page_destination()) else []
        ids = [thing_at(RECORD, number).id for number in lost]
    elif typed("all") and kind == PAGE:
        ids = store().browsing.kept_ids()
    elif typed("all"):
        waiting = [states.HELD, states.CHANGED, *states.OUTBOX]
        ids = store().tasks.records.listed_ids([typed("all")] if typed("all") in states.STATES else waiting)
    chosen = [thing for one in ids if (thing := thing_at(kind, one)).subject.kind == kind]
    if not chosen:
        raise UserError(_("Tick what you want to publish first."))
    return chosen


def _page_destination() -> Task | None:
    """None for records, which go where their task says, and for a new destination."""
    if typed("kind") != PAGE or typed("task") == _NEW or (typed("database") and not typed("task")):
        return None
    destinations = page_destinations()
    if typed("task") and typed("task") not in destinations:
        raise UserError(_("The destination {name} has been removed.", name=typed("task")))
    return destinations.get(typed("task") or next(iter(destinations), ""))


def _at_destination(chosen: list[Thing], task: Task | None) -> list[Thing]:
    if typed("kind") == PAGE:
        return [thing.seen_from(database_of(task) if task else "", task.id if task else None) for thing in chosen]
    by_id = {number: task for task, numbers in _by_task([thing.id for thing in chosen]) for number in numbers}
    return [thing.seen_from(database_of(by_id[thing.id])) for thing in chosen]


def _can_go_along(associate: Thing) -> bool:
    is_alike = associate.crawl == crawl().name and associate.subject.kind == typed("kind")
    return is_alike and associate.standing in (UNPUBLISHED, states.LOST)


def _by_task(record_ids: list[int]) -> list[tuple[Task, list[int]]]:
    by_task: dict[str, list[int]] = {}
    for record in filter(None, map(store().tasks.records.get, record_ids)):
        by_task.setdefault(record.task, []).append(record.id)
    tasks = [task_of(task_id) for task_id in by_task]
    for task in tasks:
        if not task.database:
            raise UserError(_("The task {name} has no database yet. Give it one under Tasks.", name=task.id))
    return [(task, by_task[task.id]) for task in tasks]


def _new_destination() -> Task:
    database = typed_database(Task(""))
    if database is None:
        raise UserError(_("Database: say where the pages should go."))
    held = replace(database, review=True)  # pages that nobody chose must not follow by themselves
    name = typed("name") or f"{crawl().name}-pages"
    return create_task(name, lambda free, path: check_database(Task(free, database=held, path=path)))


def _summary(outcomes: list[PublishResult], tasks: list[Task]) -> dict[str, object]:
    problems = [(number, cause) for one in outcomes for number, cause in one.problems.items()]
    return {
        "crawl": crawl().name,
        "published": sum(len(one.published) - len(one.updated) for one in outcomes),
        "updated": sum(len(one.updated) for one in outcomes),
        "lost": sum(store().tasks.records.counts(task.id).get(states.LOST, 0) for task in tasks),
        "failed": len(problems),
        "problems": [
            (number, dump_message(cause if len(cause) <= _LONGEST_CAUSE else cause[:_LONGEST_CAUSE]))
            for number, cause in problems[:_PROBLEMS_SHOWN]
        ],
    }


def _tab() -> str:
    return "pages" if typed("kind") == PAGE else "records"
