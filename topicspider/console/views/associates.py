"""Tying a page or a record to its sub-tasks' results, or to what a search finds."""

from contextlib import suppress

from flask import abort, redirect, url_for
from flask.typing import ResponseReturnValue

from topicspider.console.context import came_from, crawl, crawl_views, number, store, typed, workspace
from topicspider.console.language import _
from topicspider.console.screens import crawl_screen
from topicspider.console.services.task_files import task_of
from topicspider.console.services.things import Thing, associates_of, subtasks_of, thing_at
from topicspider.errors import StoreError, UserError
from topicspider.search import search
from topicspider.store.review.associations import SUBTASK
from topicspider.store.review.history import PAGE, RECORD
from topicspider.store.tasks.records import CHANGED, PUBLISHED
from topicspider.tasks.publishing.settling import Settler
from topicspider.tasks.review import list_records

views = crawl_views("associates")

_OWNER = "/associates/<any(page, record):kind>/<int:owner_id>"
_FOUND = 15


@views.get(_OWNER)
def show(kind: str, owner_id: int) -> str:
    owner = thing_at(kind, owner_id)
    associates = associates_of(owner)
    taken = {owner, *associates.values()}
    found = (_published() if typed("among") == "published" else _here()) if typed("q") else []
    return crawl_screen(
        "associates.html",
        "pages" if kind == PAGE else "records",
        owner=owner,
        associates=associates,
        subtasks=[one for one in subtasks_of(owner) if one not in taken],
        found=[one for one in dict.fromkeys(found) if one not in taken],
    )


@views.post(_OWNER)
def add(kind: str, owner_id: int) -> ResponseReturnValue:
    owner = thing_at(kind, owner_id)
    if typed("kind") == SUBTASK:
        other = next((one for one in subtasks_of(owner) if one.url == typed("address")), None) or abort(404)
    else:
        home = workspace().crawls().get(typed("crawl")) or abort(404)
        other = thing_at(typed("kind"), number("id"), home)
    if other == owner:
        raise UserError(_("Nothing can be associated with itself."))
    store().associations(owner.subject).add(other.as_associate())
    _compare_again(owner)
    return redirect(came_from())


@views.post(f"{_OWNER}/remove")
def remove(kind: str, owner_id: int) -> ResponseReturnValue:
    owner = thing_at(kind, owner_id)
    store().associations(owner.subject).remove(number("association"))
    _compare_again(owner)
    return redirect(url_for(".show", kind=kind, owner_id=owner_id))


def _compare_again(owner: Thing) -> None:
    """Its associates are part of its row."""
    for copy in owner.copies:
        if copy.is_at_hand:
            Settler(task_of(copy.task), store().tasks).judge_again(copy.record_id)


def _here() -> list[Thing]:
    records = list_records(store().tasks, query=typed("q"), limit=_FOUND)
    hits = (
        search(store(), typed("q"), limit=_FOUND, with_passages=False).hits
        if not store().browsing.tasks_run() or not records
        else []
    )
    return [*(thing_at(PAGE, hit.id) for hit in hits), *(thing_at(RECORD, view.id) for view in records)]


def _published() -> list[Thing]:
    """In every crawl of the workspace, this one first."""
    found: list[Thing] = []
    for home in dict.fromkeys([crawl(), *workspace().crawls().values()]):
        with suppress(StoreError):  # the list of crawls names it
            records = list_records(store(home).tasks, states=[PUBLISHED, CHANGED], query=typed("q"), limit=_FOUND)
            found += [thing_at(RECORD, view.id, home) for view in records]
        if len(found) >= _FOUND:
            break
    return found
