"""How a crawl is doing."""

import time
from dataclasses import dataclass

from topicspider import launch
from topicspider.console.services.workspace import TITLE, Crawl
from topicspider.items import IRRELEVANT, KEPT
from topicspider.store import Store
from topicspider.topics.topic import Topic

MOST_COUNTED = 100_000


@dataclass(frozen=True)
class Status:
    title: str
    state: str  # new, running, stopping, paused, finished, incomplete, failed or died
    cause: str  # of a failure
    counts: dict[str, int]
    records: dict[str, int]  # of tasks, by state
    queued: int
    topic: Topic | None
    is_task: bool
    active_at: float

    @property
    def is_running(self) -> bool:
        return self.state in ("running", "stopping")

    @property
    def has_topic(self) -> bool:
        return bool(self.topic and self.topic.is_given)

    @property
    def fetched(self) -> int:
        return sum(self.counts.values())

    @property
    def kept(self) -> int:
        return self.counts.get(KEPT, 0)

    @property
    def harvest(self) -> float:
        return self.kept / (self.kept + self.counts.get(IRRELEVANT, 0) or 1)


def status_of(crawl: Crawl, store: Store) -> Status:
    last = next(iter(store.runs.history(1)), None)
    queued = store.frontier.queued_count(MOST_COUNTED)
    is_launched = launch.is_running(crawl.folder)
    state, cause = "paused" if queued else "finished" if store.runs.latest(1) else "new", ""
    if is_launched:
        state = "stopping" if (crawl.folder / "run.stop").exists() else "running"
    elif store.runs.live_count():
        state = "stopping" if store.runs.are_stopping() else "running"
    elif last and last.outcome in ("failed", "died"):
        state, cause = last.outcome, last.failure or ""
    elif last and last.outcome == "incomplete":
        state = last.outcome
    tasks = store.tasks
    return Status(
        title=store.state.get(TITLE, crawl.name),
        state=state,
        cause=cause,
        counts=store.pages.counts(),
        records=tasks.records.counts(),
        queued=queued,
        topic=Topic.load(store),
        is_task=bool(store.browsing.tasks_run()),
        active_at=last.seen if last else time.time() if is_launched else 0,
    )
