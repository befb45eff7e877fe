"""Empties a task's outbox: each record in a transaction of its own."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

from topicspider.store.tasks import TaskStore
from topicspider.store.tasks import records as states
from topicspider.store.tasks.records import Record
from topicspider.store.tasks.sent import Sent
from topicspider.tasks.publishing.assembly import Delivery
from topicspider.tasks.publishing.destination import (
    Destination,
    RecordRejected,
    SqlDestination,
    Unavailable,
    open_destination,
)
from topicspider.tasks.publishing.mirror import Difference
from topicspider.tasks.publishing.settling import Settler
from topicspider.tasks.publishing.sources import check_publishes_pages
from topicspider.tasks.spec.model import KEPT, Task
from topicspider.tasks.spec.steps import digest
from topicspider.wording.messages import Message, words_of

logger = logging.getLogger(__name__)

_LOGGED_REFUSALS = 10


@dataclass
class PublishResult:
    published: list[int] = field(default_factory=list)
    updated: list[int] = field(default_factory=list)  # those of `published` that had a row before
    removed: list[int] = field(default_factory=list)
    problems: dict[int, str] = field(default_factory=dict)  # from record id to why it was not published
    unavailable: str | None = None  # why the database took nothing more
    fault: str | None = None  # a refusal that does not blame the record's values

    @property
    def failure(self) -> str | None:
        """Why publishing does not work at all. Single bad rows are no failure."""
        return self.unavailable or (None if self.published else self.fault)


class Outbox:
    def __init__(self, task: Task, store: TaskStore, destination: Destination) -> None:
        self.task, self.store, self.destination = task, store, destination
        self.settler = Settler(task, store)
        self.mirror = self.settler.mirror
        self.outcome = PublishResult()
        self._counted: set[str] = set()  # the identities in `outcome.published`

    def flush(self, retry: bool = True) -> None:
        """Publishes the waiting records and, if `retry`, the refused ones too."""
        wanted = states.OUTBOX if retry else [states.WAITING, states.SENDING]
        if self.task.database and not self.task.database.review:
            wanted = [*wanted, states.CHANGED]
        with self.store.publishing():
            if retry:
                self.outcome.fault = None
            self._send_all(self.store.records.ids_in(self.task.id, wanted))

    def publish(self, record_ids: list[int], again: bool = False) -> None:
        """Publishes chosen records, held or not; with `again`, even those that the database has."""
        with self.store.publishing():
            chosen = sorted(self._with_held_ancestors(record_ids))
            for record_id in chosen:
                self.settler.judge_again(record_id)  # a page may have been edited since
                record = self.store.records.get(record_id)
                if record and record.task == self.task.id and record.state in (states.HELD, states.CHANGED):
                    self.store.records.set_state(record_id, states.WAITING)
            lost = set(self.store.records.ids_in(self.task.id, [states.LOST]))
            self._send_all(chosen, set(record_ids) if again else lost)

    def remove(self, record_ids: list[int]) -> None:
        """Removes the rows of those that were deleted, from a <table>."""
        with self.store.publishing():
            for record_id in record_ids:
                self.settler.judge_again(record_id)
                record = self.store.records.get(record_id)
                if record is None or record.task != self.task.id or record.state != states.REMOVABLE:
                    continue
                try:
                    self._deliver(record, self.mirror.compare(record, self.settler.assembler.assemble(record)), [])
                except (Unavailable, RecordRejected) as error:
                    self.outcome.problems[record_id] = self.outcome.unavailable = words_of(error)
                    return
                self.store.sent.put(self.mirror.destination, record.identity, None)
                self.settler.judge_again(record_id)
                self.outcome.removed.append(record_id)

    def look_for_losses(self) -> None:
        """Marks the published records that the database no longer has. They are sent again only if someone says so."""
        records = self.store.records
        with self.store.publishing():
            published = records.ids_in(self.task.id, [states.PUBLISHED, states.LOST])
            if not published or not isinstance(self.destination, SqlDestination):
                return
            try:
                losses = self._losses(self.destination)
            except Unavailable as error:
                self.outcome.unavailable = words_of(error)
                return
            with self.store.db.transaction():
                for record in filter(None, map(records.get, published)):
                    is_lost = losses is None or record.identity in losses
                    if is_lost != (record.state == states.LOST) and (is_lost or self.mirror.is_table):
                        records.set_state(record.id, states.LOST if is_lost else states.PUBLISHED)

    def _losses(self, destination: SqlDestination) -> set[str] | None:
        """The identities of the lost records, or None for all."""
        if not self.mirror.is_table:
            return None if destination.is_empty() else set()
        sent = self.store.sent.all(self.mirror.destination)
        lacking = set(map(digest, destination.lacking(key for one in sent.values() for key in one.row_keys)))
        return {identity for identity, one in sent.items() if not lacking.isdisjoint(map(digest, one.row_keys))}

    def _with_held_ancestors(self, record_ids: list[int]) -> set[int]:
        """A record's row may refer to its parent's, so that one goes first."""
        chosen = set(record_ids)
        for record in filter(None, map(self.store.records.get, list(chosen))):
            ancestors = self.store.records.lineage(record)[:-1]
            chosen |= {one.id for one in ancestors if one.state in (states.HELD, *states.OUTBOX)}
        return chosen

    def _send_all(self, record_ids: list[int], repeated: set[int] | None = None) -> None:
        if record_ids:
            self.outcome.unavailable = None
        for record in map(self.store.records.get, self._in_sending_order(record_ids)):
            if record is None or record.task != self.task.id:
                continue
            if cause := self.outcome.unavailable or self._send(record, record.id in (repeated or ())):
                self.outcome.problems[record.id] = cause
            else:
                self.outcome.problems.pop(record.id, None)

    def _in_sending_order(self, record_ids: list[int]) -> list[int]:
        """Without <hashcode>, two readings may hit one row, so the later must go last. Parents still go first."""
        steps = [step for steps in self.settler.assembler.steps.values() for step in steps]
        if self.task.hashcode or self.mirror.is_table or not any(step.replaces for step in steps):
            return record_ids
        records = filter(None, map(self.store.records.get, record_ids))
        places = sorted((len(self.task.lineage(one.filter)), one.generation, one.id) for one in records)
        return [record_id for *_, record_id in places]

    def _send(self, record: Record, again: bool) -> str | None:
        """Returns why the record, or a part of it, is not published."""
        if hindrance := self._hindrance(record):
            return hindrance
        records, assembled = self.store.records, self.settler.assembler.assemble(record)
        difference = self.mirror.compare(record, assembled, again)
        lacking = Message("it lacks {keys}", keys=", ".join(assembled.missing)) if assembled.missing else None
        if assembled.gathered.is_deleted or not difference.due:
            self.settler.judge_again(record.id)
            return Message("it was deleted, or is not kept") if assembled.gathered.is_deleted else lacking
        if record.state == states.SENDING and not all(one.step.replaces for one in difference.due):
            logger.warning("A run died while it published the record of %s, which may now arrive twice", record.url)
        records.set_state(record.id, states.SENDING)
        try:
            self._deliver(record, difference, difference.due)
        except Unavailable as error:
            self.outcome.unavailable = words_of(error)
            records.set_state(record.id, record.state if again else states.WAITING, self.outcome.unavailable)
            return self.outcome.unavailable
        except RecordRejected as error:
            self._note_refusal(record, error, again)
            return str(error)
        with self.store.db.transaction():
            self.mirror.note_current(record, difference.due, difference.wanted)
            records.mark_published(record.id)
            if (marked := records.get(record.id)) and (state := self.settler.state_of(marked)) != marked.state:
                records.set_state(record.id, state)  # it is incomplete, or was edited meanwhile
        if not difference.sent or record.identity not in self._counted:
            self._counted.add(record.identity)
            self.outcome.published.append(record.id)
            if (
                difference.sent
                and record.state != states.LOST
                and (difference.sent.content or self._was_published(record))
            ):
                self.outcome.updated.append(record.id)
        return lacking

    def _was_published(self, record: Record) -> bool:
        """Before this delivery, in any of its readings."""
        others = (one for one in self.store.records.readings(record.identity) if one.id != record.id)
        return any(one.published_at for one in (record, *others))

    def _deliver(self, record: Record, difference: Difference, due: list[Delivery]) -> None:
        """Notes first that the record is in doubt, so that after a crash it is sent again whatever it has become."""
        sent, place = self.store.sent, (self.mirror.destination, record.identity)
        if difference.wanted or difference.sent:
            sent.put(*place, (difference.sent or Sent()).in_doubt(one.row_key for one in due if one.row_key))
        try:
            self.destination.send(due, difference.row_keys)
        except (Unavailable, RecordRejected) as error:
            if isinstance(error, Unavailable) or error.blames_values:  # a connection may also break as it commits
                sent.put(*place, difference.sent)
            raise

    def _hindrance(self, record: Record) -> str | None:
        if record.stage != states.SETTLED:
            return Message("it is still being read")
        if record.filter == KEPT and not self.task.filter(KEPT) and self.store.pages.is_held_back(record.url):
            return Message("it is settled only when the crawl's run ends")
        for ancestor in self.store.records.lineage(record)[:-1]:
            if ancestor.state in (states.HELD, *states.OUTBOX):
                return Message("it waits for its parent record")
        return None

    def _note_refusal(self, record: Record, error: RecordRejected, again: bool) -> None:
        self.store.records.set_state(
            record.id, record.state if again and record.published_at else states.REFUSED, str(error)
        )
        if not error.blames_values:
            self.outcome.fault = str(error)
        if record.id not in self.outcome.problems and len(self.outcome.problems) < _LOGGED_REFUSALS:
            logger.warning("Task %s: the database refused the record of %s: %s", self.task.id, record.url, error)


@contextmanager
def open_outbox(store: TaskStore, task: Task, with_pages: bool = False) -> Iterator[Outbox]:
    """With the records' states up to date."""
    with closing(open_destination(task)) as destination:
        outbox = Outbox(task, store, destination)
        outbox.settler.settle(with_pages)
        outbox.look_for_losses()
        yield outbox


def publish_waiting(
    store: TaskStore, task: Task, with_held: bool = False, again: bool = False, remove: bool = False
) -> PublishResult:
    is_reviewed = bool(task.database and task.database.review)
    wanted = states.OUTBOX + [states.HELD] * with_held + [states.CHANGED] * (with_held or not is_reviewed)
    with open_outbox(store, task, with_pages=True) as outbox:
        outbox.publish(store.records.ids_in(task.id, wanted + [states.PUBLISHED, states.LOST] * again), again)
        if remove:
            outbox.remove(store.records.ids_in(task.id, [states.REMOVABLE]))
        return outbox.outcome


def publish_records(store: TaskStore, task: Task, record_ids: list[int], again: bool = False) -> PublishResult:
    """What the database does not take stays in the outbox."""
    with open_outbox(store, task) as outbox:
        outbox.publish(record_ids, again)
        return outbox.outcome


def remove_records(store: TaskStore, task: Task, record_ids: list[int]) -> PublishResult:
    with open_outbox(store, task) as outbox:
        outbox.remove(record_ids)
        return outbox.outcome


def publish_pages(store: TaskStore, task: Task, urls: list[str], again: bool = False) -> PublishResult:
    """Publishes chosen kept pages by the task's <table> or its ${page.KEY} statements."""
    settler = Settler(task, store)
    check_publishes_pages(task)
    return publish_records(store, task, [settler.note_page(url, changed_at=0).id for url in urls], again)
