"""How long indexing a real page takes, and how fast a large crawl is searched.

Usage: python -m benchmarks.search SOURCE OUT [PAGES]

SOURCE is any crawl. OUT, a new folder or PostgreSQL URL, gets PAGES pages (100,000), each with the title and a stretch
of one of SOURCE's, cut into five passages with made-up vectors. OUT is used again if it is already filled; only such a
second run shows the memory that search alone needs.
"""

import random
import resource
import sys
import tempfile
import time
from collections import defaultdict

import numpy as np

from benchmarks.clocks import cpu_clock
from topicspider.analysis.embeddings.models import ENGLISH
from topicspider.analysis.passages import Passage
from topicspider.analysis.text.words import has_chinese, words
from topicspider.search import search
from topicspider.search.scan import as_bytes
from topicspider.store import open_store
from topicspider.store.index.passages import Waiting

LENGTH = 3500  # characters: some 550 English words
PASSAGES = 5  # of a page
DIMENSIONS = 384
HOSTS = 200
QUERIES = 20  # of each kind


def insert(db, number, title, text):
    origin = f"https://site{number % HOSTS}.example"
    db.execute(
        "INSERT INTO urls (id, url, host_id, state, depth) VALUES (?, ?, ?, 2, 1)",
        [number, f"{origin}/{number}", number % HOSTS],
    )
    db.execute(
        "INSERT INTO pages (url_id, verdict, score, found_at, fetched_at, changed_at, title, published, language)"
        " VALUES (?, 'kept', ?, 0, 0, 0, ?, ?, 'en')",
        [number, 1 + number % 17, title, f"{2000 + number % 25}-06-01"],
    )
    db.execute("INSERT INTO contents (url_id, text) VALUES (?, ?)", [number, text])


def indexing(pages):
    """The CPU time of a commit with the index, less that of one without."""
    seconds = {}
    for is_indexed in (False, True):
        with tempfile.TemporaryDirectory() as folder, open_store(folder, create=True) as store:
            began = time.process_time()
            for number, (title, text) in enumerate(pages, 1):
                with store.db.transaction():
                    insert(store.db, number, title, text)
                    if is_indexed:
                        store.pages.refresh(number)
            seconds[is_indexed] = time.process_time() - began
    length = np.mean([len(text) for _, text in pages])
    print(f"indexing: {(seconds[True] - seconds[False]) / len(pages) * 1000:.2f} ms a page of {length:,.0f} characters")


def add_passages(store, number, text):
    size = -(-len(text) // PASSAGES)
    passages = [Passage(f"{number}-{n}", "", [], text[n * size : (n + 1) * size]) for n in range(PASSAGES)]
    vectors = np.random.default_rng(number).standard_normal((PASSAGES, DIMENSIONS)) / DIMENSIONS**0.5
    store.passages.save(Waiting(number, store.index.latest_revision()), passages, ENGLISH, as_bytes(vectors))


def fill(store, pages, count):
    store.passages.adopt(ENGLISH)
    chance = random.Random(0)
    for first in range(sum(store.pages.counts().values()) + 1, count + 1, 1000):
        with store.db.transaction():
            for number in range(first, min(first + 1000, count + 1)):
                title, text = chance.choice(pages)
                length = LENGTH // 3 if has_chinese(text[:500]) else LENGTH
                start = chance.randrange(max(1, len(text) - length))
                insert(store.db, number, title, text[start : start + length])
                store.pages.refresh(number)
                add_passages(store, number, text[start : start + length])
    store.links.save_ranks((number, chance.paretovariate(1.2) / count) for number in range(1, count + 1))
    if store.db.dialect == "postgresql":
        store.db.execute("VACUUM ANALYZE")


def queries(pages):
    """Words are drawn from running text, so common ones come up as often as they are written."""
    chance = random.Random(1)
    for _ in range(QUERIES):
        title, text = chance.choice(pages)
        running = words(text)
        shortest, space = (2, "") if has_chinese(text) else (4, " ")
        first, second, third = chance.choices([word for word in running if len(word) >= shortest] or running, k=3)
        at = chance.randrange(max(1, len(running) - 2))
        yield "a question", f"how {space.join(running[at : at + 10])}?"
        yield "a title", title
        yield "one word", first
        yield "three words", f"{first} {second} {third}"
        yield "a phrase", f'"{space.join(running[at : at + 3])}"'
        yield "an exclusion", f"{second} -{third}"
        yield "a filter", f"{third} {chance.choice(['site:site7.example', 'since:2020', 'lang:en'])}"


def main(source, out, count=100_000):
    with open_store(source) as store:
        pages = [(record["title"] or "", record["text"]) for record in store.pages.records()]
    indexing(pages[:2000])
    with open_store(out, create=True) as store:
        fill(store, pages, int(count))
        clock = cpu_clock(store)
        search(store, pages[0][0])  # loads the model and the vectors
        times = defaultdict(list)
        for kind, query in queries(pages):
            began = clock()
            search(store, query)
            times[kind].append((clock() - began) * 1000)
    times["all"] = [one for kind in times.values() for one in kind]
    for kind, taken in times.items():
        median, high, worst = np.percentile(taken, [50, 95, 100])
        print(f"{kind:14} median {median:5.1f} ms   95th percentile {high:6.1f} ms   worst {worst:6.1f} ms")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
