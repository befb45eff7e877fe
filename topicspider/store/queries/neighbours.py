"""A URL's place among the others: what links to it, what it links to, and what was found through it."""

from typing import NamedTuple

from topicspider.store.db.database import Database, Values


class Neighbour(NamedTuple):
    id: int
    url: str
    title: str | None
    verdict: str | None  # None until it is fetched


class Neighbours:
    def __init__(self, db: Database) -> None:
        self._db = db

    def linking_to(self, url_id: int, limit: int) -> tuple[list[Neighbour], int]:
        """The best of them, and how many there are."""
        return self._best("SELECT source_id FROM edges WHERE target_id = ?", [url_id], limit)

    def linked_from(self, url_id: int, limit: int) -> tuple[list[Neighbour], int]:
        return self._best("SELECT target_id FROM edges WHERE source_id = ?", [url_id], limit)

    def branches(self, url_id: int | None, limit: int, offset: int = 0) -> list[Neighbour]:
        """The fetched pages that were first found on this one; the seeds, for None."""
        under, values = ("seed > 0", []) if url_id is None else ("parent_id = ? AND state = 2", [url_id])
        select = f"SELECT id FROM urls WHERE {under} ORDER BY id LIMIT ? OFFSET ?"
        return self.named(self._db.column(select, [*values, limit, offset]))

    def branch_counts(self, url_ids: list[int]) -> dict[int, int]:
        counting = "SELECT parent_id, count(*) FROM urls WHERE parent_id IN ? AND state = 2 GROUP BY parent_id"
        return dict(self._db.rows(counting, [url_ids]))

    def named(self, url_ids: list[int]) -> list[Neighbour]:
        urls: dict[int, str] = dict(self._db.rows("SELECT id, url FROM urls WHERE id IN ?", [url_ids]))
        rows = self._db.rows("SELECT id, title, verdict FROM records WHERE id IN ?", [url_ids])
        outcomes = {row[0]: row[1:] for row in rows}
        return [Neighbour(url_id, urls[url_id], *outcomes.get(url_id, (None, None))) for url_id in url_ids]

    def _best(self, ids: str, values: Values, limit: int) -> tuple[list[Neighbour], int]:
        # A home page has a link from every other. The best of its first few thousand will do.
        sample = self._db.column(f"{ids} LIMIT 3000", values)
        best = self._db.column(
            "SELECT url_id FROM pages WHERE url_id IN ? ORDER BY coalesce(score, -1) DESC, url_id LIMIT ?",
            [sample, limit],
        )
        shown = list(dict.fromkeys(best + sample))[:limit]
        return self.named(shown), self._db.value(f"SELECT count(*) FROM ({ids}) linked", values)
