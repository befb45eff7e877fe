"""What exports read, besides the records."""

import json
from collections.abc import Iterator
from typing import Any

from topicspider.store.db.database import Database


class Exporting:
    def __init__(self, db: Database) -> None:
        self._db = db

    def extras(self) -> Iterator[dict[str, Any]]:
        """The fields that a site's own spider added to each page."""
        for (extra,) in self._db.stream("SELECT extra FROM pages WHERE extra IS NOT NULL ORDER BY url_id"):
            yield json.loads(extra)

    def urls_with_associates(self) -> set[str]:
        return set(self._db.column("SELECT DISTINCT owner FROM associations WHERE owner_kind = 'page'"))
