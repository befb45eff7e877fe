"""The addresses that tasks want read. The frontier has one row for a URL; here is a row for each reason to read it."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field, fields, replace

from topicspider.store.db.database import Database, Values
from topicspider.wording.reasons import Reason, dump_reason, load_reason

PENDING, DONE, FAILED = "pending", "done", "failed"
# The other kinds are those of files: images, attachments and media.
FILTER, FOLLOWING, RELATED = "filter", "following", "related"
MISSED = "missed."

Purpose = tuple[str, str, str, str]


@dataclass(slots=True)
class Input:
    task: str
    round: int
    kind: str
    filter: str
    address: str
    record_id: int = 0  # the record that handed it over; 0 for a start address
    root_id: int = 0  # that record's topmost ancestor
    key: str = ""  # whose cascade it belongs to
    origin: str = ""  # the first page, where paging led here
    page_number: int = 1
    taken: int = 0  # records from the pages before
    url: str = ""  # where redirects have led
    hops: int = 0
    moved_to: str | None = None  # where permanent redirects alone have led
    state: str = PENDING
    problem: Reason | None = None
    setbacks: int = 0  # runs in a row in which it failed for a cause that may pass
    digest: str | None = None  # of what it gave; paging ends at a page that gives the same again
    # What a file, a related or a following page gave. For a list: the `next` page that its limit left unread; and, if
    # keys missed some of its `rows`, how many each did, under MISSED + KEY, and how many are `empty`.
    result: dict[str, str | None] = field(default_factory=dict)
    id: int = 0

    def __post_init__(self) -> None:
        self.url, self.origin = self.url or self.address, self.origin or self.address

    @property
    def purpose(self) -> Purpose:
        """Inputs that share it want the same of a reply."""
        return self.task, self.kind, self.filter, self.key

    @property
    def is_file(self) -> bool:
        return self.kind not in (FILTER, FOLLOWING, RELATED)

    @property
    def is_start(self) -> bool:
        return not self.record_id and self.page_number == 1

    def subtask(self, kind: str, address: str) -> Input:
        """Another input for the same record and key."""
        return Input(self.task, self.round, kind, self.filter, address, self.record_id, self.root_id, self.key)

    def next_page(self, address: str, taken_here: int = 0) -> Input:
        following = self.subtask(self.kind, address)
        return replace(following, origin=self.origin, page_number=self.page_number + 1, taken=self.taken + taken_here)


_NAMES = [column.name for column in fields(Input)]


class TaskInputs:
    def __init__(self, db: Database) -> None:
        self._db = db

    def save(self, one: Input) -> None:
        with self._db.transaction():
            one.id = one.id or self._db.take_id("task_inputs")
            stored = {"result": json.dumps(one.result, ensure_ascii=False), "problem": dump_reason(one.problem)}
            self._db.upsert("task_inputs", "id", asdict(one) | stored)

    def same_as(self, one: Input) -> Input | None:
        same = "record_id = ? AND address = ? AND task = ? AND filter = ? AND key = ? AND kind = ?"
        return next(
            iter(self._where(same, [one.record_id, one.address, one.task, one.filter, one.key, one.kind])), None
        )

    def was_read(self, one: Input) -> bool:
        """In its own round."""
        return (known := self.same_as(one)) is not None and known.round == one.round

    def done_this_round(self, one: Input) -> Input | None:
        """The same file or related page, fetched for another record."""
        done = "state = 'done' AND key <> '' AND address = ? AND round = ? AND task = ? AND kind = ?"
        return next(iter(self._where(done, [one.address, one.round, one.task, one.kind], " LIMIT 1")), None)

    def has_digest(self, digest: str) -> bool:
        return self._db.row("SELECT 1 FROM task_inputs WHERE digest = ?", [digest]) is not None

    def pending_at(self, url: str, tasks: list[str]) -> list[Input]:
        return self._where("state = 'pending' AND url = ? AND task IN ?", [url, tasks], " ORDER BY id")

    def pending(self, task: str) -> list[Input]:
        return self._where("state = 'pending' AND task = ?", [task], " ORDER BY id")

    def revive(self, task: str, most_tries: int) -> list[int]:
        """Wants pages again that failed for a cause that may pass. Returns the records that wait for them."""
        failed = "state = 'failed' AND task = ? AND setbacks > 0 AND setbacks < ? AND kind IN ?"
        values = [task, most_tries, [FILTER, FOLLOWING]]
        with self._db.transaction():
            waiting = self._db.column(f"SELECT record_id FROM task_inputs WHERE {failed}", values)
            self._db.execute(
                f"UPDATE task_inputs SET state = 'pending', problem = NULL, url = address, hops = 0 WHERE {failed}",
                values,
            )
        return waiting

    def has_pending_below(self, root_id: int) -> bool:
        below = "SELECT 1 FROM task_inputs WHERE state = 'pending' AND root_id = ? LIMIT 1"
        return self._db.row(below, [root_id]) is not None

    def cascade_of(self, record_id: int) -> list[Input]:
        return self._where("record_id = ? AND key <> ''", [record_id], " ORDER BY page_number, id")

    def following_pages(self, record_id: int, key: str) -> list[Input]:
        return self._where("record_id = ? AND key = ? AND kind = ?", [record_id, key, FOLLOWING])

    def starts(self, task: str) -> list[Input]:
        return self._where("record_id = 0 AND page_number = 1 AND task = ?", [task], " ORDER BY id")

    def failures(self, task: str, round_number: int) -> list[Input]:
        return self._where("state = 'failed' AND task = ? AND round = ?", [task, round_number], " ORDER BY id")

    def forget_starts(self, task: str) -> None:
        """Lets the start pages, and those that follow them, be read afresh."""
        self._db.execute("DELETE FROM task_inputs WHERE record_id = 0 AND task = ? AND state <> 'pending'", [task])

    def partly_read(self, task: str, round_number: int) -> list[Input]:
        """The pages of lists whose result tells of something that was left out."""
        noted = "task = ? AND round = ? AND kind = ? AND state = 'done' AND result <> '{}'"
        return self._where(noted, [task, round_number, FILTER], " ORDER BY id")

    def forget_children(self, record_id: int) -> None:
        """Lets the pages that the record hands to other filters be read afresh."""
        forgetting = "DELETE FROM task_inputs WHERE record_id = ? AND kind = ? AND state <> 'pending'"
        self._db.execute(forgetting, [record_id, FILTER])

    def forget_following(self, record_id: int) -> None:
        self._db.execute(f"DELETE FROM task_inputs WHERE record_id = ? AND kind = '{FOLLOWING}'", [record_id])

    def abandon(self, task: str, problem: Reason) -> None:
        failing = "UPDATE task_inputs SET state = 'failed', problem = ? WHERE state = 'pending' AND task = ?"
        self._db.execute(failing, [dump_reason(problem), task])

    def _where(self, condition: str, values: Values, ending: str = "") -> list[Input]:
        rows = self._db.named_rows(_NAMES, f"FROM task_inputs WHERE {condition}{ending}", values)
        return [
            Input(**row | {"result": json.loads(row["result"]), "problem": load_reason(row["problem"])}) for row in rows
        ]
