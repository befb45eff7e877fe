"""The sites that the crawl's seeds have brought into its scope."""

from collections.abc import Iterable

from topicspider.analysis.urls import MAX_URL_LENGTH
from topicspider.analysis.urls.scope import site_of
from topicspider.store.db.database import Database, Row


class Sites:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, urls: Iterable[str]) -> None:
        with self._db.transaction():
            self._db.insert_from(
                "sites",
                "SELECT new_id, site FROM given WHERE NOT EXISTS (SELECT 1 FROM sites WHERE site = given.site)",
                {"site": "TEXT"},
                [[site] for site in sorted({site_of(url)[:MAX_URL_LENGTH] for url in urls})],
            )

    def after(self, site_id: int) -> list[Row]:
        """The ids and names of those that any worker has added since."""
        return self._db.rows("SELECT id, site FROM sites WHERE id > ? ORDER BY id", [site_id])
