"""The full-text index over kept pages."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from topicspider.analysis.text.query import Phrase, Query, language_code, parse
from topicspider.analysis.text.terms import indexed, language_mark
from topicspider.analysis.urls import host_of
from topicspider.store.db.database import Database, Row
from topicspider.store.index.ids import id_array
from topicspider.store.index.postgresql import PostgresqlIndex
from topicspider.store.index.sqlite import SqliteIndex
from topicspider.store.watching.changes import Changes

_HIT_COLUMNS = "id, url, title, text, score, pagerank, author, published, source, language, changed_at, change"
_NEXT_REVISION = "(SELECT coalesce(max(revision), 0) + 1 FROM search_facts)"
_SAVE_FACTS = (
    "INSERT INTO search_facts (url_id, digest, host, language, published, length, revision, first_revision)"
    f" VALUES (?, ?, ?, ?, ?, ?, {_NEXT_REVISION}, {_NEXT_REVISION})"
    " ON CONFLICT (url_id) DO UPDATE SET revision = excluded.revision, digest = excluded.digest, host = excluded.host,"
    " language = excluded.language, published = excluded.published, length = excluded.length"
)


class Entry(NamedTuple):
    """A kept page as its record shows it, and what the index has of it."""

    url: str
    title: str | None
    text: str | None
    language: str | None
    published: str | None
    old_language: str | None = None
    old_digest: int | None = None


class WordIndex:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._changes = Changes(db)
        self._terms = SqliteIndex(db) if db.dialect == "sqlite" else PostgresqlIndex(db)

    def reindex(self, entries: Mapping[int, Entry | None]) -> None:
        """Follows the pages' records, which are read if no entry is given. Needs an exclusive transaction around it."""
        rows = []
        if unknown := [url_id for url_id, entry in entries.items() if not entry]:
            self._db.end_optimism()
            rows = self._db.rows(
                "SELECT id, url, title, text, r.language, r.published, search_facts.language, digest"
                " FROM records r LEFT JOIN search_facts ON url_id = id WHERE id IN ? AND verdict = 'kept'",
                [unknown],
            )
        additions: dict[int, tuple[str, str]] = {}
        for url_id, entry in {**entries, **{row[0]: Entry(*row[1:]) for row in rows}}.items():
            if entry:
                if terms := self._enter(url_id, entry):
                    additions[url_id] = terms
            elif self._db.execute("UPDATE search_facts SET digest = NULL WHERE url_id = ?", [url_id]).rowcount:
                self._remove(url_id)
                self._changes.note_dropped(url_id)
        for url_id in sorted(additions):  # FTS5 writes one segment for rising ids that no other INSERT interrupts
            self._terms.add(url_id, *additions[url_id])

    def is_untouched(self, url_id: int) -> bool:
        """Whether a page has never been in the index, and never been edited."""
        select = "SELECT 1 FROM search_facts WHERE url_id = ? UNION ALL SELECT 1 FROM edits WHERE url_id = ?"
        return not self._db.rows(select, [url_id, url_id])

    def _enter(self, url_id: int, entry: Entry) -> tuple[str, str] | None:
        """Returns the terms that are yet to be added."""
        url, title, text, language, published, old_language, old_digest = entry
        language, published = language and language_code(language), published and f"{published[:10]}-01-01"[:10]
        digest = int.from_bytes(hashlib.sha1(f"{title}\n{text}".encode()).digest()[:7])
        if digest == old_digest:
            self._db.execute(
                "UPDATE search_facts SET language = ?, published = ? WHERE url_id = ?", [language, published, url_id]
            )
            if language_mark(language) == language_mark(old_language):
                return None
            self._terms.remove(url_id)
            return _terms_of(title, text, language)
        if old_digest is None:
            self._changes.note_kept(url_id)
        else:
            self._remove(url_id)
        terms = _terms_of(title, text, language)
        self._db.execute(_SAVE_FACTS, [url_id, digest, f".{host_of(url)}", language, published, terms[1].count(" ")])
        return terms

    def rebuild(self) -> None:
        """Fills the table `search` anew, after a migration or a copy from another kind of database."""
        self._terms.clear()
        for url_id in self._db.column("SELECT url_id FROM search_facts WHERE digest IS NOT NULL"):
            [page] = self._db.rows("SELECT title, text, language FROM records WHERE id = ?", [url_id])
            self._terms.add(url_id, *_terms_of(*page))

    def _remove(self, url_id: int) -> None:
        self._terms.remove(url_id)
        self._db.execute("DELETE FROM passages WHERE url_id = ?", [url_id])

    def parse(self, typed: str) -> Query:
        """The query, read in each language that the pages have."""
        languages = self._db.column(  # steps from one language to the next in the index, and reads no other row
            "WITH RECURSIVE seen (language) AS (SELECT min(language) FROM search_facts UNION ALL"
            " SELECT (SELECT min(language) FROM search_facts WHERE language > seen.language)"
            " FROM seen WHERE language IS NOT NULL) SELECT language FROM seen"
        )
        return parse(typed, languages)

    def latest_revision(self) -> int:
        return self._db.value("SELECT max(revision) FROM search_facts") or 0

    def count(self, query: Query) -> int:
        matching, values = self._terms.matching(query, *_filters(query))
        return self._db.value(f"SELECT count(*) FROM ({matching}) matches", values)

    def extent(self) -> tuple[int, int]:
        """The number of pages, and a number above all their ids."""
        [(count, last_id)] = self._db.rows("SELECT count(digest), coalesce(max(url_id), 0) FROM search_facts")
        return count, last_id + 1

    def ids(self, query: Query) -> np.ndarray:
        """Of all matches."""
        return id_array(self._db, *self._terms.matching(query, *_filters(query)))

    def bm25(self, rarities: dict[Phrase, float], ids: list[int]) -> dict[int, float]:
        """`rarities` has the `rarity` of each phrase to score."""
        return dict(self._terms.scores(rarities, ids)) if ids else {}

    def rarity(self, pages: int, holders: int) -> float:
        """What BM25 gives for a phrase that stands once in a page of usual length."""
        return self._terms.rarity(pages, holders)

    def best_by_text(self, query: Query, ids: list[int], limit: int) -> list[int]:
        """At least `limit` of the query's matches, which are `ids`; the likeliest to score well come first."""
        if query.wanted:
            return self._terms.best(query, *_filters(query), ids, limit)
        matching, values = self._terms.matching(query, *_filters(query))
        return self._db.column(
            f"SELECT url_id FROM pages WHERE url_id IN ({matching}) ORDER BY coalesce(score, 0) DESC, url_id LIMIT ?",
            [*values, limit],
        )

    def standings(self, ids: list[int]) -> list[Row]:
        """Each page's id, title, relevance, PageRank and language."""
        return self._db.rows("SELECT id, title, score, pagerank, language FROM records WHERE id IN ?", [ids])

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

    def sites(self, limit: int) -> list[str]:
        """The hosts with the most pages."""
        return self._db.column(
            "SELECT substr(host, 2) FROM search_facts WHERE digest IS NOT NULL"
            " GROUP BY host ORDER BY count(*) DESC, host LIMIT ?",
            [limit],
        )

    def language_counts(self) -> dict[str | None, int]:
        return dict(self._db.rows("SELECT language, count(*) FROM search_facts WHERE digest IS NOT NULL GROUP BY 1"))


def _terms_of(title: str | None, text: str | None, language: str | None) -> tuple[str, str]:
    """Those of the title, and those of the text after the mark of its language."""
    return indexed(title or "", language), f"{language_mark(language)} {indexed(text or '', language)}"


def _filters(query: Query) -> tuple[list[str], list[Any]]:
    """Conditions on search_facts, and their values."""
    days = {"published >= ?": query.since, "published <= ?": query.until}
    conditions, values = [condition for condition, day in days.items() if day], list(filter(None, days.values()))
    for name, facts, is_wanted in query.fact_rules():
        test = "host LIKE ? ESCAPE '!'" if name == "site" else "language = ?"
        conditions.append(f"({' OR '.join([test] * len(facts))}){'' if is_wanted else ' IS NOT TRUE'}")
        values += ["%." + re.sub("([%_!])", r"!\1", fact) if name == "site" else fact for fact in facts]
    return conditions, values
