"""People's corrections to task records."""

import json
from dataclasses import dataclass, field

from topicspider.store.db.database import Database


@dataclass(frozen=True)
class Edit:
    version: int = 0
    deleted: bool = False
    changes: dict[str, str] = field(default_factory=dict)


class TaskEdits:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, slot: str) -> Edit:
        row = self._db.row("SELECT version, deleted, changes FROM task_edits WHERE slot = ?", [slot])
        return Edit(row[0], bool(row[1]), json.loads(row[2])) if row else Edit()

    def put(self, slot: str, edit: Edit) -> None:
        row = {"slot": slot, "version": edit.version, "deleted": int(edit.deleted), "changes": json.dumps(edit.changes)}
        self._db.upsert("task_edits", "slot", row)
