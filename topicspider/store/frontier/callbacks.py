"""Keeps a spider's own requests in the frontier, so that they outlast a crash and the end of a budget."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any, NamedTuple

from topicspider.analysis.urls.scope import Scope
from topicspider.store.frontier.urls import LEASED, PART_PRIORITY, UrlRow

if TYPE_CHECKING:
    from topicspider.store import Store


class Callback(NamedTuple):
    name: str
    arguments: dict[str, Any]
    meta: dict[str, Any]


class Callbacks:
    def __init__(self, store: Store, scope: Scope) -> None:
        self._db, self._frontier, self._scope = store.db, store.frontier, scope

    def of(self, url_id: int) -> Callback | None:
        stored = self._db.value("SELECT callback FROM callbacks WHERE url_id = ?", [url_id])
        return Callback(*json.loads(stored)) if stored else None

    def queue(self, url: str, callback: Callback | None, depth: int, parent_id: int | None) -> bool:
        """The first callback for a URL counts. False if the URL is being fetched just now, and so without it."""
        with self._db.transaction():
            row = self._frontier.find(url)
            if row is None:
                self._frontier.save([row := UrlRow(0, url, depth=depth, parent_id=parent_id)])
            is_new = callback is not None and self.of(row.id) is None
            if is_new:
                self._db.execute("INSERT INTO callbacks VALUES (?, ?)", [row.id, json.dumps(callback)])
            if self._scope.admits(url, min(depth, row.depth)):
                self._frontier.queue(url, PART_PRIORITY if callback else 0, depth, parent_id, row.hops, again=is_new)
            return not (is_new and row.state == LEASED)
