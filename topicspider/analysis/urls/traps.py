"""Tells pages that add something to a crawl from those that a program can produce for ever."""

import re
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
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
_REMEMBERED_SERIES = 50_000
_MOST_BARE_FIGURES = 3  # more make a calendar's row
_LONGEST_BARE_FIGURE = 7  # a longer one is an id
_MONTH_TURNS = (1, 28, 29, 30, 31)
_CLOCK_SLACK = 1.5  # minutes

_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"\d+(?:[.,]\d+)+|[0-9a-z]+|[^\W\d_a-z]+")
_FIGURE = re.compile(r"[a-z]*\d[\w.,]*")
_MEASURE = re.compile(r"\d+(?:[.,]\d+)*[a-z]{0,3}")
# What a list or a calendar says of itself.
_TALLY = re.compile(
    r"\(\d+\)|\b(?:page|week|day|showing|results?) \d[\d ,–-]*(?:(?:of|to) \d[\d ,]*)*"
    r"|\d[\d,]* (?:results?|items?|products?|matches|entries|found)\b|[第共] ?\d+ ?[页条周件]"
)
_TIME = re.compile(r"(\d\d?):(\d\d)(?::\d\d)?")
_PHRASE_END = re.compile(r"[,:;|·>/] |[，：；、]")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?)"
)
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_DATE = re.compile(
    rf"\b(?:{_DAY} )?{_MONTH}\b(?:\.? {_DAY}\b)?(?:,? \d{{4}}\b)?|\d{{4}}(?:[-/.]\d\d?){{1,2}}"
    r"|\d\d?[-/.]\d\d?[-/.]\d{2,4}"
    r"|\d{1,4}[年月日]|(?:星期|周)[一二三四五六日天]|(?<![\d.,])(?:19|20)\d\d(?![.,]?\d)"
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


class _Line(NamedTuple):
    """What a short line says besides its dates, its counters and the words of the page's address."""

    wording: str
    figures: str
    times: list[int]  # of day, in minutes


@dataclass(slots=True)
class _Series:
    """What one wording of a host has shown lately."""

    last: int | None = None  # a hash of the figures and times
    numbers: tuple[int, ...] = ()
    ahead_of_clock: float | None = None  # by how many minutes its time was

    def is_counting(self, number: int) -> bool:
        """As the days of a calendar do, forwards and backwards, or a visitor counter."""
        before, self.numbers = self.numbers, (*self.numbers[-3:], number)
        return number in _MONTH_TURNS or any(abs(number - other) <= 1 for other in before)

    def is_clock(self, minutes: int) -> bool:
        """Whether the time keeps step with ours, in whichever zone."""
        ahead = (minutes - time.time() / 60) % 720
        if self.ahead_of_clock is not None and abs((ahead - self.ahead_of_clock + 360) % 720 - 360) < _CLOCK_SLACK:
            return True
        self.ahead_of_clock = ahead
        return False


class Novelty:
    """Remembers the lines that each host has shown lately, in bounded memory."""

    def __init__(self) -> None:
        self._recent: set[int] = set()
        self._older: set[int] = set()
        self._series: dict[int, _Series] = {}  # by host and wording

    def is_new(self, url: str, lines: Sequence[str]) -> bool:
        """Whether `lines` hold anything unseen, apart from dates, counters and what the page's own address says."""
        origin = origin_of(url)
        own_words = _own_words(url[len(origin) :][:500])
        unseen = [line for line in lines if self._remember(origin, line)]
        new_bytes = 0
        for line in unseen:
            new_bytes += self._worth(origin, line, own_words)
            if new_bytes >= _NEW_BYTES:
                return True
        # Each series must see its line, so there is no early end.
        readings = sum(self._is_new_reading(origin, _read_line(line, own_words)) for line in unseen)
        if not readings and any(_DATE.search(line.lower()) for line in unseen):  # an old value, but for a new day
            short = {line: _read_line(line, own_words) for line in lines if len(line) < _SHORT_LINE}
            wordings = Counter(read.wording for read in short.values() if read.figures or read.times)
            old = [short[line] for line in short.keys() - set(unseen) if wordings[short[line].wording] == 1]
            readings = sum(self._is_new_reading(origin, line, is_old=True) for line in old)
        return readings > 0

    def _worth(self, origin: str, line: str, own_words: set[str]) -> int:
        """How much of an unseen line is news."""
        if len(line) >= _SHORT_LINE:
            return len(line)
        line = _TIME.sub("", _undated(line))
        worth = 0
        for phrase in _PHRASE_END.split(line):  # a list of chosen filters is old in every order
            words = [word for word in _WORD.findall(phrase) if word not in own_words]
            wording = " ".join(word for word in words if not _FIGURE.fullmatch(word))
            if self._remember(origin, f" {wording}"):
                worth += len(wording.encode(errors="replace"))
        words = [word for word in _WORD.findall(line) if word not in own_words]
        figures = [word for word in words if _FIGURE.fullmatch(word)]
        if self._remember(origin, f"  {' '.join(figures)}"):
            worth += _BYTES_PER_FIGURE * len(figures)
        new_words = [
            word for word in words if word.isalpha() and len(word.encode()) > 2 and self._remember(origin, f"   {word}")
        ]
        return _NEW_BYTES if new_words else worth

    def _is_new_reading(self, origin: str, line: _Line, is_old: bool = False) -> bool:
        """Readings repeat, but seldom in the same order, as the figures that a program works out do."""
        wording, figures, times = line
        if not figures and not times:
            return False
        if len(self._series) >= _REMEMBERED_SERIES:
            self._series.clear()
        key = hash((origin, wording, bool(times)))
        series = self._series.setdefault(key, _Series())
        if len(times) == 1 and series.is_clock(times[0]):
            times = []
        values = hash((figures, *times))
        before, series.last = series.last, values
        if not times and (not figures or ((is_old or not wording) and not _may_be_reading(figures, series))):
            return False
        return before != values and self._remember(origin, f"    {key} {before} {values}")

    def _remember(self, origin: str, line: str) -> bool:
        key = hash((origin, line))
        if key in self._recent:
            return False
        if len(self._recent) >= _REMEMBERED_LINES:
            self._older, self._recent = self._recent, set()
        self._recent.add(key)
        return key not in self._older


def _undated(line: str) -> str:
    return _TALLY.sub("", _DATE.sub("", without_counters(line.lower())))


def _read_line(line: str, own_words: set[str]) -> _Line:
    line = _undated(line)
    times = [(hour, minute) for hour, minute in _TIME.findall(line) if not {hour, minute} <= own_words]
    words = [word for word in _WORD.findall(_TIME.sub("", line)) if word not in own_words]
    return _Line(
        " ".join(filter(str.isalpha, words)),
        " ".join(filter(_MEASURE.fullmatch, words)),
        [60 * int(hour) + int(minute) for hour, minute in times],
    )


def _may_be_reading(doubtful: str, series: _Series) -> bool:
    """For figures that no word explains, or that the host has shown before."""
    figures = doubtful.split()
    if len(figures) > _MOST_BARE_FIGURES or any(len(figure) > _LONGEST_BARE_FIGURE for figure in figures):
        return False
    return not (figures and figures[0].isdecimal() and series.is_counting(int(figures[0])))


def _own_words(address: str) -> set[str]:
    """The words of a path and its query, and the numbers of the pages on either side."""
    neighbours = {str(int(number) + step) for number in _NUMBER.findall(address) for step in (-1, 0, 1)}
    return neighbours | set(_WORD.findall(unquote_plus(address).lower()))
