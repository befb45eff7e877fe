"""How the crawl came to know a URL, and where it stands in the queue."""

from typing import NamedTuple

from topicspider.store.db.database import Database
from topicspider.wording.reasons import Reason, load_reason

_LONGEST_TRAIL = 200


class TrailStep(NamedTuple):
    url: str
    anchor: str | None  # the words of the first link to it that the crawl saw


class Trails:
    def __init__(self, db: Database) -> None:
        self._db = db

    def from_seed(self, url_id: int | None) -> list[TrailStep]:
        steps: dict[int, TrailStep] = {}
        while url_id and url_id not in steps and len(steps) < _LONGEST_TRAIL:
            [(url, anchor, parent_id)] = self._db.rows("SELECT url, anchor, parent_id FROM urls WHERE id = ?", [url_id])
            steps[url_id], url_id = TrailStep(url, anchor), parent_id
        return list(reversed(steps.values()))

    def linking_verdicts(self, url_id: int) -> dict[str, int]:
        """The pages that link to the URL, counted by verdict."""
        return dict(
            self._db.rows(
                "SELECT verdict, count(*) FROM edges JOIN pages ON url_id = source_id WHERE target_id = ?"
                " GROUP BY verdict ORDER BY 2 DESC, 1",
                [url_id],
            )
        )

    def queued_ahead(self, url_id: int, priority: float) -> int:
        return self._db.value(
            "SELECT count(*) FROM urls WHERE state = 0 AND (priority > ? OR (priority = ? AND id < ?))",
            [priority, priority, url_id],
        )

    def host_trouble(self, host_id: int) -> Reason | None:
        return load_reason(self._db.value("SELECT parked FROM hosts WHERE id = ?", [host_id]))
