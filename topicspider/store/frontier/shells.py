"""The pages that were nearly empty but had scripts, so that a run with a browser can fetch them again."""

import hashlib

from topicspider.store.db.database import Database


class Shells:
    def __init__(self, db: Database) -> None:
        self._db = db

    def note(self, url_id: int, conditions: str) -> None:
        """`conditions` are the rules and limits under which a browser did no better, or "" if none has tried."""
        self._db.upsert("shells", "url_id", {"url_id": url_id, "tried_under": _digest(conditions)})

    def forget(self, url_id: int) -> None:
        self._db.execute("DELETE FROM shells WHERE url_id = ?", [url_id])

    def not_tried_under(self, conditions: str) -> list[int]:
        return self._db.column("SELECT url_id FROM shells WHERE tried_under <> ?", [_digest(conditions)])


def _digest(conditions: str) -> str:
    return hashlib.sha256(conditions.encode()).hexdigest()[:16]
