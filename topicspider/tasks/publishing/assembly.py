"""Gathers a record's values, with its ancestors' and people's edits, into the rows that its statements need."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import product
from urllib.parse import urldefrag

from topicspider.store.review.history import Subject
from topicspider.store.tasks import TaskStore
from topicspider.store.tasks.records import OUTBOX, Record
from topicspider.store.tasks.sent import RowKey
from topicspider.tasks.run.filters import Values
from topicspider.tasks.spec.model import KEPT, KEPT_KEYS, Task
from topicspider.tasks.spec.statements import ASSOCIATES, filter_of
from topicspider.tasks.spec.steps import PublishStep, hashes_of, steps_by_filter
from topicspider.tasks.spec.tables import columns_of


@dataclass
class Gathered:
    """Every name is FILTER.KEY."""

    values: Values = field(default_factory=dict)
    # As the site gave them. Hashes are made of these, so that neither an edit nor a local path makes a record new.
    originals: Values = field(default_factory=dict)
    crowded: set[str] = field(default_factory=set)  # the filters whose input gave further records
    absent: set[str] = field(default_factory=set)
    is_deleted: bool = False
    identified: set[str] = field(default_factory=set)  # the filters whose record has an identifying value

    @classmethod
    def union(cls, parts: Iterable["Gathered"]) -> "Gathered":
        whole = cls()
        for part in parts:
            whole.values |= part.values
            whole.originals |= part.originals
            whole.crowded |= part.crowded
            whole.absent |= part.absent
            whole.identified |= part.identified
            whole.is_deleted |= part.is_deleted
        return whole

    def lacks(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name in self.absent or name not in self.values]


@dataclass(frozen=True)
class Delivery:
    step: PublishStep
    values: Values
    hashes: tuple[str, ...]
    earlier_hashes: tuple[str, ...] = ()  # that it may have had when 0.1.0 published it
    row_key: RowKey | None = None  # in a <table>

    @property
    def known_by(self) -> list[str]:
        return [*self.hashes, *self.earlier_hashes]


@dataclass
class Assembled:
    gathered: Gathered
    deliveries: list[Delivery]  # of the steps that have all their values
    missing: list[str]


class Assembler:
    def __init__(self, task: Task, store: TaskStore) -> None:
        self.task, self.store = task, store
        self.steps = steps_by_filter(task)
        self._used_names = {name for steps in self.steps.values() for step in steps for name in step.names}
        self._columns = columns_of(task) if task.database and task.database.table else {}
        self._keys = {f"{one.id}.{key.id}" for one in task.filters for key in one.keys}
        self._links = {one.source for one in task.filters} | {
            f"{one.id}.{key.id}" for one in task.filters for key in one.keys if key.format == "address"
        }
        # A person's upsert finds its row by the link as 0.1.0 sent it. With the fragment, it would add a second row.
        has_upsert = any(step.replaces and step.statement for steps in self.steps.values() for step in steps)
        self._sends_bare_links = has_upsert and store.bare_links_round(task.id) > 0

    def assemble(self, record: Record) -> Assembled:
        gathered = Gathered.union(map(self.gather, self.store.records.lineage(record)))
        deliveries, missing = [], []
        for step in self.steps.get(record.filter, []):
            for row in self._rows(record, gathered, step):
                if lacking := row.lacks(step.names):
                    missing += lacking
                else:
                    deliveries.append(self._delivery(step, row))
        if not self.steps and not self.task.children(record.filter):
            missing = sorted(gathered.absent)
        return Assembled(gathered, deliveries, list(dict.fromkeys(missing)))

    def _delivery(self, step: PublishStep, row: Gathered) -> Delivery:
        hashes = hashes_of(self.task, step, row.originals, row.crowded)
        # 0.1.0 hashed links without their fragments.
        bare = {name: urldefrag(value).url for name in self._links if (value := row.originals.get(name))}
        earlier = hashes_of(self.task, step, row.originals | bare, row.crowded)
        if self._sends_bare_links:
            unedited = {name: link for name, link in bare.items() if row.values.get(name) == row.originals[name]}
            return Delivery(step, row.values | unedited, earlier)
        if not self._columns:
            return Delivery(step, row.values, hashes, () if earlier == hashes else earlier)
        earlier += hashes_of(self.task, replace(step, label=step.label.replace("#1", "#2")), row.originals, row.crowded)
        identifying = self._identifying(row)
        row_key = {column: row.values[name] for column, name in self._columns.items() if name in identifying}
        return Delivery(step, row.values, (), hashes + earlier, row_key)

    def _identifying(self, row: Gathered) -> set[str]:
        """The values that tell a table's row from others: those that make the identities of its records."""
        names = {f"{KEPT}.url"} if not self.task.filter(KEPT) else set()
        chosen = {name for name in self.task.identifying_keys if filter_of(name) in row.identified}
        named = {ancestor for name in chosen for ancestor in self.task.lineage(filter_of(name))}
        for one in self.task.filters:
            if one.id not in named and (one.limit != 1 or one.urls):
                names |= {f"{one.id}.{key.id}" for key in one.keys}
        return names | (chosen & self._keys)

    def joins_siblings(self, filter_id: str) -> bool:
        return any(len(step.tips) > 1 for step in self.steps.get(filter_id, []))

    def gather(self, record: Record) -> Gathered:
        """The record's own values."""
        is_page = record.filter == KEPT and not self.task.filter(KEPT)
        gathered = self._gather_page(record) if is_page else self._gather_record(record)
        name = f"{record.filter}.{ASSOCIATES}"
        if name in self._used_names and name not in gathered.values:
            owner = Subject("page", record.url) if is_page else Subject("record", record.slot)
            gathered.values[name] = json.dumps(self.store.associations(owner).urls(), ensure_ascii=False)
        return gathered

    def _gather_record(self, record: Record) -> Gathered:
        reader = self.task.filter(record.filter)
        edit = self.store.edits.get(record.slot)
        originals = record.found | record.joined
        values = originals | record.localised | edit.changes
        absent = {f"{record.filter}.{key}" for key, value in values.items() if value is None}
        for key in reader.keys if reader else ():
            is_new_column = bool(self._columns) and key.id not in values  # the record was read before the key was added
            if is_new_column or (key.default == "" and not values.get(key.id)):
                values[key.id] = None
        # What stands in for a value that the site did not give must still tell one record from another.
        originals = {key: record.url if originals.get(key) is None else originals[key] for key in values}
        named = [{f"{record.filter}.{key}": value for key, value in one.items()} for one in (values, originals)]
        crowded = {record.filter} if self.task.hashcode and self.store.records.has_company(record) else set()
        is_identified = any(
            record.found[key] for key in record.found if f"{record.filter}.{key}" in self.task.identifying_keys
        )
        return Gathered(named[0], named[1], crowded, absent, edit.deleted, {record.filter} if is_identified else set())

    def _gather_page(self, record: Record) -> Gathered:
        """A page is known by its address, unless <hashcode> says otherwise. An unknown field is NULL."""
        fields = self.store.pages.values(record.url)
        values = {f"{KEPT}.{key}": (fields or record.found).get(key) for key in KEPT_KEYS}
        originals = {name: value if name in self.task.hashcode else record.url for name, value in values.items()}
        return Gathered(values, originals, is_deleted=fields is None)

    def _rows(self, record: Record, gathered: Gathered, step: PublishStep) -> list[Gathered]:
        wanted = {filter_id for tip in step.tips for filter_id in self.task.lineage(tip)}
        is_owed = record.state in OUTBOX  # a row that waits is not lost with a page that can no longer be read
        return [Gathered.union([gathered, below]) for below in self._below(record, wanted, is_owed)]

    def _below(self, record: Record, wanted: set[str], is_owed: bool) -> list[Gathered]:
        """Every combination of the record's descendants in the `wanted` filters."""
        branches = []
        for child in self.task.children(record.filter):
            if child.id in wanted:
                rows = [
                    Gathered.union([self.gather(one), below])
                    for one in self.store.records.children(record.id, child.id, prefer_read=is_owed)
                    for below in self._below(one, wanted, is_owed)
                ]
                branches.append([row for row in rows if not row.is_deleted] or [Gathered()])
        return [Gathered.union(parts) for parts in product(*branches)]
