"""The full-text index over kept pages."""

import hashlib
import re
from typing import Any, NamedTuple

from topicspider.analysis.text.query import Query, language_code
from topicspider.analysis.text.terms import indexed
from topicspider.analysis.urls import host_of
from topicspider.store.db.database import Database, Row
from topicspider.store.index.postgresql import PostgresqlIndex
from topicspider.store.index.sqlite import SqliteIndex

_HIT_COLUMNS = "id, url, title, text, score, pagerank, author, published, source, language, changed_at"


class Change(NamedTuple):
    url_id: int
    revision: int
    first_revision: int


class WordIndex:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._terms = SqliteIndex(db) if db.dialect == "sqlite" else PostgresqlIndex(db)

    def reindex(self, url_id: int) -> None:
        """Brings one page's entry in step with its record. Needs an exclusive transaction around it."""
        row = self._db.row(
            "SELECT url, title, text, r.language, r.published, digest, first_revision,"
            " (SELECT coalesce(max(revision), 0) + 1 FROM search_facts)"
            " FROM records r LEFT JOIN search_facts ON url_id = id WHERE id = ? AND verdict = 'kept'",
            [url_id],
        )
        if row is None:
            if self._db.execute("UPDATE search_facts SET digest = NULL WHERE url_id = ?", [url_id]).rowcount:
                self._terms.remove(url_id)
            return
        url, title, text, language, published, old_digest, first_revision, revision = row
        language, published = language and language_code(language), published and f"{published[:10]}-01-01"[:10]
        digest = int.from_bytes(hashlib.sha1(f"{title}\n{text}".encode()).digest()[:7])
        if digest == old_digest:
            self._db.execute(
                "UPDATE search_facts SET language = ?, published = ? WHERE url_id = ?", [language, published, url_id]
            )
            return
        if old_digest is not None:
            self._terms.remove(url_id)
        body = indexed(text or "")
        self._terms.add(url_id, indexed(title or ""), body)
        facts = {"url_id": url_id, "revision": revision, "first_revision": first_revision or revision, "digest": digest}
        facts |= {
            "host": f".{host_of(url)}",
            "language": language,
            "published": published,
            "length": body.count(" ") + 1,
        }
        self._db.upsert("search_facts", "url_id", facts)

    def rebuild(self) -> None:
        """Fills the table `search` of a crawl whose other tables were copied from another kind of database."""
        self._db.execute("DELETE FROM search")
        for url_id in self._db.column("SELECT url_id FROM search_facts WHERE digest IS NOT NULL"):
            [(title, text)] = self._db.rows("SELECT title, text FROM records WHERE id = ?", [url_id])
            self._terms.add(url_id, indexed(title or ""), indexed(text or ""))

    def latest_revision(self) -> int:
        return self._db.value("SELECT max(revision) FROM search_facts") or 0

    def count(self, query: Query) -> int:
        matching, values = self._terms.matching(query, *_filters(query))
        return self._db.value(f"SELECT count(*) FROM ({matching}) matches", values)

    def best_by_text(self, query: Query, limit: int) -> list[Row]:
        """The ids and BM25 scores of the best matches, best first."""
        if query.wanted:
            return self._terms.best(query, *_filters(query), limit)
        matching, values = self._terms.matching(query, *_filters(query))
        return self._db.rows(
            f"SELECT url_id, 1.0 FROM pages WHERE url_id IN ({matching})"
            " ORDER BY coalesce(score, 0) DESC, url_id LIMIT ?",
            [*values, limit],
        )

    def changes(self, query: Query, after: int, until: int, limit: int, newest_first: bool = False) -> list[Change]:
        """The matches whose latest change lies between two revisions."""
        conditions, values = _filters(query)
        conditions += ["revision > ?", "revision <= ?"]
        matching, values = self._terms.matching(query, conditions, [*values, after, until])
        rows = self._db.rows(
            f"SELECT url_id, revision, first_revision FROM search_facts WHERE url_id IN ({matching})"
            f" ORDER BY revision {'DESC' if newest_first else 'ASC'} LIMIT ?",
            [*values, limit],
        )
        return [Change(*row) for row in rows]

    def standings(self, ids: list[int]) -> list[Row]:
        """Each page's id, title, relevance and PageRank."""
        return self._db.rows("SELECT id, title, score, pagerank FROM records WHERE id IN ?", [ids])

    def records(self, ids: list[int]) -> list[dict[str, Any]]:
        """In the order of `ids`, without pages that have just been dropped."""
        rows = self._db.dicts(f"SELECT {_HIT_COLUMNS} FROM records WHERE id IN ? AND verdict = 'kept'", [ids])
        by_id = {row["id"]: row for row in rows}
        return [by_id[url_id] for url_id in ids if url_id in by_id]

    def languages(self) -> list[str]:
        """Those that a search can be limited to, commonest first."""
        return self._db.column(
            "SELECT language FROM search_facts WHERE digest IS NOT NULL AND language IS NOT NULL"
            " GROUP BY language ORDER BY count(*) DESC"
        )


def _filters(query: Query) -> tuple[list[str], list[Any]]:
    """Conditions on search_facts, and their values."""
    wanted = {
        "host LIKE ? ESCAPE '!'": query.site and "%." + re.sub("([%_!])", r"!\1", query.site),
        "language = ?": query.language,
        "published >= ?": query.since,
        "published <= ?": query.until,
    }
    return [condition for condition, value in wanted.items() if value], [value for value in wanted.values() if value]
