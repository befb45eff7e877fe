"""Says what became of a task's records."""

from collections.abc import Iterator

from topicspider.store.tasks import TaskStore
from topicspider.store.tasks import records as states
from topicspider.tasks.publishing.outbox import Outcome
from topicspider.tasks.spec.model import Task
from topicspider.wording.terminal import command

_SHOWN = 5


def report_lines(store: TaskStore, task: Task, outcome: Outcome | None, crawl: str) -> Iterator[str]:
    """The last line sums it up. Pages and incomplete records are those of the latest round."""
    round_number = store.round_of(task.id)
    failures = store.inputs.failures(task.id, round_number)
    for failure in failures[:_SHOWN]:
        yield f"Not read: {failure.address}: {failure.problem}"
    if len(failures) > _SHOWN:
        yield f"Not read: {len(failures) - _SHOWN:,} more addresses"
    for record in store.records.newest(task.id, [states.INCOMPLETE], limit=_SHOWN, round_number=round_number):
        yield f"Incomplete: record {record.id} of {record.url} lacks {', '.join(record.missing)}"
    for record in store.records.newest(task.id, [states.REFUSED], limit=_SHOWN):
        yield f"RecordRejected: record {record.id} of {record.url}: {record.error}"
    latest, total = store.records.counts(task.id, round_number), store.records.counts(task.id)
    if total.get(states.HELD):
        yield f"Review the held records: {command('serve', crawl)}"
        yield f"Or publish them all: {command('publish', crawl, '--held')}"
    elif failures or latest.get(states.INCOMPLETE) or total.get(states.REFUSED) or (latest and not outcome):
        yield f"All records: {command('task', 'records', crawl)}"
    counts = {
        "incomplete": latest.get(states.INCOMPLETE),
        "refused": total.get(states.REFUSED),
        "waiting": total.get(states.WAITING),
        "held for review": total.get(states.HELD),
        "left for the next run": len(store.inputs.pending(task.id)),
    }
    parts = [f"{sum(latest.values()):,} records read"] if task.filters else []
    parts += [f"{len(outcome.published):,} newly published"] if outcome else []
    parts += [f"{count:,} {words}" for words, count in counts.items() if count]
    if parts:
        yield f"Task {task.id}: {', '.join(parts)}."
