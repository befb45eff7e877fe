"""When workers ran, and how each run ended."""

from typing import Any

from topicspider.store.db.database import Database
from topicspider.wording.reasons import Reason, load_reason

SILENCE_SECONDS = 20  # a run that has not been heard from for longer is taken for dead


class Runs:
    def __init__(self, db: Database) -> None:
        self._db = db

    def begin(self) -> int:
        with self._db.transaction():
            run_id, now = self._db.next_id("runs"), self._db.now()
            self._db.execute("INSERT INTO runs (id, started_at, seen_at) VALUES (?, ?, ?)", [run_id, now, now])
        return run_id

    def beat(self, run_id: int) -> None:
        self._db.execute("UPDATE runs SET seen_at = ? WHERE id = ?", [self._db.now(), run_id])

    def end(self, run_id: int, outcome: str, failure: str | None) -> None:
        self._db.execute(
            "UPDATE runs SET ended_at = ?, outcome = ?, failure = ? WHERE id = ?",
            [self._db.now(), outcome, failure, run_id],
        )

    def live_count(self) -> int:
        recently = self._db.now() - SILENCE_SECONDS
        return self._db.value("SELECT count(*) FROM runs WHERE ended_at IS NULL AND seen_at > ?", [recently])

    def seed_troubles(self) -> dict[str, Reason]:
        """What keeps each seed from being read. Empty as soon as one of them can be."""
        troubles = {}
        for url, parked, verdict, reason, retry in self._db.stream(
            "SELECT url, CASE WHEN state = 0 THEN parked END, verdict, reason, retry FROM urls"
            " JOIN hosts ON hosts.id = host_id LEFT JOIN pages ON url_id = urls.id"
            " WHERE seed > 0 ORDER BY seed, urls.id"
        ):
            if parked or verdict == "failed" or (retry and verdict != "redirect"):
                troubles[url] = load_reason(parked or reason) or Reason("no_answer")
            elif verdict != "redirect":
                return {}
        return troubles

    def latest(self, count: int = 20) -> list[dict[str, Any]]:
        return self._db.dicts("SELECT * FROM runs ORDER BY id DESC LIMIT ?", [count])
