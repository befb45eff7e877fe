"""What each destination was sent, and so what it should hold now."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from topicspider.store.db.database import Database

RowKey = dict[str, str | None]  # the columns that find one row, with their values


@dataclass(frozen=True)
class Sent:
    content: str = ""  # a digest of the values; empty while it is unknown whether they arrived
    row_keys: tuple[RowKey, ...] = ()  # of every row that the record may have there

    def in_doubt(self, row_keys: Iterable[RowKey]) -> "Sent":
        return Sent("", (*self.row_keys, *(key for key in row_keys if key not in self.row_keys)))


class SentRecords:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, destination: str, identity: str) -> Sent | None:
        query = "SELECT content, row_keys FROM task_sent WHERE destination = ? AND identity = ?"
        row = self._db.row(query, [destination, identity])
        return _sent(*row) if row else None

    def put(self, destination: str, identity: str, sent: Sent | None) -> None:
        with self._db.transaction():
            self._db.execute("DELETE FROM task_sent WHERE destination = ? AND identity = ?", [destination, identity])
            if sent:
                row = [destination, identity, sent.content, json.dumps(sent.row_keys)]
                self._db.execute("INSERT INTO task_sent VALUES (?, ?, ?, ?)", row)

    def all(self, destination: str) -> dict[str, Sent]:
        """By identity."""
        rows = self._db.rows("SELECT identity, content, row_keys FROM task_sent WHERE destination = ?", [destination])
        return {identity: _sent(content, row_keys) for identity, content, row_keys in rows}

    def rename(self, identities: Mapping[str, str]) -> None:
        """From old identities to new ones. Records that have become one have all their rows to answer for."""
        moved = []
        for old, new in identities.items():
            rows = self._db.rows("SELECT destination, content, row_keys FROM task_sent WHERE identity = ?", [old])
            moved += [(destination, new, _sent(content, row_keys)) for destination, content, row_keys in rows]
            self._db.execute("DELETE FROM task_sent WHERE identity = ?", [old])
        for destination, new, sent in moved:
            other = self.get(destination, new)
            self.put(destination, new, other.in_doubt(sent.row_keys) if other else sent)

    def known_hashes(self, hashes: list[str]) -> dict[str, int | None]:
        """Those whose statement has run, each with the latest generation in which a record had it."""
        return (
            dict(self._db.rows("SELECT hash, generation FROM task_hashes WHERE hash IN ?", [hashes])) if hashes else {}
        )

    def note_hashes(self, hashes: Iterable[str], generation: int) -> None:
        self._db.execute_many(
            "INSERT INTO task_hashes VALUES (?, ?) ON CONFLICT (hash) DO UPDATE SET generation = excluded.generation"
            " WHERE coalesce(task_hashes.generation, -1) < excluded.generation",
            [[one, generation] for one in hashes],
        )


def _sent(content: str, row_keys: str) -> Sent:
    return Sent(content, tuple(json.loads(row_keys)))
