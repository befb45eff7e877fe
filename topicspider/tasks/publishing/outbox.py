"""Empties a task's outbox: each record in a transaction of its own."""

import logging
from contextlib import closing
from dataclasses import dataclass, field

from topicspider.store.tasks import TaskStore
from topicspider.store.tasks import records as states
from topicspider.store.tasks.records import Record
from topicspider.tasks.publishing.destination import Destination, RecordRejected, Unavailable, open_destination
from topicspider.tasks.publishing.settling import Settler
from topicspider.tasks.publishing.sources import check_publishes_pages
from topicspider.tasks.spec.model import Task
from topicspider.wording.messages import Message

logger = logging.getLogger(__name__)

_LOGGED_REFUSALS = 10


@dataclass
class PublishResult:
    published: list[int] = field(default_factory=list)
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
        self.outcome = PublishResult()

    def flush(self, retry: bool = True) -> None:
        """Publishes the waiting records and, if `retry`, the refused ones too."""
        wanted = states.OUTBOX if retry else [states.WAITING, states.SENDING]
        with self.store.publishing():
            if retry:
                self.outcome.fault = None
            self._send_all(self.store.records.ids_in(self.task.id, wanted))

    def publish(self, record_ids: list[int], again: bool = False) -> None:
        """Publishes chosen records, held or not; with `again`, even those whose hash is known."""
        with self.store.publishing():
            chosen = sorted(self._with_held_ancestors(record_ids))
            for record_id in chosen:
                self._judge_again(record_id)  # a page may have been edited since
                record = self.store.records.get(record_id)
                if record and record.task == self.task.id and record.state == states.HELD:
                    self.store.records.set_state(record_id, states.WAITING)
            self._send_all(chosen, set(record_ids) if again else set())

    def _with_held_ancestors(self, record_ids: list[int]) -> set[int]:
        """A record's row may refer to its parent's, so that one goes first."""
        chosen = set(record_ids)
        for record in filter(None, map(self.store.records.get, list(chosen))):
            ancestors = self.store.records.lineage(record)[:-1]
            chosen |= {one.id for one in ancestors if one.state in (states.HELD, *states.OUTBOX)}
        return chosen

    def _send_all(self, record_ids: list[int], repeated: set[int] | None = None) -> None:
        self.outcome.unavailable = None
        for record in map(self.store.records.get, record_ids):
            if record is None or record.task != self.task.id:
                continue
            if cause := self.outcome.unavailable or self._send(record, record.id in (repeated or ())):
                self.outcome.problems[record.id] = cause
            else:
                self.outcome.problems.pop(record.id, None)

    def _send(self, record: Record, again: bool) -> str | None:
        """Returns why the record, or a part of it, is not published."""
        if hindrance := self._hindrance(record):
            return hindrance
        assembler, records = self.settler.assembler, self.store.records
        assembled = assembler.assemble(record)
        due = assembled.deliveries if again else assembler.due(assembled.deliveries)
        lacking = Message("it lacks {keys}", keys=", ".join(assembled.missing)) if assembled.missing else None
        if assembled.gathered.is_deleted or not due:
            self._judge_again(record.id)
            return Message("it was deleted, or is not kept") if assembled.gathered.is_deleted else lacking
        if record.state == states.SENDING:
            logger.warning("A run died while it published the record of %s, which may now arrive twice", record.url)
        records.set_state(record.id, states.SENDING)
        try:
            self.destination.send([(one.step, one.values) for one in due])
        except Unavailable as error:
            records.set_state(record.id, record.state if again else states.WAITING, str(error))
            self.outcome.unavailable = str(error)
            return str(error)
        except RecordRejected as error:
            self._note_refusal(record, error, again)
            return str(error)
        hashes = [each for one in due for each in one.hashes]
        records.mark_published(record.id, states.INCOMPLETE if lacking else states.PUBLISHED, hashes)
        self.outcome.published.append(record.id)
        return lacking

    def _hindrance(self, record: Record) -> str | None:
        if record.stage != states.SETTLED:
            return Message("it is still being read")
        for ancestor in self.store.records.lineage(record)[:-1]:
            if ancestor.state in (states.HELD, *states.OUTBOX):
                return f"it waits for its parent record, which is {ancestor.state}"
        return None

    def _judge_again(self, record_id: int) -> None:
        with self.store.db.transaction():
            record = self.store.records.get(record_id)
            if record and record.task == self.task.id and record.stage == states.SETTLED:
                self.settler.judge(record)

    def _note_refusal(self, record: Record, error: RecordRejected, again: bool) -> None:
        self.store.records.set_state(
            record.id, record.state if again and record.published_at else states.REFUSED, str(error)
        )
        if not error.blames_values:
            self.outcome.fault = str(error)
        if record.id not in self.outcome.problems and len(self.outcome.problems) < _LOGGED_REFUSALS:
            logger.warning("Task %s: the database refused the record of %s: %s", self.task.id, record.url, error)


def publish_waiting(store: TaskStore, task: Task, with_held: bool = False, again: bool = False) -> PublishResult:
    wanted = states.OUTBOX + [states.HELD] * with_held + [states.PUBLISHED] * again
    with closing(open_destination(task)) as destination:
        outbox = Outbox(task, store, destination)
        outbox.settler.settle()
        outbox.publish(store.records.ids_in(task.id, wanted), again)
        return outbox.outcome


def publish_records(store: TaskStore, task: Task, record_ids: list[int], again: bool = False) -> PublishResult:
    """What the database does not take stays in the outbox."""
    with closing(open_destination(task)) as destination:
        outbox = Outbox(task, store, destination)
        outbox.settler.settle(with_pages=False)
        outbox.publish(record_ids, again)
        return outbox.outcome


def publish_pages(store: TaskStore, task: Task, urls: list[str], again: bool = False) -> PublishResult:
    """Publishes chosen kept pages by the task's ${page.KEY} statements."""
    settler = Settler(task, store)
    check_publishes_pages(task)
    return publish_records(store, task, [settler.note_page(url, changed_at=0).id for url in urls], again)
