"""How often `scrapy task suggest` is right on real list pages.

    python -m benchmarks.suggest WCXB_FOLDER [--manuals /usr/share/doc]

WCXB labels each page's main text, not its rows. A suggestion counts as right if it gives at least two records, at
least 70% of them stand in that text, and their rows cover at least 30% of it. A page whose labelled text leaves its
list out therefore counts as wrong, whatever is suggested.
"""

import argparse
import json
import lzma
import re
import time
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

from w3lib.encoding import html_to_unicode

from topicspider.errors import UserError
from topicspider.tasks.filters import Values, read_records, whole_page
from topicspider.tasks.induce import suggest_task
from topicspider.tasks.matches import find_all
from topicspider.tasks.model import Filter
from topicspider.tasks.page import TaskPage

KINDS = ("listing", "collection", "forum")


@dataclass
class Outcome:
    listing: Filter | None = None
    records: list[Values] = field(default_factory=list)
    precision: float = 0
    coverage: float = 0

    @property
    def right(self) -> bool:
        return len(self.records) > 1 and self.precision >= 0.7 and self.coverage >= 0.3


def list_pages(folder: Path) -> Iterator[dict]:
    for shard in sorted(folder.glob("*.jsonl.xz")):
        with lzma.open(shard, "rt", encoding="utf-8") as lines:
            yield from (page for page in map(json.loads, lines) if page["kind"] in KINDS)


def half_of(page: dict) -> str:
    """The rules were written while looking at one half of the sites alone."""
    return "held out" if zlib.crc32(page["domain"].encode()) % 2 else "tuning"


def pairs_of(text: str) -> set[tuple[str, ...]]:
    lines = [re.findall(r"\w+", line.lower()) for line in text.splitlines()]
    return {tuple(words[n : n + 2]) for words in lines for n in range(max(len(words) - 1, bool(words)))}


def judge(page: dict) -> Outcome:
    def fetch(url: str) -> SimpleNamespace:
        if url != page["url"]:
            raise UserError("not in the data")
        return SimpleNamespace(url=url, text=page["html"])

    try:
        listing = suggest_task(page["url"], fetch).filters[0]
    except UserError:
        return Outcome()
    parsed = TaskPage(page["html"], page["url"])
    records = read_records(listing, parsed)
    labelled = pairs_of(page["text"]) | {(word,) for word in re.findall(r"\w+", page["text"].lower())}
    said = [pairs_of(record.get("title") or record.get("body") or "") for record in records]
    inside = sum(len(pairs & labelled) >= 0.6 * len(pairs) > 0 for pairs in said)
    rows = pairs_of("\n".join(row.text for row in find_all(listing.row, whole_page(parsed), parsed)))
    wanted = pairs_of(page["text"])
    return Outcome(listing, records, inside / max(len(records), 1), len(rows & wanted) / max(len(wanted), 1))
