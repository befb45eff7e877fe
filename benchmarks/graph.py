"""Time and memory of ranking 161,153 pages and 4.3 million links, and the time of each figure on them.

Usage: python -m benchmarks.graph OUT

OUT is a new folder or PostgreSQL URL, and is used again if it is already filled. The ranking runs in a process of its
own, and counts from its start: imports, reading the links, PageRank, and storing the ranks.
"""

import json
import subprocess
import sys
import time

import numpy as np

from benchmarks.clocks import cpu_clock
from topicspider.results.graph.overview import overview
from topicspider.results.report import figures, report
from topicspider.store import open_store

PAGES, LINKS, HOSTS = 161_153, 4_300_000, 300
SECTION = 500  # most links stay within one, as on real sites, which makes PageRank slow to settle
RANK = """
import sys, time
from topicspider.results.graph import update_ranks
from topicspider.store import open_store
update_ranks(open_store(sys.argv[1]))
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(f"{time.process_time():.1f} s of CPU, {int(peak) / 1024:.0f} MB", end="")
"""


def links(chance):
    sources = chance.integers(0, PAGES, int(LINKS * 1.2))
    near = np.minimum(sources // SECTION * SECTION + chance.random(len(sources)) ** 2 * SECTION, PAGES - 1)
    far = chance.random(len(sources)) ** 4 * PAGES
    targets = np.where(chance.random(len(sources)) < 0.97, near, far).astype(int)
    codes = np.unique((sources * PAGES + targets)[sources != targets])
    return np.column_stack(divmod(np.sort(chance.choice(codes, LINKS, replace=False)), PAGES)) + 1


def fill(store):
    db, chance, ids = store.db, np.random.default_rng(0), range(1, PAGES + 1)
    scores = chance.lognormal(0, 1.2, PAGES + 1).tolist()
    with db.transaction():
        db.execute_many(
            "INSERT INTO hosts (id, origin) VALUES (?, ?)", ((n, f"https://s{n}.example") for n in range(HOSTS))
        )
        db.execute_many(
            "INSERT INTO urls (id, url, host_id, state, depth, parent_id) VALUES (?, ?, ?, 2, 1, ?)",
            ((n, f"https://s{n % HOSTS}.example/{n}", n % HOSTS, n // 20 or None) for n in ids),
        )
        db.execute_many(
            "INSERT INTO pages (url_id, verdict, score, status, found_at, fetched_at, changed_at, title, matched,"
            " detail) VALUES (?, ?, ?, 200, ?, ?, 0, ?, ?, ?)",
            (
                (n, "kept" if scores[n] > 0.6 else "irrelevant", scores[n], n, n, f"Page {n}", *explained(n))
                for n in ids
            ),
        )
        for part in np.array_split(links(chance), 50):
            db.execute_many("INSERT INTO edges VALUES (?, ?)", part.tolist())
        store.state.put("topic", {"threshold": 0.6, "keywords": []})


def explained(number):
    """The keywords found, and a score's explanation of the usual size."""
    return json.dumps([f"word{number % prime}" for prime in (7, 31, 101)]), json.dumps("x" * 400)


def main(out):
    with open_store(out, create=True) as store:
        if not store.pages.counts():
            fill(store)
        store.state.put("ranked", None)
        began = time.perf_counter()
        ranking = subprocess.check_output([sys.executable, "-c", RANK, out], text=True)
        print(f"ranking: {ranking}, {time.perf_counter() - began:.1f} s by the clock")
        drawings = (figures.harvest, figures.verdicts, figures.scores, figures.keywords, figures.hosts)
        jobs = {job.__name__: job for job in (*drawings, figures.link_graph, report)}
        clock = cpu_clock(store)
        for name, job in (jobs | {"scrapy graph": lambda store: overview(store, 10)}).items():
            began = clock()
            job(store)
            print(f"{name}: {(clock() - began) * 1000:,.0f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
