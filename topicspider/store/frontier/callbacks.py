"""Keeps a spider's own requests in the frontier, so that they outlast a crash and the end of a budget."""

import json
from typing import Any, NamedTuple

from topicspider.analysis.urls.scope import Scope
from topicspider.store.db.database import Database
from topicspider.store.frontier.urls import LEASED, Frontier, UrlRow


class Callback(NamedTuple):
    name: str
    arguments: dict[str, Any]
    meta: dict[str, Any]


class Callbacks:
    def __init__(self, db: Database, frontier: Frontier) -> None:
        self._db, self._frontier = db, frontier

    def of(self, url_id: int) -> Callback | None:
        stored = self._db.value("SELECT callback FROM callbacks WHERE url_id = ?", [url_id])
        return Callback(*json.loads(stored)) if stored else None

    def queue(
        self, url: str, callback: Callback | None, priority: float, depth: int, parent_id: int | None, scope: Scope
    ) -> bool:
        """The first callback for a URL counts. False if the URL is being fetched just now, and so without it."""
        with self._db.transaction():
            row = self._frontier.find(url)
            if row is None:
                self._frontier.save([row := UrlRow(0, url, depth=depth, parent_id=parent_id)])
            is_new = callback is not None and self.of(row.id) is None
            if is_new:
                self._db.execute("INSERT INTO callbacks VALUES (?, ?)", [row.id, json.dumps(callback)])
            if scope.admits(url, min(depth, row.depth)):
                self._frontier.queue(url, priority, depth, parent_id, row.hops, again=is_new)
            return not (is_new and row.state == LEASED)
