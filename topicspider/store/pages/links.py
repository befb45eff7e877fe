"""The link graph: every edge once, as a pair of URL ids."""

from collections.abc import Iterable, Iterator

from topicspider.store.db.database import Database, Row


class Links:
    def __init__(self, db: Database) -> None:
        self._db = db

    def replace(self, source_id: int, target_ids: Iterable[int], target_urls: Iterable[str] = ()) -> None:
        """Targets are given by id or else by URL. One that has moved stands for its new address."""
        self._db.execute("DELETE FROM edges WHERE source_id = ?", [source_id])
        self._db.execute(
            "INSERT INTO edges SELECT ?, coalesce(moved_to, id) FROM urls WHERE (id IN ? OR url IN ?)"
            " AND coalesce(moved_to, id) <> ? ON CONFLICT DO NOTHING",
            [source_id, sorted(target_ids), list(target_urls), source_id],
        )

    def credit(self, old_id: int, new_id: int) -> None:
        """Points the links to a page that has moved for good at its new address."""
        self._db.execute(
            "INSERT INTO edges SELECT source_id, ? FROM edges WHERE target_id = ? AND source_id <> ?"
            " ON CONFLICT DO NOTHING",
            [new_id, old_id, new_id],
        )
        self._db.execute("DELETE FROM edges WHERE target_id = ?", [old_id])

    def targets(self, source_id: int) -> list[int]:
        return self._db.column("SELECT target_id FROM edges WHERE source_id = ?", [source_id])

    def url_pairs(self) -> Iterator[Row]:
        return self._db.stream(
            "SELECT coalesce(source.whole_url, source.url), coalesce(target.whole_url, target.url)"
            " FROM edges JOIN urls source ON source.id = source_id"
            " JOIN urls target ON target.id = target_id ORDER BY source_id, target_id"
        )

    def page_ids(self) -> list[int]:
        return self._db.column("SELECT url_id FROM pages")

    def save_ranks(self, ranks: Iterable[tuple[int, float]]) -> None:
        with self._db.transaction():
            self._db.execute("DELETE FROM ranks")
            self._db.execute_many("INSERT INTO ranks VALUES (?, ?)", ranks)
