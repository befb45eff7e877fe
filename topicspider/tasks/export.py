"""Writes a crawl's task records as JSON lines or as a table."""

import csv
import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from topicspider.errors import UserError
from topicspider.results.exports.records import cell
from topicspider.store.tasks import TaskStore
from topicspider.store.tasks.records import STATES
from topicspider.tasks.review import view_of

_COLUMNS = ("id", "task", "filter", "url", "state", "missing", "error")


def record_rows(store: TaskStore, task_id: str | None = None, state: str | None = None) -> Iterator[dict[str, Any]]:
    if state and state.lower() not in STATES:
        raise UserError(f"unknown state {state!r}: choose from {', '.join(STATES)}")
    if task_id and task_id not in store.files():
        raise UserError(f"no task {task_id} has run in this crawl")
    records = (record for record in store.records.each(task_id) if not state or record.state == state.lower())
    views = (asdict(view_of(store, record)) for record in records)
    return ({name: view[name] for name in (*_COLUMNS, "values", "subtasks")} for view in views)


def write_records(store: TaskStore, path: Path, task_id: str | None = None, state: str | None = None) -> int:
    """Returns how many it wrote."""
    is_table = path.suffix.lower() == ".csv"
    if not is_table and path.suffix.lower() != ".jsonl":
        raise UserError(f"cannot tell the format of {path.name}: end the name in .jsonl or .csv")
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
        raise UserError(f"cannot write {path}: {error.strerror}") from None
    return count
