"""The passages of kept pages, and their vectors. No commit makes these; it only drops those that it outdates."""

import json
import secrets
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from topicspider.analysis.formats.compression import compress, decompress
from topicspider.analysis.passages import Passage
from topicspider.store.db.database import Database, Row
from topicspider.store.index.ids import id_array
from topicspider.store.state import State

_BATCH = 2000
# The sum over an article's pages, which rises with a new reply to any of them.
_VERSION = (
    "(WITH RECURSIVE chain (part_id) AS (SELECT CAST({0} AS BIGINT)"
    " UNION SELECT CAST(next_id AS BIGINT) FROM parts JOIN chain ON parts.url_id = part_id)"
    " SELECT CAST(sum(c.version) AS INTEGER) FROM chain CROSS JOIN contents c WHERE c.url_id = part_id)"
)
_SOURCE = f"url, title, text, {_VERSION.format('records.id')} AS version"
_OUTDATED = f"SELECT url_id FROM passages p WHERE p.version <> {_VERSION.format('p.url_id')}"


class VectorSpace(NamedTuple):
    model: str
    token: str  # tells these vectors from those of any other crawl or model
    serial: int = 0  # the latest one given out


class Waiting(NamedTuple):
    url_id: int
    revision: int


class PassageIndex:
    def __init__(self, db: Database) -> None:
        self._db, self._state = db, State(db)

    def space(self) -> VectorSpace | None:
        stored = self._state.get("vectors")
        return VectorSpace(*stored) if stored else None

    def adopt(self, model: str) -> None:
        """Drops the vectors of any other model."""
        with self._db.transaction():
            if not (space := self.space()) or space.model != model:
                self._db.execute("UPDATE passages SET serial = NULL, vectors = NULL WHERE serial IS NOT NULL")
                self._state.put("vectors", VectorSpace(model, secrets.token_hex(8)))

    def waiting(self, after: int, limit: int, needs_vectors: bool = True) -> list[Waiting]:
        """The pages that lack their passages or vectors, from the revision after `after` on."""
        rows = self._db.rows(
            f"SELECT url_id, revision {_waiting(needs_vectors)} AND revision > ? ORDER BY revision LIMIT ?",
            [after, limit],
        )
        return [Waiting(*row) for row in rows]

    def waiting_count(self, needs_vectors: bool = True) -> int:
        return self._db.value(f"SELECT count(*) {_waiting(needs_vectors)}")

    def source(self, page: Waiting, needs_vectors: bool) -> dict[str, Any] | None:
        """The url, title, text and version; None if the page has changed, or another worker has done it."""
        rows = self._db.dicts(
            f"SELECT {_SOURCE} FROM records WHERE id = ? AND verdict = 'kept'"
            f" AND EXISTS (SELECT 1 {_waiting(needs_vectors)} AND revision = ?)",
            list(page),
        )
        return rows[0] if rows else None

    def save(
        self,
        page: Waiting,
        passages: list[Passage],
        model: str | None = None,
        vectors: bytes = b"",
        version: int | None = None,
    ) -> None:
        """Does nothing if the page or the crawl's model has changed meanwhile."""
        row = {"url_id": page.url_id, "passages": _packed(passages), "version": version}
        with self._db.transaction():
            if not self._db.value(f"SELECT 1 {_waiting(model is not None)} AND revision = ?", [page.revision]):
                return
            if (space := self.space()) and space.model == model:
                self._state.put("vectors", space._replace(serial=space.serial + 1))
                row |= {"serial": space.serial + 1, "vectors": vectors}
            self._db.upsert("passages", "url_id", row)

    def is_outdated(self, url_id: int) -> bool:
        """Whether its HTML has changed around the same text, so that links and fragments may have."""
        return bool(self._db.value(f"{_OUTDATED} AND url_id = ?", [url_id]))

    def outdated(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each such page's id, and what `source` gives."""
        for url_id in self._db.column(_OUTDATED):
            for source in self._db.dicts(f"SELECT {_SOURCE} FROM records WHERE id = ?", [url_id]):
                yield url_id, source

    def renew(self, url_id: int, passages: list[Passage], version: int) -> None:
        """Keeps the vectors."""
        self._db.execute(
            "UPDATE passages SET passages = ?, version = ? WHERE url_id = ? AND version <> ?",
            [_packed(passages), version, url_id, version],
        )

    def drop(self, url_id: int) -> None:
        self._db.execute("DELETE FROM passages WHERE url_id = ?", [url_id])

    def of_page(self, url_id: int) -> tuple[list[Passage], bytes | None] | None:
        row = self._db.row("SELECT passages, vectors FROM passages WHERE url_id = ?", [url_id])
        return ([Passage(**one) for one in json.loads(decompress(row[0]))], row[1]) if row else None

    def vectors(self, after: int, until: int) -> Iterator[list[Row]]:
        """Batches of (serial, page's id, vectors) for a span of serials."""
        batch = "SELECT serial, url_id, vectors FROM passages WHERE serial > ? AND serial <= ? ORDER BY serial LIMIT ?"
        while rows := self._db.rows(batch, [after, until, _BATCH]):
            yield rows
            after = rows[-1][0]

    def serial_count(self, until: int) -> int:
        return self._db.value("SELECT count(*) FROM passages WHERE serial <= ?", [until])

    def serials(self, until: int) -> np.ndarray:
        return id_array(self._db, "SELECT serial FROM passages WHERE serial <= ?", [until])


def _packed(passages: list[Passage]) -> bytes:
    return compress(json.dumps([vars(one) for one in passages], ensure_ascii=False).encode(errors="replace"))


def _waiting(needs_vectors: bool) -> str:
    done = f"SELECT 1 FROM passages p WHERE p.url_id = f.url_id{' AND serial IS NOT NULL' * needs_vectors}"
    return f"FROM search_facts f WHERE digest IS NOT NULL AND NOT EXISTS ({done})"
