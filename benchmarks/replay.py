"""What one database can take: several processes lease URLs and commit prepared outcomes, with no fetching.

    python -m benchmarks.replay [PAGES [POSTGRESQL_URL]]

Without a URL it starts a server of its own, which writes to disk as one in production does. A URL must name an empty
database. Pages have 27 links and 3 KB of text.
"""

import random
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import product
from multiprocessing import get_context

from benchmarks.distance import at_a_distance
from tests.outcomes import fetched
from tests.postgresql_server import PostgresqlServer, find_programs
from topicspider.analysis.priority.evidence import pack, unpack
from topicspider.analysis.urls.scope import Scope
from topicspider.items import Lease
from topicspider.store import open_store
from topicspider.store.commit.recorder import Recorder
from topicspider.store.commit.waves import waves
from topicspider.store.frontier.leases import Room

HOSTS, LINKS, URLS_PER_PAGE, BATCH = 500, 27, 5, 32
FAR = 0.1  # seconds for a round trip
[EVIDENCE] = pack(unpack([None]))
SIZE = "SELECT sum(pg_total_relation_size(relid))::bigint FROM pg_stat_user_tables WHERE schemaname = ?"


def address(number):
    return f"http://host{number % HOSTS}.test/articles/{number}"


def prepare(key, size):
    chance = random.Random(key)
    links = [address(number) for number in chance.sample(range(size), LINKS)]
    outcome = fetched(Lease(0, 0, "", 0, 0, 0), key, links)
    return replace(outcome, ranks={link: (chance.random(), EVIDENCE) for link in links})


def replay(url, keys, size):
    """When it began and ended, its CPU time, its round trips, those under the lock, and its repeated commits."""
    outcomes = [prepare(key, size) for key in keys]
    with open_store(url) as store:
        recorder = Recorder(store, Scope(anywhere=True))
        began, cpu, trips = time.time(), time.process_time(), store.db.round_trips
        while outcomes:
            if leases := [lease for lease, _ in store.leases.take(min(BATCH, len(outcomes)), Room(2))]:
                batch = [replace(outcomes.pop(), url=one.url, lease=one) for one in leases]
                for wave in waves(batch):
                    assert all(recorder.record(wave))
        db, cpu = store.db, time.process_time() - cpu
        return began, time.time(), cpu, db.round_trips - trips, db.locked_round_trips, db.conflicts


def measure(url, pages, processes, round_trip=0.0):
    schema = f"replay{processes}_{round_trip * 1000:.0f}"
    workers_url = at_a_distance(url, round_trip) if round_trip else url
    with (
        open_store(f"{url}#{schema}", create=True) as store,
        ProcessPoolExecutor(processes, get_context("spawn")) as pool,
    ):
        store.frontier.add_seeds([address(number) for number in range(HOSTS)])
        shares = [range(first, pages, processes) for first in range(processes)]
        jobs = [pool.submit(replay, f"{workers_url}#{schema}", share, URLS_PER_PAGE * pages) for share in shares]
        began, ended, cpu, trips, locked, conflicts = zip(*(job.result() for job in jobs), strict=True)
        size = store.db.value(SIZE, [schema])
    print(
        f"{processes} processes, {round_trip * 1000:.0f} ms away: {pages / (max(ended) - min(began)):.0f} pages a"
        f" second. A page costs them {1000 * sum(cpu) / pages:.1f} ms of CPU and {sum(trips) / pages:.2f} round trips,"
        f" and the database {size / pages / 1000:.1f} KB. The lock was held over {sum(locked)} round trips, and"
        f" {sum(conflicts)} commits were repeated."
    )


def main(pages=10_000, url=None):
    server = None if url else PostgresqlServer(find_programs(), durable=True)
    try:
        url = url or server.new_database()
        for round_trip, processes in product((0, FAR), (1, 4)):
            measure(url, int(pages), processes, round_trip)
    finally:
        if server:
            server.remove()


if __name__ == "__main__":
    main(*sys.argv[1:])
