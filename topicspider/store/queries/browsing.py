"""The lists that people page through. Each picks its ids by an index, and only then reads the records."""

import json
from collections.abc import Sequence
from typing import Any

from topicspider.analysis.urls import host_of
from topicspider.items import IRRELEVANT, KEPT, SKIPPED
from topicspider.store.db.database import Database, Row, Values
from topicspider.store.pages.records import decoded

Page = dict[str, Any]

_SHOWN = (
    "id, url, verdict, crawl_verdict, label, reason, same_as, score, matched, title, published, language,"
    " substr(text, 1, 600) AS opening"
)
_OVERRULED = (
    "SELECT url_id FROM edits e WHERE deleted = 1 OR (label = 'irrelevant'"
    " AND (SELECT verdict FROM pages p WHERE p.url_id = e.url_id) = 'kept')"
)


class Browsing:
    def __init__(self, db: Database) -> None:
        self._db = db

    def pages(self, verdict: str, site: str = "", keyword: str = "", limit: int = 20, offset: int = 0) -> list[Page]:
        """Best first, by the verdicts that people see."""
        condition, values = self._filters(site, keyword)
        # PostgreSQL would filter a whole index walk row by row, where one scan and a sort are several times faster.
        score = "score + 0" if condition and self._db.dialect == "postgresql" else "score"
        is_scored = verdict in (KEPT, IRRELEVANT)
        order = f"{score} DESC, url_id DESC" if is_scored else "url_id"
        sources = [f"verdict = ? AND url_id NOT IN ({_OVERRULED})"]
        if verdict in (IRRELEVANT, SKIPPED):  # review sends pages here
            sources.append(f"url_id IN (SELECT id FROM records WHERE id IN ({_OVERRULED}) AND verdict = ?)")
        rows: list[Row] = []
        # The two databases put nulls at opposite ends, and NULLS LAST would not use the index.
        for scored in (" AND score IS NOT NULL", " AND score IS NULL") if is_scored else ("",):
            for source in sources if len(rows) < offset + limit else ():
                select = f"SELECT url_id, score FROM pages WHERE {source}{scored}{condition} ORDER BY {order} LIMIT ?"
                rows += self._db.rows(select, [verdict, *values, offset + limit])
        rows.sort(key=lambda row: (row[1] is None, -(row[1] or 0), -row[0]) if is_scored else (False, 0, row[0]))
        return self.by_ids([url_id for url_id, _ in rows[offset : offset + limit]])

    def by_ids(self, url_ids: Sequence[int]) -> list[Page]:
        found = {row["id"]: row for row in self._db.dicts(f"SELECT {_SHOWN} FROM records WHERE id IN ?", [[*url_ids]])}
        return [decoded(found[url_id]) for url_id in url_ids if url_id in found]

    def kept_ids(self, keyword: str = "") -> list[int]:
        condition, values = self._filters("", keyword)
        kept = f"SELECT url_id FROM pages WHERE verdict = 'kept' AND url_id NOT IN ({_OVERRULED})"
        return self._db.column(kept + condition, values)

    def most_doubtful(self, threshold: float, skip: int = 0) -> int | None:
        """The unlabelled page whose score is nearest to the threshold, as a ratio."""
        rows = []
        for verdict, order in ((KEPT, "ASC"), (IRRELEVANT, "DESC")):
            rows += self._db.rows(
                "SELECT url_id, score FROM pages p WHERE verdict = ? AND score IS NOT NULL AND NOT EXISTS"
                " (SELECT 1 FROM edits e WHERE e.url_id = p.url_id AND (label IS NOT NULL OR deleted = 1))"
                f" ORDER BY score {order}, url_id {order} LIMIT ?",
                [verdict, skip + 1],
            )
        rows.sort(key=lambda row: abs(row[1] - threshold) / (row[1] + threshold or 1))
        return rows[skip][0] if skip < len(rows) else None

    def label_counts(self) -> dict[str, int]:
        return dict(self._db.rows("SELECT label, count(*) FROM edits WHERE label IS NOT NULL GROUP BY label"))

    def awaiting_text(self) -> int:
        """Dropped pages that a person marked relevant, which the next run fetches again."""
        return self._db.value(
            "SELECT count(*) FROM edits JOIN urls ON id = url_id WHERE label = 'kept' AND state IN ?", [[0, 1]]
        )

    def latest(self, count: int) -> list[Page]:
        return self.by_ids(self._db.column("SELECT url_id FROM pages ORDER BY fetched_at DESC LIMIT ?", [count]))

    def sites(self, limit: int = 300) -> list[str]:
        origins = self._db.column("SELECT origin FROM hosts WHERE leased_at > 0 ORDER BY id LIMIT ?", [limit])
        return sorted({host_of(origin) for origin in origins} - {""})

    def tasks_run(self) -> list[str]:
        """The tasks that have read pages into this crawl; not those that only publish it."""
        return self._db.column("SELECT id FROM tasks WHERE round > 0 ORDER BY id")

    def has_url(self, url_id: int) -> bool:
        return bool(self._db.value("SELECT 1 FROM urls WHERE id = ?", [url_id]))

    def copies(self, url_id: int, limit: int = 50) -> list[Page]:
        """Its duplicates, its later parts and the redirects to it."""
        same = "SELECT url_id FROM pages WHERE same_as_id = ? ORDER BY url_id LIMIT ?"
        return self.by_ids(self._db.column(same, [url_id, limit]))

    def _filters(self, site: str, keyword: str) -> tuple[str, Values]:
        condition, values = "", list[object]()
        if site:
            condition += " AND EXISTS (SELECT 1 FROM urls WHERE id = url_id AND host_id IN ?)"
            values.append(self._hosts_of(site))
        if keyword:
            condition += " AND matched LIKE ? ESCAPE '!'"
            values.append(_containing(json.dumps(keyword, ensure_ascii=False)))
        return condition, values

    def _hosts_of(self, site: str) -> list[int]:
        near = self._db.rows("SELECT id, origin FROM hosts WHERE origin LIKE ? ESCAPE '!'", [_containing(site)])
        return [host_id for host_id, origin in near if f".{host_of(origin)}".endswith(f".{site}")]


def _containing(text: str) -> str:
    return f"%{text.replace('!', '!!').replace('%', '!%').replace('_', '!_')}%"
