"""Keeps a worker's scope in step with the sites that the crawl's seeds have brought in."""

from collections.abc import Iterable

from topicspider.analysis.urls.scope import Scope, site_of
from topicspider.store.db.database import Database


class Sites:
    def __init__(self, db: Database, scope: Scope) -> None:
        self._db, self._scope = db, scope
        self.last_id = 0

    def add(self, urls: Iterable[str]) -> None:
        with self._db.transaction():
            wanted = sorted({site_of(url) for url in urls})
            known = set(self._db.column("SELECT site FROM sites WHERE site IN ?", [wanted]))
            new = [site for site in wanted if site not in known]
            self._db.execute_many("INSERT INTO sites VALUES (?, ?)", enumerate(new, self._db.next_id("sites")))
        self.load()

    def load(self) -> None:
        """Picks up what this worker or another has added since the last call."""
        rows = self._db.rows("SELECT id, site FROM sites WHERE id > ? ORDER BY id", [self.last_id])
        if rows:
            self._scope.add(site for _, site in rows)
            self.last_id = rows[-1][0]
