"""How a crawl is doing."""

from dataclasses import dataclass
from datetime import datetime

from topicspider import launch
from topicspider.console.services.workspace import Crawl
from topicspider.engine.plan import Topic
from topicspider.items import IRRELEVANT, KEPT
from topicspider.store import Store

MOST_COUNTED = 100_000


@dataclass(frozen=True)
class Status:
    state: str  # new, running, stopping, paused, finished, failed or died
    cause: str  # of a failure
    counts: dict[str, int]
    records: dict[str, int]  # of tasks, by state
    queued: int
    topic: Topic | None
    is_task: bool
    can_stop: bool
    active_at: float

    @property
    def is_running(self) -> bool:
        return self.state in ("running", "stopping")

    @property
    def has_topic(self) -> bool:
        return bool(self.topic and self.topic.keywords)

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
    launched = next(iter(launch.runs(crawl.folder, 1)), None)
    stored = next(iter(store.runs.latest(1)), None)
    if launched and launched.ended and stored and _seconds(launched.ended) + 1 < stored["started_at"]:
        launched = None  # it has been run from the command line since
    queued = store.frontier.queued_count(MOST_COUNTED)
    can_stop = bool(launched and launched.outcome == "running")
    state, cause = "paused" if queued else "finished" if stored else "new", ""
    if can_stop:
        state = "stopping" if (crawl.folder / "run.stop").exists() else "running"
    elif store.runs.live_count():
        state = "running"
    elif launched and launched.outcome == "failed":
        state, cause = "failed", launched.message
    elif stored and stored["failure"]:
        state, cause = "failed", stored["failure"]
    elif stored and not stored["ended_at"]:
        state = "died"
    tasks = store.tasks
    return Status(
        state=state,
        cause=cause,
        counts=store.pages.counts(),
        records=tasks.records.counts(),
        queued=queued,
        topic=Topic.load(store),
        is_task=bool(store.browsing.tasks_run()),
        can_stop=can_stop,
        active_at=stored["seen_at"] if stored else _seconds(launched.started) if launched else 0,
    )


def _seconds(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()
