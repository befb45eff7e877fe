"""What people have tied to a page or a record."""

from typing import NamedTuple

from topicspider.store.db.database import Database
from topicspider.store.frontier.urls import storable_url
from topicspider.store.review.history import Subject

SUBTASK = "subtask"  # a file or page fetched on the owner's behalf, known by its address


class Associate(NamedTuple):
    crawl: str  # empty for the owner's own
    kind: str
    key: str
    title: str
    url: str


class Associations:
    def __init__(self, db: Database, owner: Subject) -> None:
        self._db, self._owner = db, owner._replace(key=storable_url(owner.key))

    def all(self) -> dict[int, Associate]:
        rows = self._db.rows(
            "SELECT id, crawl, kind, subject, title, url FROM associations WHERE owner_kind = ? AND owner = ?"
            " ORDER BY id",
            self._owner,
        )
        return {row[0]: Associate(*row[1:]) for row in rows}

    def urls(self) -> list[str]:
        return [one.url for one in self.all().values()]

    def add(self, associate: Associate) -> None:
        with self._db.transaction():
            if all(one[:3] != associate[:3] for one in self.all().values()):
                row = [self._db.next_id("associations"), *self._owner, *associate]
                self._db.execute("INSERT INTO associations VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)

    def remove(self, association_id: int) -> None:
        self._db.execute(
            "DELETE FROM associations WHERE id = ? AND owner_kind = ? AND owner = ?", [association_id, *self._owner]
        )
