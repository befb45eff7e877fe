"""Lists, searches, corrects and exports a crawl's task records."""

import csv
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from topicspider.analysis.text.words import fold
from topicspider.errors import UserError
from topicspider.results.exports.records import cell
from topicspider.store.review.history import EditConflict
from topicspider.store.tasks import TaskStore
from topicspider.store.tasks.records import OUTDATED, SETTLED, STATES, Record, RecordEdit
from topicspider.tasks.publishing.assembly import Assembler, Gathered
from topicspider.tasks.publishing.settling import Settler
from topicspider.tasks.run.filters import Values
from topicspider.tasks.spec.model import KEPT, Task
from topicspider.wording.messages import Message

_MOST_WORDS = 20
_COLUMNS = ("id", "task", "filter", "url", "state", "missing", "error")


@dataclass(frozen=True)
class Subtask:
    key: str
    kind: str  # images, attachments, media, following or related
    url: str
    state: str  # pending, done or failed
    problem: str | None
    result: Values  # a file's path; a following page's value; a related page's title and text


@dataclass(frozen=True)
class RecordView:
    id: int
    task: str
    filter: str
    url: str
    state: str
    values: Values  # by FILTER.KEY, its ancestors' included, with edits applied
    missing: list[str]
    error: str | None  # what the database answered, or why the page gave no values
    subtasks: list[Subtask]
    parent_id: int | None
    child_ids: list[int]
    editable: list[str]  # the names in `values` that were read from the site
    changes: dict[str, str]  # people's edits, by FILTER.KEY
    version: int  # of those edits
    is_deleted: bool
    published_at: float | None


def list_records(
    store: TaskStore,
    task_id: str | None = None,
    states: Sequence[str] = (),
    query: str = "",
    limit: int = 50,
    offset: int = 0,
) -> list[RecordView]:
    """The newest records in one of `states` whose values hold every word of `query`."""
    words = fold(query).split()[:_MOST_WORDS]
    return [view_of(store, record) for record in store.records.newest(task_id, states, words, limit, offset)]


def get_record(store: TaskStore, record_id: int) -> RecordView:
    return view_of(store, _record(store, record_id))


def view_of(store: TaskStore, record: Record) -> RecordView:
    gather = Assembler(Task(record.task), store).gather
    parts = _parts(store, record)
    inputs = [one for part in parts for one in store.inputs.cascade_of(part.id)]
    edits = [(part, store.edits.get(part.slot)) for part in parts]
    return RecordView(
        id=record.id,
        task=record.task,
        filter=record.filter,
        url=record.url,
        state=record.state,
        values=Gathered.union(map(gather, parts)).values,
        missing=record.missing,
        error=record.error or record.problem,
        subtasks=[Subtask(one.key, one.kind, one.address, one.state, one.problem, one.result) for one in inputs],
        parent_id=record.parent_id or None,
        child_ids=store.records.child_ids(record.id),
        editable=[f"{part.filter}.{key}" for part in parts for key in part.found if not _is_page(part)],
        changes={f"{part.filter}.{key}": value for part, edit in edits for key, value in edit.changes.items()},
        version=sum(edit.version for _, edit in edits),
        is_deleted=any(edit.deleted for _, edit in edits),
        published_at=record.published_at,
    )


def edit_record(
    store: TaskStore, task: Task, record_id: int, changes: Mapping[str, str], version: int, deleted: bool = False
) -> RecordView:
    """Replaces all of the record's overrides; passing the earlier `changes` undoes it.

    A name is FILTER.KEY, or a key of the record's own filter. `version` is the one that the person saw: EditConflict
    is raised if there is a later one.
    """
    Settler(task, store).catch_up()
    with store.db.transaction():
        record = _record(store, record_id)
        if record.filter == KEPT and not task.filter(KEPT):
            raise UserError(Message("a kept page is edited as a page"))
        parts = {part.filter: part for part in _parts(store, record)}
        by_filter: dict[str, dict[str, str]] = {name: {} for name in parts}
        for name, value in changes.items():
            owner, _, key = name.lower().partition(".")
            owner, key = (owner, key) if key and owner in parts else (record.filter, name.lower())
            if key not in parts[owner].found | parts[owner].localised | store.edits.get(parts[owner].slot).changes:
                raise UserError(Message("filter {filter} has no key {key}", filter=owner, key=key))
            by_filter[owner][key] = value
        if view_of(store, record).version != version:
            raise EditConflict(Message("someone else has edited this record since you opened it"))
        for part in parts.values():
            earlier = store.edits.get(part.slot)
            is_deleted = deleted if part.id == record.id else deleted and earlier.deleted
            if part.id == record.id or (is_deleted, by_filter[part.filter]) != (earlier.deleted, earlier.changes):
                store.edits.put(part.slot, RecordEdit(earlier.version + 1, is_deleted, by_filter[part.filter]))
                _judge_again(store, task, part)
    return get_record(store, record_id)


def _parts(store: TaskStore, record: Record) -> list[Record]:
    """What people see as one record: the rows that led to it and, if it joins siblings, the pages that it leads to."""
    children = filter(None, map(store.records.get, store.records.child_ids(record.id)))
    latest = [one for one in children if not one.is_replaced and one.state != OUTDATED]
    filters = Counter(one.filter for one in latest)
    return [*store.records.lineage(record), *(one for one in latest if filters[one.filter] == 1)]


def _is_page(record: Record) -> bool:
    return record.filter == KEPT and record.found == {"url": record.url}


def _judge_again(store: TaskStore, task: Task, edited: Record) -> None:
    settler = Settler(task, store)
    below = store.records.ids_in_slot(edited.slot)
    for record_id in below:
        below += store.records.child_ids(record_id)
    above = [ancestor.id for ancestor in store.records.lineage(edited)[:-1]]
    for record_id in above + below:
        record = _record(store, record_id)
        if record.stage == SETTLED and (record.state != OUTDATED or record.id == edited.id):
            settler.judge(record)


def _record(store: TaskStore, record_id: int) -> Record:
    record = store.records.get(record_id)
    if record is None:
        raise UserError(Message("there is no record {record_id}", record_id=record_id))
    return record


def record_rows(store: TaskStore, task_id: str | None = None, state: str | None = None) -> Iterator[dict[str, Any]]:
    if state and state.lower() not in STATES:
        raise UserError(Message("unknown state {state!r}: choose from {names}", state=state, names=", ".join(STATES)))
    if task_id and task_id not in store.files():
        raise UserError(Message("no task {task_id} has run in this crawl", task_id=task_id))
    only_listed = (state or "").lower() != OUTDATED
    records = (
        record for record in store.records.each(task_id, only_listed) if not state or record.state == state.lower()
    )
    views = (asdict(view_of(store, record)) for record in records)
    return ({name: view[name] for name in (*_COLUMNS, "values", "subtasks")} for view in views)


def write_records(store: TaskStore, path: Path, task_id: str | None = None, state: str | None = None) -> int:
    """Returns how many it wrote."""
    is_table = path.suffix.lower() == ".csv"
    if not is_table and path.suffix.lower() != ".jsonl":
        raise UserError(Message("cannot tell the format of {name}: end the name in .jsonl or .csv", name=path.name))
    rows, count = record_rows(store, task_id, state), 0
    names = {name: None for row in record_rows(store, task_id, state) for name in row["values"]} if is_table else {}
    try:
        with path.open("w", encoding="utf-8-sig" if is_table else "utf-8", newline="") as file:
            table = csv.writer(file)
            if is_table:
                table.writerow([*_COLUMNS, *map(cell, names)])
            for row in rows:
                if is_table:
                    table.writerow(map(cell, [*map(row.get, _COLUMNS), *map(row["values"].get, names)]))
                else:
                    file.write(json.dumps(row, ensure_ascii=False) + "\n")
                count += 1
    except OSError as error:
        raise UserError(Message("cannot write {path}: {cause}", path=path, cause=error)) from None
    return count
