"""Reads whole dates, as pages in the major languages write them, into ISO 8601."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime
from functools import cache
from itertools import product
from unicodedata import normalize

FIRST_YEAR = 1800

_MONTH_NAMES = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november",
    "december",
)  # fmt: skip
_MONTHS = {name: number for number, full in enumerate(_MONTH_NAMES, 1) for name in (full, full[:3])} | {"sept": 9}
_LANGUAGES = (
    "ar", "ar_SY", "bg", "ca", "cs", "da", "de", "de_AT", "el", "es", "fa", "fi", "fr", "he", "hi", "hu", "id", "it",
    "bn", "ms", "nb", "nl", "pl", "pt", "ro", "ru", "sk", "sv", "sw", "th", "tr", "uk",
)  # fmt: skip
_YEAR = r"(?:1[89]|20)\d\d"
_HAS_YEAR = re.compile(_YEAR)
# With a capital, the names that English shares begin a new sentence after a year.
_HUNGARIAN_MONTH = (
    r"január|február|márc(?:ius)?|ápr(?:ilis)?|máj(?:us)?|jún(?:ius)?|júl(?:ius)?|augusztus|szept(?:ember)?|okt(?:óber)?"
    r"|(?-i:jan|febr|aug|nov(?:ember)?|dec(?:ember)?|NOVEMBER|DECEMBER)"
)
_OTHER_DIGIT = re.compile(r"[\u0660-\u0669\u06f0-\u06f9\u0966-\u096f\u09e6-\u09ef\u0e50-\u0e59\uff10-\uff19]")
_THAI = re.compile("[ก-๎]")
_BUDDHIST_YEAR = re.compile(r"(?<!\d)2[45]\d\d(?!\d)")
_BUDDHIST_ERA = 543  # years before ours
_DATE = re.compile(
    rf"(?<![\d.])(?:(?P<y1>{_YEAR}) ?[-/.年년] ?(?P<m1>\d\d?) ?[-/.月월] ?(?P<d1>\d\d?)(?:(?!\d)|(?=\d\d:))"
    rf"|(?P<d2>\d\d?)(?:st|nd|rd|th|er|\.?[º°]|\.|-го|ই|লা|রা|ঠা|শে)?(?: of| de)?(?:[ -]|(?<=\.))(?:d['’]|ב)?"
    rf"(?P<m2>tháng \d\d?|মে|मई|[ก-๎]{{1,3}}\.[ก-๎]|[^\s\d.,-]{{3,12}}(?: ال\w+)?)\.?[,،]?"
    rf"(?: del?| năm| [พค]\.ศ\.)?(?:[ -]|(?<=[ก-๎]\.))(?P<y2>{_YEAR})"
    rf"|(?P<y5>{_YEAR})\.? (?P<m5>{_HUNGARIAN_MONTH})\.? (?P<d5>\d\d?)(?![\d:]|\w|\.?,? {_YEAR})"
    rf"|(?P<a>\d\d?)(?P<mark>\u200f?[-/]|\. ?)(?P<b>\d\d?)(?P=mark)(?P<y4>{_YEAR})(?!\d))"
    rf"|(?P<m3>(?<![^\W\d_])(?:[^\W\d_]{{3,12}}|[\u0900-\u09e3]{{2,12}})|{'|'.join(_MONTHS)})"
    rf"\.? (?P<d3>\d\d?)(?:st|nd|rd|th)?(?:[,،] ?| )"
    rf"(?:[\d:]{{8}} \S+ )?(?P<y3>{_YEAR})",
    re.IGNORECASE,
)
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")
_COMPACT = re.compile(rf"({_YEAR})(\d\d)(\d\d)(?:T?\d{{4,6}}Z?)?")
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3})?")


def parse_date(value: str, day_first: bool | None = None) -> str | None:
    """The date in a value that is meant for machines, with its time if that is given in ISO 8601."""
    value = value.strip()[:100]
    if value.startswith("1970-01-01"):  # a time stamp that was never set
        return None
    if _ISO_TIME.match(value):
        try:
            moment = datetime.fromisoformat(value)
        except ValueError:
            pass
        else:
            return moment.isoformat(timespec="seconds") if moment.year >= FIRST_YEAR else None
    if seconds := _UNIX_TIME.fullmatch(value):
        return datetime.fromtimestamp(int(seconds[1]), UTC).isoformat()
    if compact := _COMPACT.fullmatch(value):
        return _day(*map(int, compact.groups()))
    return next((day for day, _ in dates_in(value, day_first)), None)


def dates_in(text: str, day_first: bool | None = None) -> Iterator[tuple[str, re.Match[str]]]:
    """Each date and its place. 03/04/2020 counts only if `day_first` says how to read it."""
    if not text.isascii():
        text = _in_western_numbers(text)
    if not _HAS_YEAR.search(text):
        return
    start = 0
    while found := _DATE.search(text, start):
        if found["y1"]:
            day = _day(int(found["y1"]), int(found["m1"]), int(found["d1"]))
        elif found["y4"]:
            day = _numeric_day(int(found["y4"]), int(found["a"]), int(found["b"]), "." in found["mark"] or day_first)
        else:
            month = _month(found["m2"] or found["m3"] or found["m5"])
            year = int(found["y2"] or found["y3"] or found["y5"])
            day = _day(year, month, int(found["d2"] or found["d3"] or found["d5"]))
        if day:
            yield day, found
        start = found.end() if day else found.start() + 1


def _in_western_numbers(text: str) -> str:
    """Every character keeps its place."""
    text = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)
    if _THAI.search(text):
        return _BUDDHIST_YEAR.sub(lambda year: str(int(year[0]) - _BUDDHIST_ERA), text)
    return text


def _month(name: str) -> int:
    """0 for any other word."""
    name = name.lower()
    if name.startswith("tháng "):
        return int(name.split()[1])
    return _MONTHS.get(name) or _foreign_months().get(_bare(name), 0)


def _bare(name: str) -> str:
    """Capitals often lose their accents, and in Turkish they mix up the two kinds of i. So does Bengali."""
    return re.sub("[\u0300-\u036f]", "", normalize("NFD", name.upper())).casefold().replace("ী", "ি")


@cache
def _foreign_months() -> dict[str, int]:
    """Without the names that mean different months in different languages."""
    from babel.dates import get_month_names

    months = defaultdict(set)
    for language, width, context in product(_LANGUAGES, ("wide", "abbreviated"), ("format", "stand-alone")):
        for number, name in get_month_names(width, context, language).items():  # type: ignore[arg-type]
            months[_bare(re.sub(r"^de |^d’|\.$", "", name.lower()))].add(number)
    return {name: numbers.pop() for name, numbers in months.items() if len(numbers) == 1}


def _numeric_day(year: int, first: int, second: int, day_first: bool | None) -> str | None:
    as_day_first, as_month_first = _day(year, second, first), _day(year, first, second)
    if as_day_first is None or as_month_first is None or first == second:
        return as_day_first or as_month_first
    if day_first is None:
        return None
    return as_day_first if day_first else as_month_first


def _day(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return None
