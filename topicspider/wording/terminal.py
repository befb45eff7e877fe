"""Printing for people."""

import re
import shlex
import sys
from pathlib import Path

CLEAR_LINE = "\r\x1b[K"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def plain(text: str, width: int = 10_000) -> str:
    """Crawled text on one line, unable to steer the terminal."""
    line = _CONTROL.sub(" ", text).strip()
    return line if len(line) <= width else f"{line[: width - 1]}…"


def command(*words: object) -> str:
    """A command to suggest, under the name by which this program was called."""
    called = Path(sys.argv[0])
    program = "topicspider" if "topicspider" in (called.stem, called.parent.name) else "scrapy"
    return f"{program} {shlex.join(map(str, words))}"


def unindexed_remark(pages: int, crawl: str) -> str:
    return f"Search by meaning still lacks {pages:,} of the kept pages: `{command('index', crawl)}` adds them."
