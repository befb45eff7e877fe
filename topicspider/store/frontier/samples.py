"""What the latest fetches taught the ranking of links."""

from topicspider.store.db.database import Database, Row

_TRIM_EVERY = 100


class TrainingSamples:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, topic: int, sample: bytes, kept: int) -> None:
        """Belongs in a page's commit. Commits run one at a time, so readers never miss an id."""
        number = self._db.next_id("lessons")
        self._db.execute("INSERT INTO lessons (id, topic, lesson) VALUES (?, ?, ?)", [number, topic, sample])
        if number % _TRIM_EVERY == 0:
            self._db.execute("DELETE FROM lessons WHERE id <= ?", [number - kept])

    def after(self, sample_id: int, topic: int) -> list[Row]:
        """The ids and the samples that any worker has added since, oldest first."""
        return self._db.rows(
            "SELECT id, lesson FROM lessons WHERE id > ? AND topic = ? ORDER BY id", [sample_id, topic]
        )
