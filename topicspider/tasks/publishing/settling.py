"""Decides what becomes of each record, once all that it needs has been fetched."""

import json
from collections.abc import Callable, Sequence

from topicspider.analysis.text.words import fold
from topicspider.store.tasks import TaskStore
from topicspider.store.tasks import records as states
from topicspider.store.tasks.inputs import DONE, FAILED, FOLLOWING, RELATED, Input
from topicspider.store.tasks.records import FOUND, SETTLED, WHOLE, Record
from topicspider.tasks.publishing.assembly import Assembled, Assembler
from topicspider.tasks.run.cascade import localised
from topicspider.tasks.run.rounds import page_record
from topicspider.tasks.spec.model import KEPT, Filter, Key, Task
from topicspider.wording.reasons import Reason

_BATCH = 100
_INHERITED_CHARACTERS = 300  # of each ancestor's value, for search


class Settler:
    def __init__(self, task: Task, store: TaskStore) -> None:
        self.task, self.store = task, store
        self.assembler = Assembler(task, store)

    def settle(self, with_pages: bool = True) -> None:
        """Kept pages are left out while a crawl runs, as later pages may still be merged into them."""
        if with_pages and (KEPT in self.assembler.steps or self.task.children(KEPT)):
            for url, changed_at in self.store.pages.changes():
                self.note_page(url, changed_at)
        self._each(self.store.records.whole_ids(self.task.id), self._make_whole)
        self._each(self.store.records.unsettled_ids(self.task.id), self._settle)

    def note_page(self, url: str, changed_at: float) -> Record:
        """Gives a kept page its record, to be settled if it is new or has changed."""
        with self.store.db.transaction():
            new = page_record(self.task, url)
            record = self.store.records.find(new.identity) or new
            if record.stage == FOUND or record.seen_at < changed_at or record.state == states.DELETED:
                record.stage, record.seen_at = WHOLE, self.store.db.now()
                self.store.records.save(record)
        return record

    def judge(self, record: Record) -> None:
        assembled = self.assembler.assemble(record)
        record.stage, record.missing = SETTLED, assembled.missing
        record.state = self._state(record, assembled)
        if record.state not in states.OUTBOX:
            record.error = None
        self.store.records.save(record)
        own = f"{record.filter}."
        texts = [
            value if name.startswith(own) else value[:_INHERITED_CHARACTERS]
            for name, value in assembled.gathered.values.items()
            if value
        ]
        self.store.records.index(record.id, fold("\n".join(texts)))

    def _state(self, record: Record, assembled: Assembled) -> str:
        if assembled.gathered.is_deleted:
            return states.PUBLISHED if record.published_at else states.DELETED
        if self.assembler.due(assembled.deliveries):
            if record.state in states.OUTBOX:
                return record.state
            return states.HELD if self.task.database and self.task.database.review else states.WAITING
        if assembled.missing:
            return states.INCOMPLETE
        if record.published_at:
            return states.PUBLISHED
        return states.KNOWN if assembled.deliveries else states.READ

    def _make_whole(self, record: Record) -> None:
        reader = self.task.filter(record.filter)
        if record.stage != FOUND or (reader is None and record.filter == KEPT):
            return
        if reader and any(key.cascade for key in reader.keys):
            _join_subtasks(reader, record, self.store.inputs.cascade_of(record.id))
        record.stage = WHOLE
        self.store.records.save(record)

    def _settle(self, record: Record) -> None:
        parent = self.store.records.get(record.parent_id)
        if record.stage != WHOLE or (parent and parent.stage != SETTLED):
            return
        if not self._awaits_descendants(record):
            self.judge(record)

    def _awaits_descendants(self, record: Record) -> bool:
        if not self.assembler.joins_siblings(record.filter):
            return False
        return self.store.inputs.has_pending_below(record.root_id) or self._has_unjoined_below(record)

    def _has_unjoined_below(self, record: Record) -> bool:
        records = self.store.records
        children = [one for child in self.task.children(record.filter) for one in records.children(record.id, child.id)]
        return any(one.stage == FOUND or self._has_unjoined_below(one) for one in children)

    def _each(self, record_ids: Sequence[int], handle: Callable[[Record], None]) -> None:
        for start in range(0, len(record_ids), _BATCH):
            with self.store.db.transaction():
                for record in map(self.store.records.get, record_ids[start : start + _BATCH]):
                    assert record
                    handle(record)


def _join_subtasks(reader: Filter, record: Record, inputs: list[Input]) -> None:
    record.joined, record.localised = {}, {}
    if inputs:
        record.problem = None
    for key in reader.keys:
        if key.cascade:
            _join(key, record, [one for one in inputs if one.key == key.id])


def _join(key: Key, record: Record, inputs: list[Input]) -> None:
    value = record.found.get(key.id)
    following = [one for one in inputs if one.kind == FOLLOWING]
    if lost := next((one for one in following if one.state == FAILED), None):
        # A text that is cut short must not be published as if it were whole.
        record.problem = Reason("following_page_lost", address=lost.address, cause=lost.problem)
        value = record.joined[key.id] = None
    elif value is not None and following:
        value = record.joined[key.id] = "\n".join(
            filter(None, [value, *(one.result.get("value") for one in following)])
        )
    done = [one for one in inputs if one.state == DONE]
    files = [{"url": one.address, "kind": one.kind, **one.result} for one in done if one.is_file]
    related = [{"url": one.address, **one.result} for one in done if one.kind == RELATED]
    record.localised[f"{key.id}.files"] = json.dumps(files, ensure_ascii=False)
    record.localised[f"{key.id}.related"] = json.dumps(related, ensure_ascii=False)
    copies = {one.address: str(one.result["path"]) for one in done if one.is_file}
    if value and copies and key.format == "html":
        record.localised[key.id] = localised(value, copies)
    elif value in copies:
        record.localised[key.id] = copies[value]
