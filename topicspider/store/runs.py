"""The record of runs: when each worked on the crawl, how it ended, and what it did."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from topicspider.store.db.database import Database
from topicspider.store.tasks.records import summary_of
from topicspider.wording.messages import Message, dump_message, load_message
from topicspider.wording.reasons import Reason, load_reason

SILENCE_SECONDS = 20  # a run that has not been heard from for longer is taken for dead
LOG_VARIABLE = "TOPIC_RUN_LOG"  # in a process that `launch` started, the name of its log, which no other run has

Kind = Literal["crawl", "rescore", "attempt"]  # an attempt ended before its work began


@dataclass(frozen=True)
class RunRecord:
    id: int
    kind: Kind
    log: str | None
    started: float
    seen: float
    outcome: str = field(compare=False)  # running, finished, incomplete, stopped, failed or died; time may change it
    failure: str | None
    counts: dict[str, int]

    @property
    def message(self) -> str:
        if self.outcome == "died" and not self.failure:
            return Message("the process was killed, or the machine went down")
        if self.failure or not self.counts:
            return self.failure or ""
        if self.kind == "rescore" and self.counts["queued"]:
            return Message("The pages were judged again. Continue, to fetch those that may be relevant now.")
        if self.kind == "rescore":
            return Message("Judged {judged:,} stored pages: {kept:,} are kept, {kept_before:,} were.", **self.counts)
        done = summary_of(self.counts) or Message("{fetched:,} fetched, {kept:,} kept", **self.counts)
        if self.counts.get("pages_changed") or self.counts.get("pages_gone"):
            done = Message(
                "{done}; pages: {pages_new:,} new, {pages_changed:,} changed, {pages_gone:,} gone",
                done=done,
                **{name: self.counts[name] for name in ("pages_new", "pages_changed", "pages_gone")},
            )
        owed = self.counts.get("owed")
        return Message("{done}; URLs owed to the next run: {owed:,}", done=done, owed=owed) if owed else done


class Runs:
    def __init__(self, db: Database) -> None:
        self._db = db

    def begin(self, kind: Kind = "crawl") -> int:
        with self._db.transaction():
            run_id, now = self._db.next_id("runs"), self._db.now()
            self._db.execute(
                "INSERT INTO runs (id, kind, log, started_at, seen_at) VALUES (?, ?, ?, ?, ?)",
                [run_id, kind, os.environ.get(LOG_VARIABLE), now, now],
            )
        return run_id

    def beat(self, run_id: int) -> bool:
        """Returns whether the run has been asked to stop."""
        self._db.execute("UPDATE runs SET seen_at = ? WHERE id = ?", [self._db.now(), run_id])
        return bool(self._db.value("SELECT is_asked_to_stop FROM runs WHERE id = ?", [run_id]))

    def ask_to_stop(self) -> None:
        """Every run under way, on whatever machine, finishes its pages in hand and ends."""
        self._db.execute("UPDATE runs SET is_asked_to_stop = 1 WHERE ended_at IS NULL")

    def are_stopping(self) -> bool:
        live = "SELECT min(is_asked_to_stop) FROM runs WHERE ended_at IS NULL AND seen_at > ?"
        return bool(self._db.value(live, [self._db.now() - SILENCE_SECONDS]))

    def end(self, run_id: int, outcome: str, failure: str | None, counts: Mapping[str, int] = {}) -> None:
        """`outcome` is Scrapy's reason for closing. `counts` has those that RunRecord.message names."""
        self._db.execute(
            "UPDATE runs SET ended_at = ?, outcome = ?, failure = ?, counts = ? WHERE id = ?",
            [self._db.now(), outcome, dump_message(failure), json.dumps(counts), run_id],
        )

    def end_launch(self, log: str, outcome: str, failure: str | None) -> None:
        """A launched process has ended badly or early. Its run may not know that, or may never have begun."""
        found = self._select("log = ?", [log], 1)
        if not found:
            self.end(self.begin("attempt"), outcome, failure)
        elif not found[0].failure:
            self.end(found[0].id, outcome, failure, found[0].counts)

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

    def latest(self, count: int = 20) -> list[RunRecord]:
        """The runs that crawled, newest first."""
        return self._select("kind = ?", ["crawl"], count)

    def history(self, count: int = 20) -> list[RunRecord]:
        """Runs of every kind, newest first."""
        return self._select("1 = 1", [], count)

    def _select(self, condition: str, values: list[str], count: int) -> list[RunRecord]:
        rows = self._db.dicts(f"SELECT * FROM runs WHERE {condition} ORDER BY id DESC LIMIT ?", [*values, count])
        now = self._db.now()
        return [_record(row, now) for row in rows]


def _record(row: dict[str, Any], now: float) -> RunRecord:
    if row["ended_at"] is None:
        outcome = "running" if now - row["seen_at"] < SILENCE_SECONDS else "died"
    else:
        outcome = "failed" if row["failure"] else "finished" if row["outcome"] == "finished" else "stopped"
    failure, counts = load_message(row["failure"]), json.loads(row["counts"] or "{}")
    outcome = "incomplete" if outcome == "finished" and counts.get("owed") else outcome
    return RunRecord(row["id"], row["kind"], row["log"], row["started_at"], row["seen_at"], outcome, failure, counts)
