"""Decides what becomes of each record, once all that it needs has been fetched."""

import json
from collections.abc import Callable, Sequence
from functools import partial

from topicspider.analysis.text.words import fold
from topicspider.store.tasks import TaskStore
from topicspider.store.tasks import records as states
from topicspider.store.tasks.inputs import DONE, FAILED, FOLLOWING, RELATED, Input
from topicspider.store.tasks.records import FOUND, SETTLED, WHOLE, Record
from topicspider.tasks.publishing.assembly import Assembled, Assembler
from topicspider.tasks.publishing.mirror import Difference, Mirror
from topicspider.tasks.run.cascade import localised
from topicspider.tasks.run.identity import identify, page_record
from topicspider.tasks.spec.model import KEPT, Filter, Key, Task
from topicspider.tasks.spec.steps import digest
from topicspider.wording.reasons import Reason

_BATCH = 100
_INHERITED_CHARACTERS = 300  # of each ancestor's value, for search
_FOLLOWING = [states.PUBLISHED, states.KNOWN, states.CHANGED, states.LOST, states.REMOVABLE, states.HELD]


class Settler:
    def __init__(self, task: Task, store: TaskStore) -> None:
        self.task, self.store = task, store
        self.assembler = Assembler(task, store)
        self.mirror = Mirror(task, store)

    def settle(self, with_pages: bool = True) -> None:
        """Kept pages are left out while a crawl runs, as their verdicts and their later pages may still change."""
        self.catch_up()
        if with_pages and (KEPT in self.assembler.steps or self.task.children(KEPT)):
            for url, changed_at in self.store.pages.changes():
                self.note_page(url, changed_at)
        self._each(self.store.records.whole_ids(self.task.id), self._make_whole)
        self._each(self.store.records.unsettled_ids(self.task.id), self._settle)
        if with_pages:
            self.compare_pages()

    def catch_up(self) -> None:
        """Works out identities and states anew if the task, or the store's format, has changed since they were."""
        task, records = self.task, self.store.records
        keys = [(one.id, one.limit == 1, [key.id for key in one.keys]) for one in task.filters]
        shape = digest(keys, task.identifying_keys, self.mirror.destination)
        if self.store.shape(task.id) == shape:
            return
        with self.store.db.transaction():
            self._identify()
            ids = records.ids_in(task.id, list(states.STATES))
            if not self.store.sent.all(self.mirror.destination):
                published = [(one.published_at, one.id) for one in records.each(task.id) if one.published_at]
                for record in filter(None, (records.get(number) for _, number in sorted(published))):
                    self.mirror.adopt(record, self.assembler.assemble(record))
            for record in filter(None, map(records.get, ids)):
                if not task.filter(record.filter) and record.filter != KEPT:
                    records.set_state(record.id, states.OUTDATED)
                elif self.mirror.is_table and record.stage == SETTLED:
                    record.state = states.READ if record.state == states.LOST else record.state
                    self.judge(record)
            self.store.set_shape(task.id, shape)

    def compare_pages(self) -> None:
        """A kept page can be edited, cropped or judged anew without a word to its record."""

        def compare(record: Record) -> None:
            if record.stage == SETTLED and self.state_of(record) != record.state:
                self.judge(record)

        if any(step.replaces for step in self.assembler.steps.get(KEPT, [])) or self.task.children(KEPT):
            self._each(self.store.records.ids_in(self.task.id, _FOLLOWING), compare)

    def state_of(self, record: Record) -> str:
        """As it would be judged now."""
        assembled = self.assembler.assemble(record)
        return self._state(record, assembled, self.mirror.compare(record, assembled))

    def note_page(self, url: str, changed_at: float) -> Record:
        """Gives a kept page its record, to be settled if it is new or has changed."""
        with self.store.db.transaction():
            new = page_record(self.task.id, url)
            record = self.store.records.find(new.digest) or new
            if record.stage == FOUND or record.seen_at < changed_at or record.state == states.DELETED:
                record.stage, record.seen_at = WHOLE, self.store.db.now()
                self.store.records.save(record)
        return record

    def judge(self, record: Record) -> None:
        assembled = self.assembler.assemble(record)
        record.stage, record.missing = SETTLED, assembled.missing
        difference = self.mirror.compare(record, assembled)
        record.state = self._state(record, assembled, difference)
        if difference.wanted and not difference.due and not self.mirror.is_table:
            self.mirror.note_current(record, assembled.deliveries, difference.wanted)
        if record.state not in states.OUTBOX:
            record.error = None
        self.store.records.save(record)
        own = f"{record.filter}."
        texts = [
            value if name.startswith(own) else value[:_INHERITED_CHARACTERS]
            for name, value in assembled.gathered.values.items()
            if value
        ]
        if self.assembler.joins_siblings(record.filter):  # it is listed in place of its children
            texts += [value for one in assembled.deliveries for value in one.values.values() if value]
        self.store.records.index(record.id, fold("\n".join(texts)))

    def judge_again(self, record_id: int) -> None:
        with self.store.db.transaction():
            record = self.store.records.get(record_id)
            if record and record.task == self.task.id and record.stage == SETTLED:
                self.judge(record)

    def _state(self, record: Record, assembled: Assembled, difference: Difference) -> str:
        if record.is_replaced and self.mirror.is_table and self.assembler.steps.get(record.filter):
            return states.OUTDATED
        if assembled.gathered.is_deleted:
            if self.mirror.is_table:
                return states.REMOVABLE if difference.sent and not record.is_replaced else states.DELETED
            return states.PUBLISHED if record.published_at else states.DELETED
        if difference.due:
            if record.state in states.OUTBOX:
                return record.state
            if difference.sent:
                return states.CHANGED
            return states.HELD if self.task.database and self.task.database.review else states.WAITING
        if assembled.missing:
            return states.INCOMPLETE
        if record.state == states.LOST and assembled.deliveries:
            return states.LOST
        if assembled.deliveries and self.mirror.is_table:
            return states.PUBLISHED
        if record.published_at and not self.mirror.is_table:
            return states.PUBLISHED
        return states.KNOWN if assembled.deliveries else states.READ

    def _identify(self) -> None:
        records = self.store.records
        identify(self.task, self.store, records.each(self.task.id))
        records.choose_latest(self.task.id)
        if not self.task.identifying_keys:
            records.replace_earlier(self.task.id)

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
        """Children wait for a later transaction, as they read what was written for their parents."""

        def step(record_id: int) -> None:
            record = self.store.records.get(record_id)
            assert record
            handle(record)

        for start in range(0, len(record_ids), _BATCH):
            for level in self.store.records.by_level(record_ids[start : start + _BATCH]):
                self.store.db.run_together([partial(step, record_id) for record_id in level])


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
    elif value and key.format != "html" and (copy := copies.get(value.partition("#")[0])):
        record.localised[key.id] = copy
