"""Named values that outlive a run: the topic, the rules, and what was learned."""

import json
from typing import Any

from topicspider.store.db.database import Database


class State:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, name: str, default: Any = None) -> Any:
        stored = self.get_bytes(name)
        return default if stored is None else json.loads(stored)

    def put(self, name: str, value: Any) -> None:
        self.put_bytes(name, json.dumps(value).encode())

    def get_bytes(self, name: str) -> bytes | None:
        return self._db.value("SELECT value FROM state WHERE name = ?", [name])

    def put_bytes(self, name: str, value: bytes) -> None:
        self._db.upsert("state", "name", {"name": name, "value": value})
