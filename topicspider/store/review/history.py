"""The edits made to each page or record, latest last, with what they replaced."""

import json
from typing import Any, NamedTuple

from topicspider.errors import UserError
from topicspider.store.db.database import Database
from topicspider.wording.messages import Message

PAGE = "page"
RECORD = "record"


class EditConflict(UserError):
    """Someone else has edited the page or the record in the meantime."""


class Subject(NamedTuple):
    """What stays the same when a thing is fetched again: a page's URL, or a record's slot."""

    kind: str
    key: str


class Entry(NamedTuple):
    action: str
    made_at: float


class History:
    def __init__(self, db: Database, subject: Subject) -> None:
        self._db, self._subject = db, subject

    def add(self, action: str, earlier: dict[str, Any]) -> None:
        with self._db.transaction():
            row = [self._db.next_id("edit_history"), *self._subject, action, self._db.now(), json.dumps(earlier)]
            self._db.execute("INSERT INTO edit_history VALUES (?, ?, ?, ?, ?, ?)", row)

    def take_back(self) -> dict[str, Any]:
        """Forgets the latest edit, and returns what it replaced."""
        latest = "SELECT id, earlier FROM edit_history WHERE kind = ? AND subject = ? ORDER BY id DESC LIMIT 1"
        row = self._db.row(latest, self._subject)
        if row is None:
            raise UserError(Message("there is nothing to undo"))
        self._db.execute("DELETE FROM edit_history WHERE id = ?", [row[0]])
        return json.loads(row[1])

    def entries(self, limit: int = 10) -> list[Entry]:
        """Newest first."""
        newest = "SELECT action, made_at FROM edit_history WHERE kind = ? AND subject = ? ORDER BY id DESC LIMIT ?"
        return [Entry(*row) for row in self._db.rows(newest, [*self._subject, limit])]
