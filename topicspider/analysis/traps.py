"""Tells pages that add something to a crawl from those that a program can produce for ever."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from topicspider.analysis.urls import origin_of, pattern_of

MIN_PATIENCE = 40
MAX_PATIENCE = 400
MAX_SEGMENTS = 40
_NEW_BYTES = 16  # a short headline
_SHORT_LINE = 200
_REMEMBERED_LINES = 150_000  # in each of two generations

_NUMBER = re.compile(r"\d+")
_DATE_SIGN = re.compile(
    r"\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?)\b"
    r"|(?<![\d.,])[12]\d{3}(?![.,]?\d{3})|\d:\d\d|\d[年月日]|(?:星期|周)[一二三四五六日天]",
    re.IGNORECASE,
)
_DAY_OR_HOUR = re.compile(r"(?<!\d)\d\d?(?:st|nd|rd|th)?(?!\d)")


def families_of(url: str) -> list[str]:
    """Names for the URLs that one program probably serves: the same host, first folder and depth.

    One script can serve a calendar and an archive, so each set of parameters is a family too.
    """
    origin = origin_of(url)
    path, _, parameters = pattern_of(url)[len(origin) :].partition("?")
    segments = path.strip("/").split("/")
    first = segments[0][:100] if len(segments) > 1 or parameters else ""
    family = f"{origin}/{first} {len(segments)}"
    return [f"{family}?", f"{family}?{parameters[:200]}"] if parameters else [family]


def patience(fresh_pages: int) -> int:
    """How many pages in a row may yield nothing new. A family that has proved itself may have longer gaps."""
    return min(MIN_PATIENCE + 2 * fresh_pages, MAX_PATIENCE)


def is_growing(url: str, is_suspect: bool) -> bool:
    """Whether a broken relative link keeps adding to the path. `is_suspect`: its last round brought nothing new."""
    segments = [segment for segment in url[len(origin_of(url)) :].partition("?")[0].split("/") if segment]
    repeats = Counter(segment for segment in segments if not segment.isdigit())
    return len(segments) > MAX_SEGMENTS or max(repeats.values(), default=0) >= (3 if is_suspect else 8)


class Novelty:
    """Remembers the lines that each host has shown lately, in bounded memory."""

    def __init__(self) -> None:
        self._recent: set[int] = set()
        self._older: set[int] = set()

    def is_new(self, url: str, lines: Iterable[str]) -> bool:
        """Whether `lines` hold anything unseen, apart from dates and the numbers in the page's own address."""
        origin = origin_of(url)
        own_numbers = {
            int(number) + step for number in _NUMBER.findall(url[len(origin) :][:500]) for step in (-1, 0, 1)
        }
        new_bytes = 0
        for line in lines:
            if self._remember(origin, line) and new_bytes < _NEW_BYTES:
                essence = _essence(line, own_numbers) if len(line) < _SHORT_LINE else line
                if essence == line or self._remember(origin, essence):
                    new_bytes += len(essence.encode(errors="replace"))
        return new_bytes >= _NEW_BYTES

    def _remember(self, origin: str, line: str) -> bool:
        key = hash((origin, line))
        if key in self._recent:
            return False
        if len(self._recent) >= _REMEMBERED_LINES:
            self._older, self._recent = self._recent, set()
        self._recent.add(key)
        return key not in self._older


def _essence(line: str, own_numbers: set[int]) -> str:
    line, date_signs = _DATE_SIGN.subn("", line)
    if date_signs:
        line = _DAY_OR_HOUR.sub("", line)
    return _NUMBER.sub(lambda number: "" if int(number[0]) in own_numbers else number[0], line)
