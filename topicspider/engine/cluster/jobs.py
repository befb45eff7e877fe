"""Finds, awaits and cancels the workers of one crawl."""

import hashlib
import re
import time
from collections.abc import Sequence
from contextlib import suppress

from topicspider.engine.cluster.nodes import Job, Node
from topicspider.errors import UserError
from topicspider.store import printable

POLL_SECONDS = 1
PATIENCE_SECONDS = 120  # with a node that stops answering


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
