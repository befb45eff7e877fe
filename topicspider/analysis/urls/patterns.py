"""Matches the regular expressions that users write for addresses, within a time limit."""

import functools
import logging
from collections.abc import Iterable

import regex

from topicspider.wording.reasons import Reason

logger = logging.getLogger("topicspider")

SECONDS = 0.25  # of CPU time; a sound pattern needs microseconds


class PatternTooSlow(Exception):
    def __init__(self, pattern: str) -> None:
        self.reason = Reason("slow_pattern", pattern=pattern)
        super().__init__(self.reason)


def first_match(patterns: Iterable[str], url: str) -> str | None:
    """The first pattern that is found in `url`. Raises PatternTooSlow if none is, and one could not be decided."""
    undecided = None
    for pattern in patterns:
        try:
            if compiled(pattern).search(url, concurrent=False, timeout=SECONDS):
                return pattern
        except TimeoutError:
            undecided = pattern
            _warn(pattern)
    if undecided:
        raise PatternTooSlow(undecided)
    return None


def matches(patterns: Iterable[str], url: str, in_doubt: bool) -> bool:
    try:
        return first_match(patterns, url) is not None
    except PatternTooSlow:
        return in_doubt


@functools.lru_cache(maxsize=10_000)
def compiled(pattern: str, flags: int = 0) -> regex.Pattern[str]:
    """Users write Python's syntax, in which a brace before a letter is text. To `regex`, {id} may allow typos."""
    return regex.compile(
        regex.sub(r"\\N\{|\\.|(\{)(?![\d,]*\})", lambda found: r"\{" if found[1] else found[0], pattern), flags
    )


@functools.cache  # once for each
def _warn(pattern: str) -> None:
    logger.warning(
        "The pattern %s takes too long on some addresses. Look for a repeat inside a repeat, as in (\\w+-?)+", pattern
    )
