"""Starts, finds, awaits and cancels the workers of one crawl."""

import hashlib
import re
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress

from topicspider.engine.cluster.nodes import Job, Node
from topicspider.errors import UserError
from topicspider.store import open_store, printable

POLL_SECONDS = 1
PATIENCE_SECONDS = 120  # with a node that stops answering


class Work:
    def __init__(
        self, nodes: Sequence[Node], spider: str, arguments: Mapping[str, str], settings: Mapping[str, str], crawl: str
    ) -> None:
        """`crawl` is the URL by which this machine reaches the database."""
        self.name = printable(crawl)
        self.jobs: list[Job] = []
        self._nodes, self._spider, self._arguments, self._settings = nodes, spider, arguments, settings
        self._crawl = crawl
        self._last_run_before = 0

    def start(self, workers: int = 1) -> list[str]:
        """Brings each node up to `workers` for this crawl. Returns why some nodes were left out."""
        with open_store(self._crawl, create=True) as store:
            self._last_run_before = max((run.id for run in store.runs.latest(1)), default=0)
        faults = []
        for node in self._nodes:
            try:
                self._start_on(node, workers)
            except UserError as error:
                faults.append(str(error))
        if not self.jobs:
            raise UserError("; ".join(faults))
        return faults

    def wait(self) -> str:
        """A line on how it ended. scrapyd keeps no exit status, but each worker leaves its outcome in the crawl."""
        await_jobs(self.jobs)
        with open_store(self._crawl, patience=60) as store:
            runs = [run for run in store.runs.latest(1000) if run.id > self._last_run_before]
        if failure := next((run.failure for run in runs if run.failure), None):
            raise UserError(failure)
        ended = sum(run.outcome not in ("running", "died") for run in runs)
        if ended < len(self.jobs):
            words = "; ".join(f"{job.node.url}: {job.node.last_words(job) or 'see its own log'}" for job in self.jobs)
            raise UserError(f"{len(self.jobs) - ended} of {len(self.jobs)} workers did not reach their end: {words}")
        return f"{len(self.jobs)} workers have ended. The crawl is {self.name}"

    def cancel(self) -> str:
        if faults := cancel_jobs(self.jobs):
            raise UserError("; ".join(faults))
        await_jobs(self.jobs)
        return f"Cancelled {len(self.jobs)} workers. Starting the crawl again continues it."

    def _start_on(self, node: Node, workers: int) -> None:
        jobs, faults = find_jobs([node], self._crawl)
        if faults:
            raise UserError(faults[0])
        active = sum(job.state != "finished" for job in jobs)
        if active >= workers:
            raise UserError(f"{node.url} is already working on this crawl")
        for _ in range(workers - active):
            job = Job(node, f"{label_of(self._crawl)}-{uuid.uuid4().hex[:8]}", self._spider, "pending")
            node.schedule(job.id, self._spider, self._arguments, self._settings)
            self.jobs.append(job)


def label_of(crawl: str) -> str:
    """What the ids of a crawl's jobs begin with. The nodes thus know their crawl, and we keep no list."""
    address = printable(crawl).partition("://")[2].rpartition("@")[2]
    name = re.sub(r"[^A-Za-z0-9]+", "_", address.partition("/")[2])[:30]
    return f"{name}-{hashlib.sha256(address.encode()).hexdigest()[:6]}"


def find_jobs(nodes: Sequence[Node], crawl: str | None = None) -> tuple[list[Job], list[str]]:
    """The jobs, of one crawl or all, and why some nodes could not be asked."""
    jobs, faults = [], []
    for node in nodes:
        try:
            jobs += [job for job in node.jobs() if crawl is None or job.id.startswith(f"{label_of(crawl)}-")]
        except UserError as error:
            faults.append(str(error))
    return jobs, faults


def cancel_jobs(jobs: Sequence[Job]) -> list[str]:
    """Asks each once, as a second signal would cut its last commit short. Returns what went wrong."""
    faults = []
    for job in jobs:
        try:
            job.node.cancel(job.id)
        except UserError as error:
            faults.append(str(error))
    return faults


def await_jobs(jobs: Sequence[Job]) -> None:
    """Returns once every job has ended, or its node has been silent for long."""
    heard = {job.node: time.monotonic() for job in jobs}
    ids = {job.id for job in jobs}
    quiet: set[Node] = set()
    while heard:
        time.sleep(POLL_SECONDS)
        for node in list(heard):
            with suppress(UserError):
                is_busy = any(job.id in ids and job.state != "finished" for job in node.jobs())
                heard[node] = time.monotonic()
                # Between pending and running, a job is in neither list for a moment.
                if not is_busy and node in quiet:
                    del heard[node]
                    continue
                quiet = quiet - {node} if is_busy else quiet | {node}
            if time.monotonic() - heard[node] > PATIENCE_SECONDS:
                del heard[node]
