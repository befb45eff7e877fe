"""1, 2 and 4 workers on one PostgreSQL against hosts that answer slowly, and what a page costs the database.

    python -m benchmarks.workers

It starts a server of its own, which writes to disk as one in production does.
"""

import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.scale import TOPIC, seeds_of, serve
from tests.postgresql_server import PostgresqlServer, find_programs
from tests.support import Site
from topicspider.store import open_store

PAGES, LATENCY = 800, 2.0
PLACES = {"CONCURRENT_REQUESTS": 16}  # so that the hosts set a worker's pace, and not the cores that all share here
SAMPLES_A_SECOND = 100
LOCK_IS_HELD = "SELECT EXISTS (SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND granted)"


def crawl(site, url, workers):
    times = serve(site, PAGES)
    respond = site.pages["*"]
    site.pages["*"] = lambda hit: time.sleep(LATENCY) or respond(hit)
    with open_store(url, create=True) as store:
        processes = [site.start(PLACES, out=url, seeds=seeds_of(site), max_pages=0, **TOPIC) for _ in range(workers)]
        samples = []
        while any(process.poll() is None for process in processes):
            samples.append((time.monotonic(), store.db.value(LOCK_IS_HELD)))
            time.sleep(1 / SAMPLES_A_SECOND)
    first, last = min(times), max(times) + LATENCY
    rate = len(times) / (last - first)
    held = statistics.mean(is_held for at, is_held in samples if first <= at <= last)
    print(
        f"{workers} workers: {len(times)} pages, {rate:.1f} a second;"
        f" the commit lock is held {held:.0%} of the time, {1000 * held / rate:.1f} ms a page"
    )


if __name__ == "__main__":
    server = PostgresqlServer(find_programs(), durable=True)
    try:
        for count in (1, 2, 4):
            with tempfile.TemporaryDirectory() as scratch:
                crawl(Site(Path(scratch)), server.new_database(), count)
    finally:
        server.remove()
