"""One start of a crawl on the nodes, from scheduling to its outcome."""

import uuid
from collections.abc import Mapping, Sequence

from topicspider.engine.cluster.jobs import await_jobs, cancel_jobs, find_jobs, label_of
from topicspider.engine.cluster.nodes import Job, Node
from topicspider.errors import UserError
from topicspider.store import open_store, printable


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
