"""All that a crawl's database holds of its tasks."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from topicspider.store.db.database import Database
from topicspider.store.db.sqlite import Sqlite
from topicspider.store.review.associations import Associations
from topicspider.store.review.history import Subject
from topicspider.store.tasks.inputs import TaskInputs
from topicspider.store.tasks.records import CHANGED, PUBLISHED, REMOVABLE, Record, TaskEdits, TaskRecords
from topicspider.store.tasks.sent import SentRecords
from topicspider.wording.reasons import Reason

_PUBLISHER_LOCK = "1, hashtext(current_schema())"
_PAGE_FIELDS = ("url", "title", "text", "author", "published", "source", "language", "keywords", "score", "matched")
# Articles whose next page is still to be fetched.
_UNFINISHED = (
    "SELECT coalesce(p.same_as_id, p.url_id) FROM parts JOIN pages p ON p.url_id = parts.url_id"
    " JOIN urls next ON next.id = parts.next_id WHERE next.state IN (0, 1)"
)


class TaskStore:
    def __init__(self, db: Database) -> None:
        self.db = db
        self.inputs = TaskInputs(db)
        self.records = TaskRecords(db)
        self.edits = TaskEdits(db)
        self.sent = SentRecords(db)
        self.pages = KeptPages(db)

    def associations(self, owner: Subject) -> Associations:
        return Associations(self.db, owner)

    def note_file(self, task: str, file: Path | None) -> None:
        """The task itself is not stored, as it may hold secrets."""
        self.db.upsert("tasks", "id", {"id": task, "file": str(file) if file else None})

    def round_of(self, task: str) -> int:
        return self.db.value("SELECT round FROM tasks WHERE id = ?", [task]) or 0

    def open_round(self, task: str, digest: str) -> int:
        """Continues the round that a stopped run left open, unless the task's filters have changed since."""
        with self.db.transaction():
            stored = self.db.row("SELECT round, is_open, digest FROM tasks WHERE id = ?", [task])
            number, is_open, old_digest = stored or (0, False, digest)
            if old_digest != digest:
                self.inputs.abandon(task, Reason("task_changed"))
            is_new = old_digest != digest or not is_open
            number += is_new
            row = {"id": task, "digest": digest, "round": number, "is_open": 1, "begun_at": self.db.now()}
            row |= {"generation": self.generation(task) + is_new, "continues_generation": int(not is_new)}
            self.db.upsert("tasks", "id", row | ({"rules_round": number} if old_digest != digest else {}))
        return number

    def has_new_rules(self, task: str) -> bool:
        """Whether its filters were changed since the round before."""
        return bool(self.db.value("SELECT 1 FROM tasks WHERE id = ? AND rules_round = round", [task]))

    def generation(self, task: str) -> int:
        """Counts the states in which its runs have found the site. Within one, each record has one set of values."""
        return self.db.value("SELECT generation FROM tasks WHERE id = ?", [task]) or 0

    def note_new_rows(self, task: str) -> int:
        """A start page has rows that this round has not read. Returns their generation: after a stop, a new one."""
        generation = self.db.value("SELECT generation + continues_generation FROM tasks WHERE id = ?", [task]) or 0
        self.db.execute("UPDATE tasks SET generation = ?, continues_generation = 0 WHERE id = ?", [generation, task])
        return generation

    def begun_at(self, task: str) -> float:
        """When its latest run began."""
        return self.db.value("SELECT begun_at FROM tasks WHERE id = ?", [task]) or 0

    def bare_links_round(self, task: str) -> int:
        """The last round in which 0.1.0 read links, which it stored without their fragments."""
        return self.db.value("SELECT bare_links_round FROM tasks WHERE id = ?", [task]) or 0

    def shape(self, task: str) -> str | None:
        return self.db.value("SELECT shape FROM tasks WHERE id = ?", [task])

    def set_shape(self, task: str, shape: str) -> None:
        self.db.upsert("tasks", "id", {"id": task, "shape": shape})

    def is_newer(self, record: Record) -> bool:
        """Whether the record, or the kept page that it stands for, was changed after it was published."""
        subjects = [record.url, *(one.slot for one in self.records.lineage(record))]
        changed_at = self.db.value("SELECT max(made_at) FROM edit_history WHERE subject IN ?", [subjects]) or 0
        if record.found == {"url": record.url}:
            changed_at = max(
                changed_at, self.db.value("SELECT changed_at FROM records WHERE url = ?", [record.url]) or 0
            )
        return changed_at > (record.published_at or 0)

    def close_round(self, task: str) -> None:
        self.db.execute("UPDATE tasks SET is_open = 0 WHERE id = ?", [task])

    def files(self) -> dict[str, str | None]:
        """From the id of each task that has run here to the file that held it."""
        return dict(self.db.rows("SELECT id, file FROM tasks ORDER BY id"))

    def moves(self, task: str) -> dict[str, str]:
        return dict(self.db.rows("SELECT address, target FROM task_moves WHERE task = ?", [task]))

    def set_move(self, task: str, address: str, target: str | None) -> None:
        with self.db.transaction():
            self.db.execute("DELETE FROM task_moves WHERE task = ? AND address = ?", [task, address])
            if target:
                self.db.execute("INSERT INTO task_moves VALUES (?, ?, ?)", [task, address, target])

    @contextmanager
    def publishing(self) -> Iterator[None]:
        """Lets one process publish at a time. A process that dies gives the lock up."""
        if isinstance(self.db, Sqlite):
            with FileLock(self.db.path.with_name("publish.lock")):
                yield
            return
        self.db.execute(f"SELECT pg_advisory_lock({_PUBLISHER_LOCK})")
        try:
            yield
        finally:
            self.db.execute(f"SELECT pg_advisory_unlock({_PUBLISHER_LOCK})")


class KeptPages:
    """A topic crawl's kept pages, as publishing reads them: with people's edits applied."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def values(self, url: str) -> dict[str, str | None] | None:
        """None unless the page is kept."""
        for row in self._db.named_rows(_PAGE_FIELDS, "FROM records WHERE url = ? AND verdict = 'kept'", [url]):
            lists = {name: ", ".join(json.loads(row[name] or "[]")) for name in ("keywords", "matched")}
            return {name: None if value in (None, "") else str(value) for name, value in (row | lists).items()}
        return None

    def changes(self) -> list[tuple[str, float]]:
        """Each whole and settled kept page's address, and when its text last changed."""
        kept = f"SELECT url, changed_at FROM records WHERE verdict = 'kept' AND id NOT IN ({_UNFINISHED})"
        return self._db.rows(f"{kept} AND id NOT IN (SELECT url_id FROM held_back) ORDER BY id")

    def is_held_back(self, url: str) -> bool:
        """Whether its verdict or its text is settled only when a run ends."""
        return self._db.row("SELECT 1 FROM held_back JOIN urls ON id = url_id WHERE url = ?", [url]) is not None

    def dropped(self, task: str) -> list[int]:
        """The records of the pages that the task has published, and that are no longer kept."""
        return self._db.column(
            "SELECT id FROM task_records t WHERE task = ? AND state IN ? AND NOT EXISTS"
            " (SELECT 1 FROM records WHERE url = t.url AND verdict = 'kept') ORDER BY id",
            [task, [PUBLISHED, CHANGED, REMOVABLE]],
        )
