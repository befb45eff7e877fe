"""Pace and memory over a long crawl of a made-up web, and how soon a crawl with a huge queue continues.

python -m benchmarks.scale [PAGES [LINKS_A_PAGE]]
python -m benchmarks.scale continue [QUEUED_URLS]
"""

import random
import sys
import tempfile
from pathlib import Path

from benchmarks.measured import DEFAULT_MODEL, measure
from tests.support import Site, page
from topicspider.store import open_store
from topicspider.store.frontier.urls import QUEUED, UrlRow

HOSTS = 32
TOPIC = {"keywords": "harbour, bridge, mill", "threshold": 0}


def serve(site, size, links=27):
    """Returns the times of the requests, which fills as a crawl goes on."""
    times = []

    def respond(hit):
        site.hits.clear()
        if not hit.path[1:].isdigit():
            return None
        times.append(hit.at)
        number = int(hit.path[1:])
        targets = [(number + 1) % size, *random.Random(number).sample(range(size), links - 1)]
        return page(number, *(site.url(f"/{target}", target % HOSTS) for target in targets))

    site.pages = {"*": respond}
    return times


def seeds_of(site):
    return ",".join(site.url(f"/{host}", host) for host in range(HOSTS))


def long_crawl(site, size=161_153, links=27):
    times = serve(site, size, links)
    run = measure(site.crawl_words(DEFAULT_MODEL, seeds=seeds_of(site), max_pages=0, **TOPIC), site.folder)
    tenth = len(times) // 10
    first, last = (tenth / (part[-1] - part[0]) for part in (times[:tenth], times[-tenth:]))
    disk = sum(file.stat().st_size for file in (site.folder / "crawl").iterdir()) / 1e6
    print(f"{len(times)} pages in {run.seconds:.0f} s, {disk:.0f} MB on disk, {run.peak_mb:.0f} MB of memory")
    print(f"{first:.0f} pages a second in the first tenth, {last:.0f} in the last")
    print(f"{1000 * run.cpu_seconds / len(times):.1f} ms of CPU a page")


def huge_queue(site, size=3_000_000):
    serve(site, size)
    words = site.crawl_words(DEFAULT_MODEL, seeds=seeds_of(site), max_pages=1, **TOPIC)
    measure(words, site.folder)
    with open_store(site.folder / "crawl") as store:
        for start in range(0, size, 10_000):
            urls = [site.url(f"/{number}", number % HOSTS) for number in range(start, start + 10_000)]
            known = store.frontier.find_all(urls)
            store.frontier.save(
                UrlRow(0, url, state=QUEUED, priority=random.random()) for url in urls if url not in known
            )
    run = measure(words, site.folder)
    print(f"With {size:,} URLs queued, a run of one page took {run.seconds:.1f} s and {run.peak_mb:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sizes = [int(word) for word in sys.argv[1:] if word.isdigit()]
        (huge_queue if "continue" in sys.argv else long_crawl)(Site(Path(scratch)), *sizes)
