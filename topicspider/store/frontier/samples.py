"""What link ranking keeps in the crawl, and how it goes round the queue."""

from topicspider.store.db.database import Database
from topicspider.store.frontier.urls import Queued

_TRIM_EVERY = 100


class TrainingSamples:
    """The last `kept` lessons. Those of another `topic` are passed over."""

    def __init__(self, db: Database, topic: int, kept: int) -> None:
        self._db, self._topic, self._kept = db, topic, kept
        self._last_read = 0

    def add(self, lesson: bytes) -> None:
        """Belongs in a page's commit. Commits run one at a time, so readers never miss an id."""
        number = self._db.next_id("lessons")
        self._db.execute("INSERT INTO lessons (id, topic, lesson) VALUES (?, ?, ?)", [number, self._topic, lesson])
        if number % _TRIM_EVERY == 0:
            self._db.execute("DELETE FROM lessons WHERE id <= ?", [number - self._kept])

    def read_new(self) -> list[bytes]:
        """Those that any worker has added since the last call, oldest first."""
        rows = self._db.rows("SELECT id, topic, lesson FROM lessons WHERE id > ? ORDER BY id", [self._last_read])
        if rows:
            self._last_read = rows[-1][0]
        return [lesson for _, topic, lesson in rows if topic == self._topic]


class Sweep:
    """Goes through all URLs again and again, a few at a time, newest first."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._below = 0

    def next_rows(self, count: int) -> list[Queued]:
        """The ranked links among the next `count` URLs."""
        end = self._below if self._below > 1 else self._db.next_id("urls")
        self._below = end - count
        columns = "id, url, anchor, evidence, priority, state"
        rows = self._db.rows(f"SELECT {columns} FROM urls WHERE id >= ? AND id < ?", [self._below, end])
        return [Queued._make(row) for *row, state in rows if state == 0 and 0 <= row[-1] <= 1]
