"""CPU time and memory to settle the verdicts of a crawl with `about`, on made-up pages and vectors.

A fifth of the pages are on the topic, and one in fifty has the wrong verdict at first.

Usage: python -m benchmarks.settling [PAGES]   (default 20,000)
"""

import resource
import sys
import tempfile
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from topicspider.analysis.about.profiles import Profile, unit
from topicspider.analysis.embeddings.models import ENGLISH
from topicspider.analysis.relevance.scoring import DEFAULT_THRESHOLD
from topicspider.store import Store, open_store
from topicspider.topics.judging import Judging
from topicspider.topics.topic import Topic

SUBJECTS, DIMENSIONS, WORDS = 5, 384, 120
_chance = np.random.default_rng(0)
_CENTRES = [unit(_chance.normal(size=DIMENSIONS)) for _ in range(SUBJECTS)]


class MadeUpEncoder:
    name = ENGLISH

    def embed(self, texts: Sequence[str], most_tokens: int) -> np.ndarray:
        return np.array([_CENTRES[0]] * len(texts))


def fill(store: Store, pages: int) -> None:
    store.db.execute("INSERT INTO hosts (id, origin) VALUES (1, 'https://site.example')")
    for number in range(1, pages + 1):
        subject = number % SUBJECTS
        drawn = _chance.integers(10_000, size=WORDS // 2).tolist()
        words = [f"common{one}"[3:] for one in drawn] + [f"s{subject}x{one % 2000}" for one in drawn]
        vector = unit(_CENTRES[subject] + 2 * unit(_chance.normal(size=DIMENSIONS)))
        row = "INSERT INTO urls (id, url, host_id, state, depth) VALUES (?, ?, 1, 2, 1)"
        store.db.execute(row, [number, f"https://site.example/{number}"])
        store.pages.save(number, "kept" if subject == 0 and number % 50 else "irrelevant", None, score=1.0)
        store.pages.save_content(number, " ".join(words), 0)
        store.profiles.save(number, ENGLISH, Profile("en", words, np.ones(WORDS), vector).to_bytes())


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main(pages: int) -> None:
    encoder: Any = MadeUpEncoder()
    with tempfile.TemporaryDirectory() as folder, open_store(folder, create=True) as store:
        with store.db.transaction():
            fill(store, pages)
        before, started = peak_megabytes(), time.process_time()
        relevances = Judging(Topic([], DEFAULT_THRESHOLD, {}, "comets"), encoder).judge_stored(store)
        judged = time.process_time()
        with store.db.transaction():
            store.rescoring.apply(relevances, DEFAULT_THRESHOLD)
        print(
            f"{pages:,} pages: {judged - started:.1f} s to judge, {time.process_time() - judged:.1f} s to store,"
            f" {peak_megabytes() - before:.0f} MB more; {store.pages.counts()['kept']:,} kept"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20_000)
