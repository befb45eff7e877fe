"""What a crawl learns from: the user's example pages, and the marks given in review."""

from collections.abc import Iterable

from topicspider.store.db.database import Database

_LENGTH = 20_000


class Examples:
    def __init__(self, db: Database) -> None:
        self._db = db

    def sources(self, is_relevant: bool) -> set[str]:
        return set(self._db.column("SELECT source FROM examples WHERE is_relevant = ?", [int(is_relevant)]))

    def replace(self, is_relevant: bool, texts: Iterable[tuple[str, str]]) -> None:
        """Makes these (source, text) pairs the only examples of their kind."""
        with self._db.transaction():
            self._db.execute("DELETE FROM examples WHERE is_relevant = ?", [int(is_relevant)])
            rows = [
                (number, source, int(is_relevant), text[:_LENGTH].replace("\0", ""))
                for number, (source, text) in enumerate(texts, self._db.next_id("examples"))
            ]
            self._db.execute_many("INSERT INTO examples VALUES (?, ?, ?, ?)", rows)

    def given(self, is_relevant: bool) -> list[tuple[str, str]]:
        return self._db.rows("SELECT source, text FROM examples WHERE is_relevant = ? ORDER BY id", [int(is_relevant)])

    def marks(self) -> dict[int, bool]:
        """Whether each marked page is relevant, by its id."""
        rows = self._db.rows("SELECT url_id, label FROM edits WHERE label IS NOT NULL ORDER BY url_id")
        return {url_id: label == "kept" for url_id, label in rows}

    def kept(self, count: int, best_first: bool = True) -> list[tuple[float, str]]:
        """The scores and texts of the kept pages with the highest scores, or the lowest."""
        return self._db.rows(
            f"SELECT coalesce(score, 0), substr(text, 1, {_LENGTH}) FROM records"
            f" WHERE crawl_verdict = 'kept' AND verdict = 'kept' ORDER BY score {'DESC' * best_first}, id LIMIT ?",
            [count],
        )
