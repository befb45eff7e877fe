"""Remembers walls, and takes back what was stored before a wall was known to be one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from topicspider.analysis.text.fingerprint import fingerprint
from topicspider.items import FAILED, KEPT, MERGED
from topicspider.store.frontier.urls import URLS_OF_HOST
from topicspider.store.pages.records import NEXT_RUN
from topicspider.store.watching.changes import GONE
from topicspider.wording.reasons import Reason

if TYPE_CHECKING:
    from topicspider.store import Store

_TABLES = ("pages", "contents", "parts")


class KnownWall(NamedTuple):
    witness: str
    since: float


class PageCopy(NamedTuple):
    """What the store holds for a page."""

    rows: dict[str, dict[str, Any]]  # by table
    targets: list[int]
    last_change: int  # the id of the crawl's latest change

    @property
    def title(self) -> str | None:
        return self.rows["pages"]["title"]

    @property
    def digest(self) -> str:
        return (self.rows["pages"]["digest"] or "").partition("/")[0]


class Walls:
    def __init__(self, store: Store) -> None:
        self._store, self._db, self._pages = store, store.db, store.pages

    def known(self) -> dict[tuple[str, str], KnownWall]:
        rows = self._db.rows("SELECT origin, answer, witness, since FROM walls")
        return {(origin, answer): KnownWall(*rest) for origin, answer, *rest in rows}

    def remember(self, origin: str, answer: str, witness: str) -> None:
        insert = "INSERT INTO walls VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
        self._db.execute(insert, [origin, answer, witness, self._db.now()])

    def forget(self, origin: str, answer: str) -> None:
        self._db.execute("DELETE FROM walls WHERE origin = ? AND answer = ?", [origin, answer])

    def witness(self, host_id: int, suspects: list[int], wants_seed: bool) -> str | None:
        """A page of the host that was last seen with a text of its own."""
        return self._db.value(
            "SELECT url FROM pages JOIN urls ON id = url_id WHERE verdict IN ('kept', 'irrelevant')"
            f" AND url_id IN ({URLS_OF_HOST}) AND coalesce(change, '') <> 'gone' AND id NOT IN ?"
            f" ORDER BY seed {'DESC' if wants_seed else 'ASC'}, fetched_at DESC LIMIT 1",
            [host_id, host_id, suspects],
        )

    def copy(self, url_id: int) -> PageCopy:
        def rest() -> tuple[list[int], int]:
            return self._store.links.targets(url_id), self._store.changes.latest_id()

        found = self._db.dicts_of_each((f"SELECT * FROM {table} WHERE url_id = ?" for table in _TABLES), [url_id])
        with self._db.read_ahead(rest):
            return PageCopy({table: rows[0] for table, rows in zip(_TABLES, found, strict=True) if rows}, *rest())

    def take_back(self, url_id: int, before: PageCopy | None, verdict: str, reason: Reason, is_owed: bool) -> None:
        """Undoes a fetch's verdict and text. Its reply stays. `before` is None if the URL had never given a page."""
        retry, status = (
            NEXT_RUN if is_owed else None,
            self._db.value("SELECT status FROM pages WHERE url_id = ?", [url_id]),
        )
        self._store.frontier.forget_moves([url_id])
        for table in ("contents", "parts"):
            self._db.execute(f"DELETE FROM {table} WHERE url_id = ?", [url_id])
        if before:
            self._restore(url_id, before)
            self._store.changes.take_back(self._store.articles.chain(url_id)[0], before.last_change)
        if before and is_owed:
            self._pages.amend(url_id, retry=retry)
        elif before and before.rows["pages"]["verdict"] in (KEPT, MERGED):
            self._pages.amend(url_id, change="gone", reason=reason, etag=None, last_modified=None)
            if before.rows["pages"]["change"] != GONE:
                self._store.changes.add(url_id, GONE)
        else:
            self._pages.save(url_id, FAILED if is_owed else verdict, reason, retry=retry, status=status)
        if before or is_owed:
            self._store.links.replace(url_id, before.targets if before else [])
        self._pages.refresh(url_id)

    def put_last(self, url_ids: list[int]) -> None:
        """If only a part of the host is closed, the next run gets to the rest first."""
        self._db.execute("UPDATE urls SET priority = 0 WHERE id IN ? AND seed = 0", [url_ids])

    def owed_count(self) -> int:
        """The URLs that the crawl wanted and did not get, and that the next run asks for."""
        return self._db.value(
            "SELECT (SELECT count(*) FROM pages JOIN urls ON id = url_id WHERE retry = ? AND state <> 0)"
            " + (SELECT count(*) FROM urls WHERE state = 0"
            " AND host_id IN (SELECT id FROM hosts WHERE parked IS NOT NULL))",
            [NEXT_RUN],
        )

    def _restore(self, url_id: int, before: PageCopy) -> None:
        rows = dict(before.rows)
        if rows["pages"]["verdict"] == KEPT:  # another page may have taken its digest meanwhile
            digest = self._store.duplicates.register(url_id, before.title, fingerprint(rows["contents"]["text"]))
            rows["pages"] = rows["pages"] | {"digest": digest}
        for table, row in rows.items():
            self._db.upsert(table, "url_id", row)
        if "parts" in rows:
            self._store.articles.join(url_id)
