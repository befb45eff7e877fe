"""The index on SQLite: FTS5, with its own BM25."""

import math
from typing import Any

from topicspider.analysis.formats.compression import compress, decompress
from topicspider.analysis.text.query import Phrase, Query
from topicspider.analysis.text.terms import language_mark
from topicspider.store.db.database import Database, Row

TITLE_WEIGHT = 10


class SqliteIndex:
    """`filters` are conditions on search_facts, and `values` fill their placeholders."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, url_id: int, title: str, body: str) -> None:
        self._db.execute("INSERT INTO search (rowid, title, body) VALUES (?, ?, ?)", [url_id, title, body])
        self._db.execute("INSERT INTO search_terms VALUES (?, ?, ?)", [url_id, title, compress(body.encode(), 1)])

    def remove(self, url_id: int) -> None:
        """FTS5 must be given the very terms that it indexed, which a newer stemmer might not make again."""
        for title, body in self._db.rows("SELECT title, compressed_body FROM search_terms WHERE url_id = ?", [url_id]):
            delete = "INSERT INTO search (search, rowid, title, body) VALUES ('delete', ?, ?, ?)"
            self._db.execute(delete, [url_id, title, decompress(body).decode()])
            self._db.execute("DELETE FROM search_terms WHERE url_id = ?", [url_id])

    def clear(self) -> None:
        self._db.execute("INSERT INTO search (search) VALUES ('delete-all')")
        self._db.execute("DELETE FROM search_terms")

    def matching(self, query: Query, filters: list[str], values: list[Any]) -> tuple[str, list[Any]]:
        """A SELECT of the ids of all matches, and its values."""
        if query.wanted:
            return f"SELECT search.rowid {_source(filters)}", [_expression(query), *values]
        if query.unwanted:
            filters = [*filters, "url_id NOT IN (SELECT rowid FROM search WHERE search MATCH ?)"]
            values = [*values, _any_of(query.unwanted)]
        return f"SELECT url_id FROM search_facts WHERE {' AND '.join(['digest IS NOT NULL', *filters])}", values

    def best(self, query: Query, filters: list[str], values: list[Any], ids: list[int], limit: int) -> list[int]:
        return self._db.column(
            f"SELECT search.rowid {_source(filters)} ORDER BY bm25(search, {TITLE_WEIGHT}, 1), 1 LIMIT ?",
            [_expression(query), *values, limit],
        )

    def scores(self, rarities: dict[Phrase, float], ids: list[int]) -> list[Row]:
        # Without the +, FTS5 would run the whole query again for each id.
        return self._db.rows(
            f"SELECT rowid, -bm25(search, {TITLE_WEIGHT}, 1) FROM search WHERE search MATCH ? AND +rowid IN ?",
            [_any_of(list(rarities)), ids],
        )

    def rarity(self, pages: int, holders: int) -> float:
        return max(math.log((max(pages - holders, 0) + 0.5) / (holders + 0.5)), 1e-6)  # as in FTS5


def _source(filters: list[str]) -> str:
    facts = "CROSS JOIN search_facts ON url_id = search.rowid" if filters else ""
    return f"FROM search {facts} WHERE {' AND '.join(['search MATCH ?', *filters])}"


def _expression(query: Query) -> str:
    wanted = " AND ".join(map(_any_of, query.wanted))
    return f"({wanted}) NOT {_any_of(query.unwanted)}" if query.unwanted else wanted


def _any_of(phrases: list[Phrase]) -> str:
    return f"({' OR '.join(map(_quoted, phrases))})"


def _quoted(phrase: Phrase) -> str:
    """Terms hold no quotation marks, so nothing typed can become FTS5's syntax."""
    quoted = f'"{" ".join(phrase.terms)}"{"*" * phrase.is_prefix}'
    marks = " OR ".join(f'"{language_mark(language)}"' for language in phrase.not_in)
    return f"({quoted} NOT ({marks}))" if marks else quoted
