"""What the latest fetches taught the ranking of links."""

from topicspider.store.db.database import Database, Row


class TrainingSamples:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, topic: int, sample: bytes, kept: int) -> None:
        """Belongs in a page's commit. Commits write one at a time, so readers never miss an id."""
        insert = "INSERT INTO lessons (id, topic, lesson) SELECT coalesce(max(id), 0) + 1, ?, ? FROM lessons"
        self._db.execute(insert, [topic, sample])
        newest = "(SELECT max(id) FROM lessons)"
        self._db.execute(f"DELETE FROM lessons WHERE id BETWEEN {newest} - ? AND {newest} - ?", [2 * kept, kept])

    def after(self, sample_id: int, topic: int) -> list[Row]:
        """The ids and the samples that any worker has added since, oldest first."""
        return self._db.rows(
            "SELECT id, lesson FROM lessons WHERE id > ? AND topic = ? ORDER BY id", [sample_id, topic]
        )
