"""Tells pages that add something to a crawl from those that a program can produce for ever."""

import re
from collections import Counter
from collections.abc import Iterable
from urllib.parse import unquote_plus

from topicspider.analysis.text.counters import without_counters
from topicspider.analysis.urls import origin_of, pattern_of

MIN_PATIENCE = 40
MAX_PATIENCE = 400
MAX_SEGMENTS = 40
_NEW_BYTES = 16  # a short headline
_BYTES_PER_FIGURE = 4  # where no words say what it measures
_SHORT_LINE = 200
_REMEMBERED_LINES = 150_000  # in each of two generations

_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"\d+(?:[.,]\d+)+|[0-9a-z]+|[^\W\d_a-z]+")
_FIGURE = re.compile(r"[a-z]*\d[\w.,]*")
_MEASURE = re.compile(r"\d+(?:[.,]\d+)*[a-z]{0,3}")
# What a list or a calendar says of itself.
_TALLY = re.compile(
    r"\(\d+\)|\b(?:page|week|day|showing|results?) \d[\d ,–-]*(?:(?:of|to) \d[\d ,]*)*"
    r"|\d[\d,]* (?:results?|items?|products?|matches|entries|found)\b|[第共] ?\d+ ?[页条周件]"
)
_PHRASE_END = re.compile(r"[,:;|·>/] |[，：；、]")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?)"
)
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_DATE = re.compile(
    rf"\b(?:{_DAY} )?{_MONTH}\b(?:\.? {_DAY}\b)?(?:,? \d{{4}}\b)?|\d{{4}}(?:[-/.]\d\d?){{1,2}}"
    r"|\d\d?[-/.]\d\d?[-/.]\d{2,4}"
    r"|\d\d?(?::\d\d){1,2}|\d{1,4}[年月日]|(?:星期|周)[一二三四五六日天]|(?<![\d.,])(?:19|20)\d\d(?![.,]?\d)"
)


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
        self._last_figures: dict[int, int] = {}  # by the wording around them

    def is_new(self, url: str, lines: Iterable[str]) -> bool:
        """Whether `lines` hold anything unseen, apart from dates, counters and what the page's own address says."""
        origin = origin_of(url)
        own_words = _own_words(url[len(origin) :][:500])
        new_bytes = 0
        for line in lines:
            if self._remember(origin, line) and new_bytes < _NEW_BYTES:
                new_bytes += self._worth(origin, line, own_words)
        return new_bytes >= _NEW_BYTES

    def _worth(self, origin: str, line: str, own_words: set[str]) -> int:
        """How much of an unseen line is news."""
        if len(line) >= _SHORT_LINE:
            return len(line)
        line = _TALLY.sub("", _DATE.sub("", without_counters(line.lower())))
        worth = 0
        for phrase in _PHRASE_END.split(line):  # a list of chosen filters is old in every order
            words = [word for word in _WORD.findall(phrase) if word not in own_words]
            wording = " ".join(word for word in words if not _FIGURE.fullmatch(word))
            if self._remember(origin, f" {wording}"):
                worth += len(wording.encode(errors="replace"))
        words = [word for word in _WORD.findall(line) if word not in own_words]
        figures = [word for word in words if _FIGURE.fullmatch(word)]
        wording = " ".join(word for word in words if word.isalpha())
        if self._remember(origin, f"  {' '.join(figures)}"):
            worth += _BYTES_PER_FIGURE * len(figures)
        new_words = [
            word for word in wording.split() if len(word.encode()) > 2 and self._remember(origin, f"   {word}")
        ]
        is_reading = self._is_new_reading(origin, wording, " ".join(filter(_MEASURE.fullmatch, figures)))
        return _NEW_BYTES if new_words or is_reading else worth

    def _is_new_reading(self, origin: str, wording: str, figures: str) -> bool:
        """Readings repeat, but seldom in the same order, as the figures that a program works out do."""
        if not wording or not figures:
            return False
        if len(self._last_figures) >= _REMEMBERED_LINES:
            self._last_figures.clear()
        key = hash((origin, wording))
        before, self._last_figures[key] = self._last_figures.get(key), hash(figures)
        return before != hash(figures) and self._remember(origin, f"    {key} {before} {figures}")

    def _remember(self, origin: str, line: str) -> bool:
        key = hash((origin, line))
        if key in self._recent:
            return False
        if len(self._recent) >= _REMEMBERED_LINES:
            self._older, self._recent = self._recent, set()
        self._recent.add(key)
        return key not in self._older


def _own_words(address: str) -> set[str]:
    """The words of a path and its query, and the numbers of the pages on either side."""
    neighbours = {str(int(number) + step) for number in _NUMBER.findall(address) for step in (-1, 0, 1)}
    return neighbours | set(_WORD.findall(unquote_plus(address).lower()))
