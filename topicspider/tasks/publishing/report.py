"""Says what became of a task's records."""

from collections import Counter
from collections.abc import Iterator

from topicspider.store.tasks import TaskStore
from topicspider.store.tasks import records as states
from topicspider.store.tasks.inputs import MISSED, Input
from topicspider.tasks.publishing.outbox import PublishResult
from topicspider.tasks.spec.model import Task
from topicspider.wording.messages import Message
from topicspider.wording.terminal import command

_SHOWN = 5


def report_lines(store: TaskStore, task: Task, outcome: PublishResult | None, crawl: str) -> Iterator[str]:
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
        yield f"Refused: record {record.id} of {record.url}: {record.error}"
    lists = store.inputs.partly_read(task.id, round_number)
    yield from _missed_lines(lists)
    for one in [one for one in lists if "next" in one.result][:_SHOWN]:
        yield f"Cut short: filter {one.filter} has a <count> of {one.page_number}, and goes on at {one.result['next']}"
    if any(_needs_login(one) for one in failures):
        yield "A login is needed: add <login> to the task, and run it again."
    latest, total = store.records.counts(task.id, round_number), store.records.counts(task.id)
    publish = ("publish", crawl) if task.path else ("publish", crawl, "DATABASE_URL")
    if total.get(states.LOST):
        yield f"The database no longer has all that was published. Fill it again: {command(*publish, '--again')}"
    if total.get(states.REMOVABLE):
        yield f"Remove what was deleted here from the database too: {command(*publish, '--remove')}"
    if total.get(states.HELD) or total.get(states.CHANGED):
        yield f"Review the held records: {command('serve', crawl)}"
        yield f"Or publish them all: {command('publish', crawl, '--held')}"
    elif failures or latest.get(states.INCOMPLETE) or total.get(states.REFUSED) or (latest and not outcome):
        yield f"All records: {command('task', 'records', crawl)}"
    if summary := states.summary_of(run_counts(store, task, outcome)):
        yield Message("Task {task}: {counts}.", task=task.id, counts=summary)


def run_counts(store: TaskStore, task: Task, outcome: PublishResult | None) -> dict[str, int]:
    """Only those that are worth telling."""
    latest, total = store.records.counts(task.id, store.round_of(task.id)), store.records.counts(task.id)
    unsettled = (states.REFUSED, states.WAITING, states.HELD, states.CHANGED, states.LOST, states.REMOVABLE)
    counts = {state: total[state] for state in unsettled if state in total}
    if states.INCOMPLETE in latest:
        counts[states.INCOMPLETE] = latest[states.INCOMPLETE]
    if left := store.inputs.pending(task.id):
        counts["left"] = len(left)
    if task.filters:
        counts["read"] = sum(latest.values())
    if outcome:
        counts[states.PUBLISHED] = len(outcome.published) - len(outcome.updated)
    lists = store.inputs.partly_read(task.id, store.round_of(task.id))
    seldom = {
        "updated": len(outcome.updated) if outcome else 0,
        "removed": len(outcome.removed) if outcome else 0,
        "empty": sum(int(one.result.get("empty") or 0) for one in lists),
        "cut": sum("next" in one.result for one in lists),
        "needs_login": sum(map(_needs_login, store.inputs.failures(task.id, store.round_of(task.id)))),
    }
    return counts | {name: count for name, count in seldom.items() if count}


def _missed_lines(lists: list[Input]) -> Iterator[str]:
    missed: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for one in lists:
        for name, count in one.result.items():
            if name.startswith(MISSED):
                key = f"{one.filter}.{name.removeprefix(MISSED)}"
                missed[key] += int(count or 0)
                examples.setdefault(key, f"{count} of the {one.result['rows']} on {one.url}")
    for key, total in missed.most_common(_SHOWN):
        yield f"Missed: key {key} found nothing in {total:,} rows, such as {examples[key]}"


def _needs_login(failed: Input) -> bool:
    return failed.problem is not None and failed.problem.code == "login_needed"
