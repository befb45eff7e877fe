"""What the report's figures are drawn from."""

import json
from collections import Counter

from topicspider.store.db.database import Database, Row
from topicspider.store.queries.graph import IS_KEPT
from topicspider.wording.reasons import load_reason


class Figures:
    def __init__(self, db: Database) -> None:
        self._db = db

    def harvest(self) -> str:
        """A character for each fetch, in order: 1 if the crawl kept the page, else 0."""
        mark = "CASE WHEN verdict = 'kept' THEN '1' ELSE '0' END"
        fetches = "FROM pages WHERE status IS NOT NULL OR verdict = 'failed'"
        if self._db.dialect == "sqlite":
            select = f"SELECT group_concat(mark, '') FROM (SELECT {mark} AS mark {fetches} ORDER BY found_at)"
        else:
            select = f"SELECT string_agg({mark}, '' ORDER BY found_at) {fetches}"
        return self._db.value(select) or ""

    def queued_chances(self, at_most: int) -> tuple[float, int, int]:
        """The sum of the chances of the ranked links in the queue, their number, and that of the URLs ahead of them."""
        [(expected, count, ahead)] = self._db.rows(
            "SELECT sum(CASE WHEN priority <= 1 THEN priority END), count(*), count(CASE WHEN priority > 1 THEN 1 END)"
            " FROM (SELECT priority FROM urls WHERE state = 0 AND priority > 0"
            " AND host_id NOT IN (SELECT id FROM hosts WHERE parked IS NOT NULL) LIMIT ?) queued",
            [at_most],
        )
        return expected or 0.0, count - ahead, ahead

    def scores(self) -> list[float]:
        return self._db.column("SELECT score FROM pages WHERE verdict IN ('kept', 'irrelevant') AND score IS NOT NULL")

    def keyword_counts(self) -> Counter[str]:
        """How many kept pages have each keyword."""
        counts: Counter[str] = Counter()
        lists = f"SELECT matched, count(*) FROM pages WHERE {IS_KEPT} AND matched IS NOT NULL GROUP BY matched"
        for matched, pages in self._db.stream(lists):
            for keyword in json.loads(matched):
                counts[keyword] += pages
        return counts

    def problems(self, limit: int) -> list[Row]:
        """The commonest reasons for which URLs were not read: the verdict, the reason, how many, and one URL."""
        rows = self._db.rows(
            "SELECT verdict, reason, count, url FROM"
            " (SELECT verdict, reason, count(*) AS count, min(url_id) AS first_id"
            " FROM pages WHERE verdict IN ('failed', 'skipped') GROUP BY verdict, reason) reasons"
            " JOIN urls ON id = first_id ORDER BY verdict, count DESC, first_id LIMIT ?",
            [limit],
        )
        return [(verdict, load_reason(reason), count, url) for verdict, reason, count, url in rows]

    def best_ids(self, limit: int) -> list[int]:
        return self._db.column(f"SELECT url_id FROM pages WHERE {IS_KEPT} ORDER BY score DESC LIMIT ?", [limit])

    def totals(self) -> dict[str, int]:
        return {
            "hosts": self._db.value("SELECT count(DISTINCT host_id) FROM pages JOIN urls ON id = url_id"),
            "links": self._db.value("SELECT count(*) FROM edges"),
        }

    def period(self) -> tuple[float | None, float | None]:
        return self._db.value("SELECT min(found_at) FROM pages"), self._db.value("SELECT max(fetched_at) FROM pages")
