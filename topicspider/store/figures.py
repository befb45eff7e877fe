"""What the report's figures are drawn from."""

import json
from collections import Counter

from topicspider.store.database import Database, Row
from topicspider.store.graph import IS_KEPT


def harvest(db: Database) -> str:
    """A character for each fetch, in order: 1 if the crawl kept the page, else 0."""
    mark = "CASE WHEN verdict = 'kept' THEN '1' ELSE '0' END"
    fetches = "FROM pages WHERE status IS NOT NULL OR verdict = 'failed'"
    if db.dialect == "sqlite":
        return db.value(f"SELECT group_concat(mark, '') FROM (SELECT {mark} AS mark {fetches} ORDER BY found_at)") or ""
    return db.value(f"SELECT string_agg({mark}, '' ORDER BY found_at) {fetches}") or ""


def scores(db: Database) -> list[float]:
    return db.column("SELECT score FROM pages WHERE verdict IN ('kept', 'irrelevant') AND score IS NOT NULL")


def keyword_counts(db: Database) -> Counter[str]:
    """How many kept pages have each keyword."""
    counts: Counter[str] = Counter()
    lists = f"SELECT matched, count(*) FROM pages WHERE {IS_KEPT} AND matched IS NOT NULL GROUP BY matched"
    for matched, pages in db.stream(lists):
        for keyword in json.loads(matched):
            counts[keyword] += pages
    return counts


def problems(db: Database, limit: int) -> list[Row]:
    """The commonest reasons for which URLs were not read: the verdict, the reason, how many, and one URL."""
    return db.rows(
        "SELECT verdict, reason, count, url FROM (SELECT verdict, reason, count(*) AS count, min(url_id) AS first_id"
        " FROM pages WHERE verdict IN ('failed', 'skipped') GROUP BY verdict, reason) reasons"
        " JOIN urls ON id = first_id ORDER BY verdict, count DESC, first_id LIMIT ?",
        [limit],
    )


def best_ids(db: Database, limit: int) -> list[int]:
    return db.column(f"SELECT url_id FROM pages WHERE {IS_KEPT} ORDER BY score DESC LIMIT ?", [limit])


def totals(db: Database) -> dict[str, int]:
    return {
        "hosts": db.value("SELECT count(DISTINCT host_id) FROM pages JOIN urls ON id = url_id"),
        "links": db.value("SELECT count(*) FROM edges"),
    }


def period(db: Database) -> tuple[float | None, float | None]:
    return db.value("SELECT min(found_at) FROM pages"), db.value("SELECT max(fetched_at) FROM pages")
