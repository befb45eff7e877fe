"""Printing for people."""

import io
import re
import shlex
import subprocess
import sys
from pathlib import Path

CLEAR_LINE = "\r\x1b[K"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def plain(text: str, width: int = 10_000) -> str:
    """Crawled text on one line, unable to steer the terminal."""
    line = _CONTROL.sub(" ", text).strip()
    return line if len(line) <= width else f"{line[: width - 1]}…"


def print_any_character() -> None:
    """Files and pipes get UTF-8. Windows would give them a code page, which lacks most of what pages say."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=sys.stdout.encoding if sys.stdout.isatty() else "utf-8", errors="replace")


def program() -> str:
    """The name by which this program was called."""
    called = Path(sys.argv[0])
    return "topicspider" if "topicspider" in (called.stem, called.parent.name) else "scrapy"


def command(*words: object) -> str:
    """A command to suggest, quoted for this system's shell."""
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return f"{program()} {join([str(word) for word in words])}"


def unindexed_remark(pages: int, crawl: str) -> str:
    return f"Search by meaning still lacks {pages:,} of the kept pages: `{command('index', crawl)}` adds them."
