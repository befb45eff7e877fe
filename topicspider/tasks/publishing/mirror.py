"""Compares a record with what its destination was last sent.

A plain insert runs once for each hash. A <table>, and statements that replace what they wrote, follow the record.
"""

from dataclasses import dataclass, field, replace

from topicspider.store.tasks import TaskStore
from topicspider.store.tasks.records import Record
from topicspider.store.tasks.sent import RowKey, Sent
from topicspider.tasks.publishing.assembly import Assembled, Delivery
from topicspider.tasks.run.identity import without_fragment
from topicspider.tasks.spec.model import Task
from topicspider.tasks.spec.steps import destination_of, digest


@dataclass(frozen=True)
class Difference:
    sent: Sent | None  # what the destination has
    wanted: Sent | None  # what it would have afterwards; None if nothing of the record follows it
    due: list[Delivery] = field(default_factory=list)

    @property
    def row_keys(self) -> tuple[RowKey, ...]:
        return self.sent.row_keys if self.sent else ()


class Mirror:
    def __init__(self, task: Task, store: TaskStore) -> None:
        self.task, self.store = task, store
        self.destination = destination_of(task)
        self.is_table = bool(task.database and task.database.table)

    def compare(self, record: Record, assembled: Assembled, again: bool = False) -> Difference:
        """With `again`, all that the record has is due."""
        deliveries = assembled.deliveries
        following = [one for one in deliveries if one.step.replaces]
        if following and record.is_replaced:  # an old reading must not overwrite a later one
            deliveries, following = [one for one in deliveries if not one.step.replaces], []
            deliveries = deliveries if all(one.step.stands_alone for one in deliveries) else []
        sent = self.store.sent.get(self.destination, record.identity) if following or self.is_table else None
        wanted = _as_sent(following) if following else None
        has_changed = wanted is not None and sent is not None and sent.content != wanted.content
        if self.is_table:
            return Difference(sent, wanted, deliveries if again or has_changed or not sent else [])
        known = self.store.sent.known_hashes([each for one in deliveries for each in one.known_by])
        new = [one for one in deliveries if one.step.names and known.keys().isdisjoint(one.known_by)]
        if again or (new and not all(one.step.stands_alone and one.step.names for one in deliveries)):
            new = deliveries  # statements that depend on each other run all together or not at all
        elif has_changed or (not self.task.hashcode and self._has_returned(record, following, known)):
            new = [one for one in deliveries if one.step.replaces or one in new]
        return Difference(sent, wanted, list({one.hashes: one for one in new}.values()))

    def _has_returned(self, record: Record, following: list[Delivery], known: dict[str, int | None]) -> bool:
        """Without <hashcode>, only the database knows which row an upsert hits: other values may have hit it since."""
        seen = (known.get(each) for one in following if one.step.names for each in one.hashes)
        return any(generation is not None and generation < record.generation - 1 for generation in seen)

    def note_current(self, record: Record, deliveries: list[Delivery], wanted: Sent | None) -> None:
        """The destination has these."""
        with self.store.db.transaction():
            self.store.sent.note_hashes([each for one in deliveries for each in one.hashes], record.generation)
            if wanted:
                self.store.sent.put(self.destination, record.identity, wanted)

    def adopt(self, record: Record, assembled: Assembled) -> None:
        """For a record that was published when only hashes were kept, or by statements that a <table> has replaced."""
        following = [one for one in assembled.deliveries if one.step.replaces]
        if following and all(self.store.sent.known_hashes(one.known_by) for one in following if one.step.names):
            sent = _as_sent(following)
            if record.round <= self.store.bare_links_round(self.task.id):
                bare = tuple(
                    {column: without_fragment(value) for column, value in key.items()} for key in sent.row_keys
                )
                sent = sent if bare == sent.row_keys else Sent("", bare)
            self.note_current(record, following, replace(sent, content="") if self.store.is_newer(record) else sent)


def _as_sent(deliveries: list[Delivery]) -> Sent:
    """A new column that stays empty is no change."""
    rows = [{name: one.values[name] for name in one.step.names if one.values[name] is not None} for one in deliveries]
    return Sent(digest(rows), tuple(one.row_key for one in deliveries if one.row_key))
