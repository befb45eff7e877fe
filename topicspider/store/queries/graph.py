"""What link analysis reads."""

from collections.abc import Iterator
from typing import Any

from topicspider.store.db.database import Database, Row
from topicspider.store.frontier.urls import UNFOLLOWED
from topicspider.store.pages.records import decoded

# Kept, unless a person has said otherwise. Much cheaper than the view `records` over a whole crawl.
IS_KEPT = "(verdict = 'kept' AND url_id NOT IN (SELECT url_id FROM edits WHERE deleted = 1 OR label = 'irrelevant'))"
_IS_BROKEN = "(verdict = 'failed' OR (change = 'gone' AND status >= 400))"


class Graph:
    def __init__(self, db: Database) -> None:
        self._db = db

    def version(self) -> list[Any]:
        """Differs after every commit that can change the graph."""
        return [self._db.value("SELECT count(*) FROM pages"), self._db.value("SELECT max(fetched_at) FROM pages")]

    def target_lists(self) -> Iterator[Row]:
        """Each source's id, with its targets' ids as one string. That is several times faster than a row an edge."""
        listed = "group_concat(target_id, ' ')" if self._db.dialect == "sqlite" else "string_agg(target_id::text, ' ')"
        return self._db.stream(f"SELECT source_id, {listed} FROM edges GROUP BY source_id ORDER BY source_id")

    def kept_scores(self) -> list[Row]:
        return self._db.rows(f"SELECT url_id, coalesce(score, 0) FROM pages WHERE {IS_KEPT}")

    def describe(self, ids: list[int]) -> dict[int, dict[str, Any]]:
        """By id. A URL that was not fetched has no verdict."""
        rows = self._db.dicts("SELECT id, url, state, parent_id FROM urls WHERE id IN ?", [ids])
        names = ("title", "verdict", "reason", "score", "change")
        outcomes = {
            row[0]: row[1:] for row in self._db.rows(f"SELECT id, {', '.join(names)} FROM records WHERE id IN ?", [ids])
        }
        pages = (row | dict(zip(names, outcomes.get(row["id"], [None] * len(names)), strict=True)) for row in rows)
        return {page["id"]: page for page in map(decoded, pages)}

    def ids_of(self, urls: list[str]) -> dict[str, int]:
        return dict(self._db.rows("SELECT url, id FROM urls WHERE url IN ?", [urls]))

    def found_urls(self) -> Iterator[Row]:
        """The id and the URL of everything that answered with a page or a redirect."""
        return self._db.stream(
            "SELECT id, url FROM pages JOIN urls ON id = url_id WHERE verdict NOT IN ('failed', 'skipped') ORDER BY id"
        )

    def hosts(self, limit: int) -> list[dict[str, Any]]:
        """Those with the most kept pages first."""
        return self._db.dicts(
            f"SELECT origin AS host, count(*) AS pages, count(*) FILTER (WHERE {IS_KEPT}) AS kept,"
            " count(*) FILTER (WHERE verdict = 'failed') AS failed, avg(score) AS mean_score"
            " FROM pages JOIN urls ON urls.id = url_id JOIN hosts ON hosts.id = host_id"
            " GROUP BY origin ORDER BY 3 DESC, 2 DESC, 1 LIMIT ?",
            [limit],
        )

    def broken_links(self, limit: int, holders: int) -> list[dict[str, Any]]:
        """Linked URLs that fail, most linked first, each with up to `holders` of the pages that link to it."""
        rows = self._db.dicts(
            "SELECT url_id, url, reason, count(*) AS link_count FROM pages JOIN urls ON id = url_id"
            f" JOIN edges ON target_id = url_id WHERE {_IS_BROKEN} GROUP BY url_id, url, reason"
            " ORDER BY 4 DESC, 1 LIMIT ?",
            [limit],
        )
        linking = "SELECT url FROM edges JOIN urls ON id = source_id WHERE target_id = ? ORDER BY source_id LIMIT ?"
        for row in rows:
            row["linked_from"] = self._db.column(linking, [row.pop("url_id"), holders])
        return [decoded(row) for row in rows]

    def parents(self) -> Iterator[Row]:
        """The id and the parent's id of each URL that has an outcome."""
        return self._db.stream("SELECT id, parent_id FROM pages JOIN urls ON id = url_id ORDER BY id")

    def edges_among(self, ids: list[int]) -> list[Row]:
        wanted = set(ids)
        edges = self._db.rows("SELECT source_id, target_id FROM edges WHERE source_id IN ? ORDER BY 1, 2", [ids])
        return [edge for edge in edges if edge[1] in wanted]

    def unindexed(self) -> Iterator[Row]:
        """The URL, label and parent's id of each link that was never fetched, and of each irrelevant page."""
        return self._db.stream(
            "SELECT url, coalesce(title, anchor, ''), parent_id FROM urls LEFT JOIN pages ON url_id = id"
            f" WHERE verdict = 'irrelevant' OR (verdict IS NULL AND state <> {UNFOLLOWED})"
        )
