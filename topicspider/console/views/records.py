"""A task's records: listing, reading and correcting them."""

from dataclasses import asdict, replace

from flask import abort, flash, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from topicspider.console.context import crawl_views, number, store, typed
from topicspider.console.failures import or_again
from topicspider.console.forms.entries import changed_fields, digest
from topicspider.console.language import _
from topicspider.console.screens import crawl_screen
from topicspider.console.services.task_files import task_of
from topicspider.console.services.things import associates_of, record_thing, subtasks_of, title_of
from topicspider.store.review.history import PAGE, RECORD, History, Subject
from topicspider.store.tasks import records as states
from topicspider.store.tasks.records import Record, RecordEdit
from topicspider.tasks.review import edit_record, list_records, view_of

views = crawl_views("records")

PER_SCREEN = 30
# What people look for first comes first. Rows that only lead to other pages come last.
_STATES = (
    *(states.HELD, states.REFUSED, states.INCOMPLETE, states.WAITING, states.SENDING, states.PUBLISHED),
    *(states.KNOWN, states.READ, states.READING, states.DELETED, states.OUTDATED),
)


@views.get("/records")
def index() -> str:
    counts = store().tasks.records.counts()
    present = [state for state in _STATES if counts.get(state)]
    state = typed("state") if typed("state") in _STATES else next(iter(present), states.READ)
    found = list_records(store().tasks, None, [state], typed("q"), PER_SCREEN + 1, number("from"))
    return crawl_screen(
        "records.html",
        "records",
        found=[(title_of(view.values, view.filter), view) for view in found[:PER_SCREEN]],
        has_more=len(found) > PER_SCREEN,
        per_screen=PER_SCREEN,
        states=present,
        state=state,
    )


@views.get("/records/<int:record_id>")
def show(record_id: int) -> ResponseReturnValue:
    record = _record(record_id)
    thing = record_thing(record)
    if thing.subject.kind == PAGE:
        return redirect(url_for("pages.show", url_id=thing.id))
    return crawl_screen(
        "record.html",
        "records",
        record=view_of(store().tasks, record),
        thing=thing,
        history=_history(record).entries(),
        subtasks=subtasks_of(thing),
        associates=associates_of(thing),
    )


@views.get("/records/<int:record_id>/edit")
def edit(record_id: int) -> str:
    record = _record(record_id)
    view = view_of(store().tasks, record)
    values = {key: view.values.get(f"{record.filter}.{key}") or "" for key in record.found}
    return crawl_screen(
        "edit.html",
        "records",
        heading=record_thing(record).title,
        back=url_for(".show", record_id=record_id),
        version=view.edit.version,
        fields=[(key, key, value, digest(value)) for key, value in values.items()],
    )


@views.post("/records/<int:record_id>/edit")
@or_again(edit)
def save(record_id: int) -> ResponseReturnValue:
    record = _record(record_id)
    g.changes = changed_fields(record.found)
    earlier = store().tasks.edits.get(record.slot)
    _change(record, "edit", replace(earlier, changes=earlier.changes | g.changes))
    flash(_("Saved."))
    return redirect(url_for(".show", record_id=record_id))


@views.post("/records/<int:record_id>/delete")
def delete(record_id: int) -> ResponseReturnValue:
    record, restores = _record(record_id), "restore" in request.form
    _change(
        record, "restore" if restores else "delete", replace(store().tasks.edits.get(record.slot), deleted=not restores)
    )
    return redirect(url_for(".show", record_id=record_id))


@views.post("/records/<int:record_id>/undo")
def undo(record_id: int) -> ResponseReturnValue:
    record = _record(record_id)
    with store().db.transaction():
        _put(record, RecordEdit(**_history(record).take_back()))
    flash(_("Undone."))
    return redirect(url_for(".show", record_id=record_id))


def _change(record: Record, action: str, changed: RecordEdit) -> None:
    with store().db.transaction():
        earlier = store().tasks.edits.get(record.slot)
        if changed != earlier:
            _history(record).add(action, asdict(earlier))
            _put(record, changed)


def _put(record: Record, changed: RecordEdit) -> None:
    edit_record(store().tasks, task_of(record.task), record.id, changed.changes, number("version"), changed.deleted)


def _record(record_id: int) -> Record:
    return store().tasks.records.get(record_id) or abort(404)


def _history(record: Record) -> History:
    return store().history(Subject(RECORD, record.slot))
