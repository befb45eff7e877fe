"""The index on PostgreSQL: a tsvector under GIN. BM25 is spelled out, since ts_rank ignores how rare a word is."""

import math
from typing import Any

from topicspider.analysis.text.query import Phrase, Query
from topicspider.analysis.text.terms import language_mark
from topicspider.store.db.database import Database, Row
from topicspider.store.index.sqlite import TITLE_WEIGHT

_K1, _B = 1.2, 0.75  # as in FTS5
_VECTOR_BYTES = 900_000  # a tsvector holds 1 MB
_CANDIDATES = 1000  # scoring reads a page's text, so among more matches the likeliest are chosen first
# The subquery hides a common word from the planner, which would scan the table and unpack every page's terms.
_MATCH = "terms @@ (SELECT ?::tsquery)"


class PostgresqlIndex:
    """`filters` are conditions on search_facts, and `values` fill their placeholders."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, url_id: int, title: str, body: str) -> None:
        terms = " ".join(dict.fromkeys(f"{title} {body}".split())).encode()[:_VECTOR_BYTES].decode(errors="ignore")
        self._db.execute("INSERT INTO search VALUES (?, ?::tsvector, ?, ?)", [url_id, terms, f" {title} ", f" {body} "])

    def remove(self, url_id: int) -> None:
        self._db.execute("DELETE FROM search WHERE url_id = ?", [url_id])

    def clear(self) -> None:
        self._db.execute("DELETE FROM search")

    def matching(self, query: Query, filters: list[str], values: list[Any]) -> tuple[str, list[Any]]:
        """A SELECT of the ids of all matches, and its values."""
        conditions, values = ["true", *filters], list(values)
        for choice in query.wanted:
            conditions.append(_has_any(choice, values))
        if query.unwanted:
            conditions.append(f"url_id NOT IN (SELECT url_id FROM search WHERE {_has_any(query.unwanted, values)})")
        facts = "JOIN search_facts USING (url_id)" if filters else ""
        return f"SELECT url_id FROM search {facts} WHERE {' AND '.join(conditions)}", values

    def best(self, query: Query, filters: list[str], values: list[Any], ids: list[int], limit: int) -> list[int]:
        """It goes by `ids`, since matching a phrase again would read the text of every page with its words."""
        needles = [phrase.needle for phrase in query.phrases]
        in_title = " + ".join(["(strpos(title, ?) > 0)::int"] * len(needles))
        return self._db.column(
            "SELECT url_id FROM search WHERE url_id = ANY(string_to_array(?, ',')::bigint[])"  # sooner sent than a list
            f" ORDER BY {in_title} DESC, octet_length(body), url_id LIMIT ?",
            [",".join(map(str, ids)), *needles, max(limit, _CANDIDATES)],
        )

    def scores(self, rarities: dict[Phrase, float], ids: list[int]) -> list[Row]:
        counts = ", ".join(f"{TITLE_WEIGHT} * {_times('title')} + {_times('body')}" for _ in rarities)
        rows = self._db.rows(
            f"SELECT url_id, length, {counts} FROM (SELECT url_id, length, title, body || '' AS body"  # unpacked once
            " FROM search JOIN search_facts USING (url_id) WHERE url_id IN ? OFFSET 0) pages",
            [*(phrase.needle for phrase in rarities for _ in range(4)), ids],
        )
        sample = "SELECT length FROM search_facts ORDER BY url_id LIMIT 5000"
        usual = self._db.value(f"SELECT avg(length)::float FROM ({sample}) sample")
        scored: list[Row] = []
        for url_id, length, *times in rows:
            damping = _K1 * (1 - _B + _B * length / (usual or 1))
            shares = (count * (_K1 + 1) / (count + damping) for count in times)
            scored.append((url_id, sum(map(float.__mul__, rarities.values(), shares))))
        return scored

    def rarity(self, pages: int, holders: int) -> float:
        return math.log(1 + (max(pages - holders, 0) + 0.5) / (holders + 0.5))


def _has_any(phrases: list[Phrase], values: list[Any]) -> str:
    """The condition, whose values are appended to `values`."""
    conditions = []
    for phrase in phrases:
        values.append(_tsquery(phrase))
        if len(phrase.terms) == 1:
            conditions.append(_MATCH)
        else:
            conditions.append(f"({_MATCH} AND (strpos(title, ?) > 0 OR strpos(body, ?) > 0))")
            values += [phrase.needle] * 2
    return f"({' OR '.join(conditions)})"


def _tsquery(phrase: Phrase) -> str:
    """Terms hold no quotation marks, so nothing typed can become a tsquery's syntax."""
    marks = "".join(f" & !'{language_mark(language)}'" for language in phrase.not_in)
    return " & ".join(f"'{term}'" for term in phrase.terms) + ":*" * phrase.is_prefix + marks


def _times(column: str) -> str:
    return f"(octet_length({column}) - octet_length(replace({column}, ?, ''))) / octet_length(?::text)"
