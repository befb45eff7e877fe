"""A task's records: listing, reading and correcting them."""

from collections import Counter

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
from topicspider.store.tasks.records import Record
from topicspider.tasks.review import edit_record, list_records, view_of

views = crawl_views("records")

PER_SCREEN = 30
# What people look for first comes first.
_STATES = (
    *(
        states.HELD,
        states.CHANGED,
        states.LOST,
        states.REMOVABLE,
        states.REFUSED,
        states.INCOMPLETE,
        states.WAITING,
        states.SENDING,
        states.PUBLISHED,
    ),
    *(states.KNOWN, states.READ, states.READING, states.DELETED),
)


@views.get("/records")
def index() -> str:
    counts = store().tasks.records.counts()
    present = [state for state in _STATES if counts.get(state)]
    state = typed("state") if typed("state") in _STATES else None if typed("q") else next(iter(present), states.READ)
    found = list_records(store().tasks, None, [state] if state else [], typed("q"), PER_SCREEN + 1, number("from"))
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
    if record.id != record_id:
        return redirect(url_for(".show", record_id=record.id))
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
    keys = Counter(name.partition(".")[2] for name in view.editable)
    labels = {name: key if keys[key := name.partition(".")[2]] == 1 else name for name in view.editable}
    return crawl_screen(
        "edit.html",
        "records",
        heading=record_thing(record).title,
        back=url_for(".show", record_id=record_id),
        version=view.version,
        fields=[(name, labels[name], view.values[name] or "", digest(view.values[name] or "")) for name in labels],
    )


@views.post("/records/<int:record_id>/edit")
@or_again(edit)
def save(record_id: int) -> ResponseReturnValue:
    record = _record(record_id)
    view = view_of(store().tasks, record)
    g.changes = changed_fields(view.editable)
    is_changed = _change(record, "edit", view.changes | g.changes, view.is_deleted)
    flash(*([_("Saved.")] if is_changed else [_("Nothing was changed."), "note"]))
    return redirect(url_for(".show", record_id=record_id))


@views.post("/records/<int:record_id>/delete")
def delete(record_id: int) -> ResponseReturnValue:
    record, restores = _record(record_id), "restore" in request.form
    _change(record, "restore" if restores else "delete", view_of(store().tasks, record).changes, not restores)
    return redirect(url_for(".show", record_id=record_id))


@views.post("/records/<int:record_id>/undo")
def undo(record_id: int) -> ResponseReturnValue:
    record = _record(record_id)
    with store().db.transaction():
        earlier = _history(record).take_back()
        _put(record, earlier["changes"], earlier["deleted"])
    flash(_("Undone."))
    return redirect(url_for(".show", record_id=record_id))


def _change(record: Record, action: str, changes: dict[str, str], deleted: bool) -> bool:
    with store().db.transaction():
        view = view_of(store().tasks, record)
        if is_changed := (changes, deleted) != (view.changes, view.is_deleted):
            _put(record, changes, deleted)
            _history(record).add(action, {"changes": view.changes, "deleted": view.is_deleted})
    return is_changed


def _put(record: Record, changes: dict[str, str], deleted: bool) -> None:
    edit_record(store().tasks, task_of(record.task), record.id, changes, number("version"), deleted)


def _record(record_id: int) -> Record:
    """The address of an earlier reading leads to the latest, unless that reading is still to be published."""
    records = store().tasks.records
    record = records.get(record_id) or abort(404)
    return record if record.state in states.OUTBOX else records.latest(record.identity) or record


def _history(record: Record) -> History:
    return store().history(Subject(RECORD, record.slot))
