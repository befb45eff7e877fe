"""How fast the console's screens answer on a large crawl.

Usage: python -m benchmarks.console OUT [PAGES]

OUT, a new folder or PostgreSQL URL, gets PAGES made-up pages (100,000) on 200 sites, four in five of them kept, with
ten links each and 2,000 labels. OUT is used again if it is already filled.
"""

import json
import random
import statistics
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path

from topicspider.analysis.relevance.keywords import Keyword
from topicspider.console import create_app
from topicspider.console.access import Access
from topicspider.console.services.workspace import Workspace
from topicspider.store import open_store
from topicspider.topics.topic import Topic

SITES = 200
KEYWORDS = [f"keyword{number}" for number in range(20)]
WORDS = [f"word{number}" for number in range(20_000)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
VERDICTS = ["kept"] * 80 + ["irrelevant"] * 18 + ["duplicate", "failed"]
TRIES = 5
SCREENS = {
    "all crawls": "/crawls",
    "best pages": "",
    "best pages, 500th screen": "?from=10000",
    "off-topic pages": "?verdict=irrelevant",
    "failed pages": "?verdict=failed",
    "one site": "?site=site7.example",
    "a site with one page": "?site=site0.example",
    "a common keyword": "?keyword=keyword1",
    "a keyword that no page has": "?keyword=absent",
    "site and keyword": "?site=site7.example&keyword=keyword19",
    "search": "?q=word300+word40",
    "search within a site": "?q=word300&site=site7.example",
    "review": "review",
    "a page that all link to": "pages/1",
    "its links": "links/1",
    "crawl tree": "tree/2",
    "progress": "progress",
    "harvest curve": "figures/harvest",
}


def add_page(store, chance, number, count):
    db, site = store.db, 0 if number == 1 else 1 + number % (SITES - 1)
    verdict = "kept" if number == 1 else chance.choice(VERDICTS)
    score = {"kept": 1 + chance.expovariate(0.3), "irrelevant": chance.random()}.get(verdict)
    matched = sorted({KEYWORDS[min(int(chance.expovariate(0.25)), 19)] for _ in range(6)})
    detail = {"keywords": {word: {"points": 0.5, "counts": {"title": 1, "body": 3}} for word in matched}}
    words = chance.choices(WORDS, cum_weights=ZIPF, k=200)
    db.execute(
        "INSERT INTO urls (id, url, host_id, state, depth, parent_id) VALUES (?, ?, ?, 2, 1, ?)",
        [number, f"https://site{site}.example/articles/{number}", site, number // 100 or None],
    )
    db.execute(
        "INSERT INTO pages (url_id, verdict, status, score, found_at, fetched_at, changed_at, title, matched, keywords,"
        " detail) VALUES (?, ?, 200, ?, ?, ?, ?, ?, ?, ?, ?)",
        [number, verdict, score, *[number] * 3, " ".join(words[:8]), *map(json.dumps, (matched, words[:10], detail))],
    )
    targets = {1, *(chance.randint(1, count) for _ in range(9))} - {number}
    db.execute_many("INSERT INTO edges VALUES (?, ?)", [(number, target) for target in targets])
    if verdict == "kept":
        db.execute("INSERT INTO contents (url_id, text) VALUES (?, ?)", [number, " ".join(words)])
        if number % 40 == 0:
            db.execute("INSERT INTO edits (url_id, label) VALUES (?, ?)", [number, chance.choice(VERDICTS[70:90])])
        store.pages.refresh(number)


def fill(store, count):
    chance = random.Random(0)
    Topic([Keyword(word) for word in KEYWORDS], 1.0, {}).save(store)
    with store.db.transaction():
        sites = [(site, f"https://site{site}.example") for site in range(SITES)]
        store.db.execute_many("INSERT INTO hosts (id, origin, leased_at) VALUES (?, ?, 1)", sites)
        for number in range(1, count + 1):
            add_page(store, chance, number, count)
    if store.db.dialect == "postgresql":
        store.db.execute("VACUUM ANALYZE")


def main(out, count=100_000):
    with open_store(out, create=True) as store:
        if not store.pages.counts():
            fill(store, int(count))
        is_local = store.db.dialect == "sqlite"
    clock = time.process_time if is_local else time.perf_counter  # the server is another process
    with tempfile.TemporaryDirectory() as folder:
        workspace, access = Workspace.at(out, Path(folder)), Access()
        client = create_app(workspace, access).test_client()
        client.get(f"/?token={access.token}")
        for name, path in SCREENS.items():
            times = []
            for _ in range(TRIES):
                began = clock()
                reply = client.get(path if path.startswith("/") else f"/crawls/{workspace.main.name}/{path}")
                times.append((clock() - began) * 1000)
                assert reply.status_code == 200, name
            print(f"{name:28} median {statistics.median(times):5.0f} ms   worst {max(times):5.0f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
