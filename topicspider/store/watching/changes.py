"""The log of new, changed and gone pages. Every write needs an exclusive transaction around it."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from topicspider.analysis.changes.edits import Edit, combined
from topicspider.store.db.database import Database

NEW, CHANGED, GONE = KINDS = ("new", "changed", "gone")

_BATCH = 500
_INSERT = "INSERT INTO changes SELECT (SELECT coalesce(max(id), 0) + 1 FROM changes), ?, ?, ?, ?"
_OF_PAGE = "SELECT 1 FROM changes WHERE url_id = ? AND kind IS NOT NULL"
# A change that took a page off the topic is still news. Nothing is, of a page that a person has thrown out.
_SHOWN = (
    "FROM changes c JOIN pages p USING (url_id) LEFT JOIN edits e USING (url_id) WHERE kind IS NOT NULL"
    " AND (p.verdict = 'kept' OR (kind = 'changed' AND p.verdict IN ('irrelevant', 'duplicate')))"
    " AND coalesce(e.deleted, 0) = 0 AND coalesce(e.label, 'kept') = 'kept'"
)


@dataclass(frozen=True, slots=True)
class Change:
    id: int
    url_id: int
    kind: str
    noticed_at: float
    edits: list[Edit]  # of a changed page
    is_back: bool = False  # as it was, after it had gone


class Changes:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, url_id: int, kind: str, edits: list[Edit] | None = None) -> None:
        self._db.execute(_INSERT, [url_id, kind, self._db.now(), None if edits is None else json.dumps(edits)])

    def note_kept(self, url_id: int) -> None:
        """A page is new only once, however often it is dropped and kept again."""
        self._db.execute(f"{_INSERT} WHERE NOT EXISTS ({_OF_PAGE})", [url_id, NEW, self._db.now(), None, url_id])

    def note_dropped(self, url_id: int) -> None:
        """A page that the run which found it drops again has never been news, and may be so later."""
        self._db.execute(
            "UPDATE changes SET kind = NULL WHERE url_id = ? AND kind = 'new' AND noticed_at >="
            " (SELECT started_at FROM runs WHERE id = (SELECT max(id) FROM runs) AND ended_at IS NULL)",
            [url_id],
        )

    def note_move(self, old_id: int, new_id: int, run_began: float) -> None:
        """A page at another address is not new, unless an earlier run has reported it gone."""
        self._db.execute(
            "UPDATE changes SET url_id = ? WHERE url_id = ? AND kind <> 'gone'"
            f" AND NOT EXISTS ({_OF_PAGE} AND kind = 'gone' AND noticed_at < ?)",
            [new_id, old_id, old_id, run_began],
        )

    def take_back(self, url_id: int, after: int) -> None:
        self._db.execute("UPDATE changes SET kind = NULL WHERE url_id = ? AND id > ?", [url_id, after])

    def knows(self, url_id: int) -> bool:
        return bool(self._db.value(f"{_OF_PAGE} LIMIT 1", [url_id]))

    def latest_id(self) -> int:
        return self._db.value("SELECT max(id) FROM changes") or 0

    def latest_run(self) -> tuple[float, float]:
        """When it began and ended. Workers that crawled side by side count as one run."""
        runs = self._db.rows("SELECT started_at, seen_at, ended_at FROM runs WHERE kind = 'crawl' ORDER BY id DESC")
        began, ended = math.inf, 0.0
        for started_at, seen_at, ended_at in runs:
            if not ended or (ended_at or seen_at) > began:
                began, ended = min(began, started_at), max(ended, ended_at or math.inf)
        return began, ended

    def span(self, since: float, until: float = math.inf) -> tuple[int, int]:
        """The ids to give to `between` for a stretch of time."""
        select = "SELECT min(id), max(id) FROM changes WHERE noticed_at >= ? AND noticed_at <= ?"
        [(first, last)] = self._db.rows(select, [since, until])
        return (first - 1, last) if first else (0, 0)

    def between(self, after: int, until: int, newest_first: bool = False) -> Iterator[list[Change]]:
        """In batches."""
        select = (
            f"SELECT c.id, url_id, kind, noticed_at, c.edits {_SHOWN} AND c.id > ? AND c.id <= ?"
            f" ORDER BY c.id {'DESC' if newest_first else 'ASC'} LIMIT {_BATCH}"
        )
        while batch := [_change(*row) for row in self._db.rows(select, [after, until])]:
            yield batch
            after, until = (after, batch[-1].id - 1) if newest_first else (batch[-1].id, until)

    def by_page(self, after: int, until: int) -> list[Change]:
        return net_changes(change for batch in self.between(after, until) for change in batch)

    def of_page(self, url_id: int) -> list[Change]:
        """The newest first."""
        select = "SELECT id, url_id, kind, noticed_at, edits FROM changes WHERE url_id = ? AND kind IS NOT NULL"
        return [_change(*row) for row in self._db.rows(f"{select} ORDER BY id DESC", [url_id])]

    def pages(self, changes: Iterable[Change]) -> dict[int, dict[str, Any]]:
        """By id. Unlike a record, each has its text even if it is no longer kept."""
        rows = self._db.dicts(
            "SELECT id, url, verdict, reason, same_as, title, coalesce(r.text, c.text, '') AS text, author, published,"
            " source, language, score FROM records r LEFT JOIN contents c ON c.url_id = id WHERE id IN ?",
            [[change.url_id for change in changes]],
        )
        return {row["id"]: row for row in rows}


def net_changes(changes: Iterable[Change]) -> list[Change]:
    """One for each page, with the id and the time of its last. `changes` come oldest first, and so do these."""
    net: dict[int, Change] = {}
    new: set[int] = set()
    edits: dict[int, list[Edit]] = {}
    for change in changes:
        page = change.url_id
        if change.kind == NEW:
            new.add(page)
        elif change.kind == CHANGED:
            edits[page] = combined(edits.get(page, []), change.edits)
            change = replace(change, edits=edits[page], is_back=change.is_back and not edits[page])
            change = replace(change, kind=NEW, edits=[], is_back=False) if page in new else change
        earlier = net.pop(page, None)
        if change.kind != CHANGED or change.edits or not earlier:  # or it is as it was
            net[page] = change
    return list(net.values())


def _change(change_id: int, url_id: int, kind: str, noticed_at: float, edits: str | None) -> Change:
    return Change(
        change_id, url_id, kind, noticed_at, [Edit(*pair) for pair in json.loads(edits or "[]")], edits == "[]"
    )
