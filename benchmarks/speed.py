"""Pages a second of a whole crawl, start-up included, beside plain Scrapy spiders on the same real pages.

    python -m benchmarks.speed WCXB_FOLDER [topicspider|links|text ...]

Every link of 1,000 pages is pointed at one of 32 local hosts, and each new URL gets the next page of the pool,
so all crawlers read the same pages whichever links they choose.
"""

import itertools
import re
import sys
import tempfile
import zlib
from pathlib import Path

from benchmarks.measured import DEFAULT_MODEL, measure
from tests.support import FULL_SPEED, Reply, Site
from topicspider.training.corpus import read_shards

HOSTS, PAGES = 32, 1000
KEYWORDS = "product, service, data, price, health, software, business, customer, energy, travel"
ABSOLUTE_LINK = re.compile(r"""((?:href|src)\s*=\s*["']?)(?:https?:)?//([^/"'\s>]+)""", re.IGNORECASE)
STEERING_TAG = re.compile(r"<base\b[^>]*>|<meta[^>]+(?:robots|refresh)[^>]*>", re.IGNORECASE)


def serve(site, pages):
    """Returns the URLs that were served, which fills as a crawl goes on."""

    def local(link):
        return link[1] + site.url(f"/{link[2]}", zlib.crc32(link[2].encode()) % HOSTS)

    pool, served = [ABSOLUTE_LINK.sub(local, STEERING_TAG.sub("", html)).encode() for html in pages], {}
    site.pages = {"*": lambda hit: Reply(pool[served.setdefault((hit.host, hit.path), len(served)) % len(pool)])}
    return served


def plain_words(work, seeds):
    settings = FULL_SPEED | {"CLOSESPIDER_PAGECOUNT": PAGES, "LOG_LEVEL": "INFO"}
    settings |= {"TELNETCONSOLE_ENABLED": 0, "REMOTE_CONTROL_ENABLED": 0}
    words = ["runspider", Path(__file__).with_name("plain_spider.py").resolve(), "-O", "pages.jsonl"]
    words += ["-a", f"seeds={seeds}", "-a", f"work={work}"]
    return words + [word for name, value in settings.items() for word in ("-s", f"{name}={value}")]


def main(folder, *names):
    pages = [record["html"] for record in itertools.islice(read_shards(Path(folder)), PAGES)]
    for name in names or ("topicspider", "links", "text"):
        with tempfile.TemporaryDirectory() as scratch:
            site = Site(Path(scratch))
            served, seeds = serve(site, pages), ",".join(site.url("/start", host) for host in range(HOSTS))
            if name == "topicspider":
                words = site.crawl_words(DEFAULT_MODEL, seeds=seeds, keywords=KEYWORDS, threshold=0, max_pages=PAGES)
                run = measure(words, site.folder)
            else:
                run = measure(plain_words(name, seeds), site.folder, {"SCRAPY_SETTINGS_MODULE": ""})
            site.close()
        rate, cost = len(served) / run.seconds, 1000 * run.cpu_seconds / len(served)
        print(f"{name:12}{len(served)} pages, {rate:5.1f} a second, {cost:5.1f} ms of CPU each, {run.peak_mb:.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
