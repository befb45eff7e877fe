"""The records that tasks have read, and how far each is on its way to the user's database."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from functools import reduce

from topicspider.store.db.database import Database, Values
from topicspider.wording.messages import N_, Message, dump_message, load_message
from topicspider.wording.reasons import Reason, dump_reason, load_reason

# A record's stage in the current round.
FOUND = 0  # its cascade may still be fetching
WHOLE = 1
SETTLED = 2  # its state is decided

READING = "reading"
READ = "read"  # no statement belongs to it
INCOMPLETE = "incomplete"
HELD = "held"  # for review
WAITING = "waiting"
SENDING = "sending"
REFUSED = "refused"
PUBLISHED = "published"
CHANGED = "changed"  # since it was published, so its row is out of date
LOST = "lost"  # it was published, and the database no longer has it
REMOVABLE = "removable"  # deleted, while its row is still there
KNOWN = "known"  # another record with its hash was published
OUTDATED = "outdated"  # never published, and a later round read something else in its place
DELETED = "deleted"  # by a person
OUTBOX = [WAITING, SENDING, REFUSED]
STATES = (READING, READ, INCOMPLETE, HELD, *OUTBOX, PUBLISHED, CHANGED, LOST, REMOVABLE, KNOWN, OUTDATED, DELETED)

# What people count as a record: its latest reading, with a list's row and its detail page as one. Of those two, the
# one that is published stands for both.
_LISTED = f"""(r.state IN ('{WAITING}', '{SENDING}', '{REFUSED}') OR r.is_replaced = 0) AND r.state <> '{OUTDATED}'
    AND (r.state IN ('{REFUSED}', '{REMOVABLE}') OR NOT EXISTS (
        SELECT 1 FROM task_records same JOIN task_records child ON child.parent_id = same.id
        WHERE same.identity = r.identity AND child.state <> '{OUTDATED}'
        AND (r.state IN ('{READ}', '{READING}') OR child.state NOT IN ('{READ}', '{READING}'))))
    AND (r.state NOT IN ('{READ}', '{READING}') OR NOT EXISTS (
        SELECT 1 FROM task_records parent
        WHERE parent.id = r.parent_id AND parent.state NOT IN ('{READ}', '{READING}')))"""

_JSON = ("missing", "found", "joined", "localised")
_BATCH = 200
_COUNTED = {
    "read": N_("{count:,} records read"),
    PUBLISHED: N_("{count:,} newly published"),
    "updated": N_("{count:,} updated"),
    "removed": N_("{count:,} removed"),
    CHANGED: N_("{count:,} out of date"),
    LOST: N_("{count:,} missing from the database"),
    REMOVABLE: N_("{count:,} deleted but still in the database"),
    "needs_login": N_("{count:,} not read as a login is needed"),
    INCOMPLETE: N_("{count:,} incomplete"),
    REFUSED: N_("{count:,} refused"),
    WAITING: N_("{count:,} waiting"),
    HELD: N_("{count:,} held for review"),
    "left": N_("{count:,} left for the next run"),
    "empty": N_("{count:,} rows gave no record"),
    "cut": N_("the page limit cut {count:,} of the lists short"),
}
_SINGULAR = {("read", 1): N_("{count:,} record read"), ("empty", 1): N_("{count:,} row gave no record")}


def summary_of(counts: Mapping[str, int]) -> Message | None:
    """What became of a run's records, if `counts` tells of any."""
    parts = [
        Message(_SINGULAR.get((name, counts[name]), words), count=counts[name])
        for name, words in _COUNTED.items()
        if name in counts
    ]
    if not parts:
        return None
    return reduce(lambda first, second: Message("{first}, {second}", first=first, second=second), parts)


@dataclass(slots=True)
class Record:
    """One reading of a record."""

    task: str
    filter: str
    digest: str  # the same for the same values under the same parent
    slot: str  # what edits belong to; a reading takes it over from the one that it replaces
    url: str
    found: dict[str, str | None]  # as read from its page
    parent_id: int = 0
    root_id: int = 0
    position: int = 0  # among the records of its input
    round: int = 0
    generation: int = 0
    stage: int = FOUND
    state: str = READING
    problem: Reason | None = None  # why its page gave no values
    error: str | None = None  # what the database answered
    seen_at: float = 0
    published_at: float | None = None
    missing: list[str] = field(default_factory=list)
    joined: dict[str, str | None] = field(default_factory=dict)  # the values that following pages lengthened
    localised: dict[str, str | None] = field(default_factory=dict)  # those that refer to local copies
    identity: str = ""  # the same for all readings of one record
    is_replaced: int = 0  # another reading stands for the record
    id: int = 0


_NAMES = [column.name for column in fields(Record)]


class TaskRecords:
    def __init__(self, db: Database) -> None:
        self._db = db

    def save(self, record: Record) -> None:
        with self._db.transaction():
            record.id = record.id or self._db.take_id("task_records")
            record.root_id = record.root_id or record.id
            row = asdict(record) | {"problem": dump_reason(record.problem), "error": dump_message(record.error)}
            self._db.upsert(
                "task_records", "id", row | {name: json.dumps(row[name], ensure_ascii=False) for name in _JSON}
            )

    def set_state(self, record_id: int, state: str, error: str | None = None) -> None:
        self._db.execute(
            "UPDATE task_records SET state = ?, error = ? WHERE id = ?", [state, dump_message(error), record_id]
        )

    def mark_published(self, record_id: int) -> None:
        marking = f"UPDATE task_records SET state = '{PUBLISHED}', error = NULL, published_at = ? WHERE id = ?"
        self._db.execute(marking, [self._db.now(), record_id])

    def get(self, record_id: int) -> Record | None:
        return next(iter(self._where("id = ?", [record_id])), None)

    def find(self, digest: str) -> Record | None:
        return next(iter(self._where("digest = ?", [digest])), None)

    def latest(self, identity: str) -> Record | None:
        return next(iter(self._where("identity = ? AND is_replaced = 0 ORDER BY id DESC", [identity])), None)

    def readings(self, identity: str) -> list[Record]:
        return self._where("identity = ? ORDER BY id", [identity])

    def read_before(self, record: Record, round_number: int, limit: int | None = None) -> list[Record]:
        """What its filter gave under the same parent in the last round before, and has not given again since."""
        parent = self.get(record.parent_id) if record.parent_id else None
        parents = [one.id for one in self.readings(parent.identity)] if parent else [0]
        under, values = "parent_id IN ? AND filter = ? AND task = ?", [parents, record.filter, record.task]
        last = f"SELECT round FROM task_records WHERE {under} AND round < ? ORDER BY round DESC LIMIT 1"
        ending = f" LIMIT {limit}" if limit else ""
        return self._where(f"{under} AND round = ({last}) AND is_replaced = 0{ending}", [*values * 2, round_number])

    def replace_others(self, record: Record) -> None:
        """It alone stands for its record from now on."""
        replacing = "UPDATE task_records SET is_replaced = 1 WHERE identity = ? AND id <> ? AND is_replaced = 0"
        self._db.execute(replacing, [record.identity, record.id])

    def choose_latest(self, task: str) -> None:
        """After identities have changed. A reading that failed stands for a record only if all did."""
        self._db.execute(
            "UPDATE task_records SET is_replaced = CASE WHEN id IN (SELECT id FROM (SELECT id, row_number() OVER"
            " (PARTITION BY identity ORDER BY problem IS NULL DESC, round DESC, is_replaced, id) AS place"
            " FROM task_records WHERE task = ?) ranked WHERE place = 1) THEN 0 ELSE 1 END WHERE task = ?",
            [task, task],
        )

    def replace_earlier(self, task: str, slot: str | None = None) -> None:
        """For a task without identifying keys, in which a page that is read under a changed row has a new identity."""
        condition, values = _equal(slot=slot) if slot else _equal(task=task)
        self._db.execute(
            f"UPDATE task_records AS r SET is_replaced = 1 WHERE {condition} AND is_replaced = 0 AND EXISTS (SELECT 1"
            " FROM task_records later WHERE later.slot = r.slot AND later.round > r.round AND later.problem IS NULL)",
            values,
        )

    def last_published(self, task: str) -> float:
        return self._db.value("SELECT max(published_at) FROM task_records WHERE task = ?", [task]) or 0

    def lineage(self, record: Record) -> list[Record]:
        """From the topmost ancestor down to the record."""
        parent = self.get(record.parent_id) if record.parent_id else None
        return [*self.lineage(parent), record] if parent else [record]

    def children(self, record_id: int, filter_id: str, prefer_read: bool = False) -> list[Record]:
        """Those of the latest round that gave any; with `prefer_read`, of the latest that could read their page."""
        under = "parent_id = ? AND filter = ?"
        last = "coalesce(max(CASE WHEN problem IS NULL THEN round END), max(round))" if prefer_read else "max(round)"
        latest = f"{under} AND round = (SELECT {last} FROM task_records WHERE {under}) ORDER BY position, id"
        return self._where(latest, [record_id, filter_id] * 2)

    def has_company(self, record: Record) -> bool:
        """Whether its input gave other records too."""
        if record.position or not record.parent_id:
            return bool(record.position)
        others = "SELECT 1 FROM task_records WHERE parent_id = ? AND filter = ? AND round = ? AND position > 0 LIMIT 1"
        return self._db.row(others, [record.parent_id, record.filter, record.round]) is not None

    def whole_ids(self, task: str) -> list[int]:
        """Records whose cascade has nothing more to fetch."""
        return self._db.column(
            "SELECT id FROM task_records r WHERE task = ? AND stage < 2 AND stage = 0 AND NOT EXISTS"
            " (SELECT 1 FROM task_inputs WHERE record_id = r.id AND state = 'pending' AND key <> '') ORDER BY id",
            [task],
        )

    def unsettled_ids(self, task: str) -> list[int]:
        return self._db.column(
            "SELECT id FROM task_records WHERE task = ? AND stage < 2 AND stage = 1 ORDER BY id", [task]
        )

    def by_level(self, record_ids: Sequence[int]) -> list[list[int]]:
        """First those whose parents are not among them, then their children, and so on."""
        levels: dict[int, int] = {}
        select = "SELECT id, parent_id FROM task_records WHERE id IN ? ORDER BY id"
        for record_id, parent_id in self._db.rows(select, [list(record_ids)]):
            levels[record_id] = levels.get(parent_id, -1) + 1
        return [[one for one in levels if levels[one] == level] for level in sorted(set(levels.values()))]

    def ids_in(self, task: str, states: list[str]) -> list[int]:
        # For ORDER BY, SQLite would read the whole table.
        return sorted(self._db.column("SELECT id FROM task_records WHERE state IN ? AND task = ?", [states, task]))

    def listed_ids(self, states: Sequence[str]) -> list[int]:
        listed = f"SELECT id FROM task_records r WHERE state IN ? AND {_LISTED} ORDER BY id"
        return self._db.column(listed, [list(states)])

    def ids_in_slot(self, slot: str) -> list[int]:
        return self._db.column("SELECT id FROM task_records WHERE slot = ? ORDER BY id", [slot])

    def child_ids(self, record_id: int) -> list[int]:
        return self._db.column("SELECT id FROM task_records WHERE parent_id = ? ORDER BY id", [record_id])

    def reopen(self, record_ids: list[int]) -> None:
        """Has these records and their ancestors settled anew."""
        while record_ids:
            self._db.execute(f"UPDATE task_records SET stage = {FOUND} WHERE id IN ?", [record_ids])
            record_ids = self._db.column("SELECT parent_id FROM task_records WHERE id IN ?", [record_ids])

    def retire_outdated(self, task: str) -> None:
        self._db.execute(
            f"UPDATE task_records AS r SET state = '{OUTDATED}' WHERE task = ? AND published_at IS NULL"
            f" AND state IN ('{INCOMPLETE}', '{HELD}') AND EXISTS (SELECT 1 FROM task_records later"
            " WHERE later.slot = r.slot AND later.round > r.round AND later.problem IS NULL)",
            [task],
        )
        self._db.execute(
            f"UPDATE task_records AS r SET state = '{OUTDATED}' WHERE task = ? AND state = '{INCOMPLETE}'"
            " AND problem IS NOT NULL AND EXISTS (SELECT 1 FROM task_records parent"
            " JOIN task_records same ON same.identity = parent.identity"
            " JOIN task_records later ON later.parent_id = same.id WHERE parent.id = r.parent_id"
            " AND later.filter = r.filter AND later.round > r.round"
            " AND (same.id = parent.id OR later.problem IS NULL))",
            [task],
        )

    def index(self, record_id: int, words: str) -> None:
        self._db.upsert("task_words", "record_id", {"record_id": record_id, "words": words})

    def counts(self, task: str | None = None, round_number: int | None = None) -> dict[str, int]:
        condition, values = _equal(task=task, round=round_number)
        counting = f"SELECT state, count(*) FROM task_records r WHERE {condition} AND {_LISTED} GROUP BY state"
        return dict(self._db.rows(counting, values))

    def newest(
        self,
        task: str | None = None,
        states: Sequence[str] = (),
        words: Sequence[str] = (),
        limit: int = 50,
        offset: int = 0,
        round_number: int | None = None,
    ) -> list[Record]:
        condition, values = _equal(task=task, round=round_number)
        condition += f" AND {_LISTED}"
        if states:
            condition, values = f"{condition} AND state IN ?", [*values, list(states)]
        for word in words:
            condition += " AND EXISTS (SELECT 1 FROM task_words WHERE record_id = r.id AND words LIKE ? ESCAPE '!')"
            values.append(f"%{word.replace('!', '!!').replace('%', '!%').replace('_', '!_')}%")
        return self._where(f"{condition} ORDER BY id DESC LIMIT ? OFFSET ?", [*values, limit, offset])

    def each(self, task: str | None = None, only_listed: bool = False) -> Iterator[Record]:
        condition, values = _equal(task=task)
        condition += f" AND {_LISTED}" * only_listed
        last_id = 0
        while batch := self._where(f"{condition} AND id > ? ORDER BY id LIMIT ?", [*values, last_id, _BATCH]):
            yield from batch
            last_id = batch[-1].id

    def _where(self, condition: str, values: Values) -> list[Record]:
        rows = self._db.named_rows(_NAMES, f"FROM task_records r WHERE {condition}", values)
        for row in rows:
            row |= {name: json.loads(row[name]) for name in _JSON} | {"problem": load_reason(row["problem"])}
            row["error"] = load_message(row["error"])
        return [Record(**row) for row in rows]


def _equal(**columns: object) -> tuple[str, list[object]]:
    given = {name: value for name, value in columns.items() if value is not None}
    return " AND ".join(f"{name} = ?" for name in given) or "1 = 1", list(given.values())


@dataclass(frozen=True)
class RecordEdit:
    """A person's corrections."""

    version: int = 0
    deleted: bool = False
    changes: dict[str, str] = field(default_factory=dict)


class TaskEdits:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, slot: str) -> RecordEdit:
        row = self._db.row("SELECT version, deleted, changes FROM task_edits WHERE slot = ?", [slot])
        return RecordEdit(row[0], bool(row[1]), json.loads(row[2])) if row else RecordEdit()

    def put(self, slot: str, edit: RecordEdit) -> None:
        row = {"slot": slot, "version": edit.version, "deleted": int(edit.deleted), "changes": json.dumps(edit.changes)}
        self._db.upsert("task_edits", "slot", row)
