"""Reads a task's `atuotime`: never, every so many minutes, daily at a time, or a cron line."""

import re
import unicodedata
from datetime import UTC, datetime

from apscheduler.triggers.base import BaseTrigger
from apscheduler.triggers.combining import OrTrigger
from apscheduler.triggers.cron import CronTrigger
from apscheduler.triggers.interval import IntervalTrigger

_FORMS = "-1 (never), a number of minutes, HH:MM, or a cron line of five fields"
_LEAST_MINUTES = 1 / 60
_MOST_MINUTES = 10 * 366 * 24 * 60
_WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"]
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_CRON_PART = re.compile(r"(?:\*|(?P<first>\w+)(?:-(?P<last>\w+))?)(?:/(?P<step>[1-9]\d*))?", re.ASCII)


def trigger_for(autotime: str) -> BaseTrigger | None:
    """When a task starts, in the machine's time zone; None for never. Raises ValueError, naming the cause."""
    text = unicodedata.normalize("NFKC", autotime).strip().lower()
    text = _NICKNAMES.get(text, text)
    if text in ("", "-1"):
        return None
    try:
        if re.fullmatch(r"\d+([.,]\d{1,2}|\.\d+)?", text):
            return _every(float(text.replace(",", ".")))
        if clock := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?", text):
            return CronTrigger(hour=int(clock[1]), minute=int(clock[2]), second=int(clock[3] or 0))
        if len(text.split()) == 5:
            return _cron(*text.split())
    except ValueError as error:
        raise ValueError(f"{autotime.strip()!r} is not a schedule: {error}") from None
    raise ValueError(f"{autotime.strip()!r} is not a schedule: write {_FORMS}")


def _every(minutes: float) -> BaseTrigger:
    if not _LEAST_MINUTES <= minutes <= _MOST_MINUTES:
        raise ValueError("the interval must lie between a second and ten years (-1 means never)")
    return IntervalTrigger(seconds=round(minutes * 60))


def _cron(minute: str, hour: str, day: str, month: str, weekday: str) -> BaseTrigger:
    """APScheduler counts weekdays from Monday and wants both day fields to match; cron does neither."""
    common = {
        "minute": _listed(_values(minute, "minute", 0, 59)),
        "hour": _listed(_values(hour, "hour", 0, 23)),
        "month": _listed(_values(month, "month", 1, 12, _MONTHS)),
    }
    days = _listed(_values(day, "day", 1, 31))
    weekdays = _listed({(number - 1) % 7 for number in _values(weekday, "weekday", 0, 7, _WEEKDAYS)})
    if not day.startswith("*") and not weekday.startswith("*"):
        return OrTrigger([CronTrigger(day=days, **common), CronTrigger(day_of_week=weekdays, **common)])
    trigger = CronTrigger(day=days, day_of_week=weekdays, **common)
    if trigger.get_next_fire_time(None, datetime.now(UTC)) is None:
        raise ValueError("no month has that day")
    return trigger


def _values(field: str, what: str, least: int, most: int, names: list[str] | None = None) -> set[int]:
    numbers = {str(number): number for number in range(least, most + 1)}
    numbers |= {f"{number:02}": number for number in range(least, most + 1)}
    numbers |= {name: least + index for index, name in enumerate(names or [])}
    values: set[int] = set()
    for part in field.split(","):
        match = _CRON_PART.fullmatch(part)
        if not match or any(end and end not in numbers for end in (match["first"], match["last"])):
            raise ValueError(f"{part!r} is no {what} ({least} to {most})")
        first = numbers.get(match["first"], least)
        last = numbers.get(match["last"], first if match["first"] and not match["step"] else most)
        if what == "weekday" and last == 0 < first:
            last = 7
        if last < first:
            raise ValueError(f"the {what} range {part!r} runs backwards")
        values.update(range(first, last + 1, int(match["step"] or 1)))
    return values


def _listed(values: set[int]) -> str:
    return ",".join(str(value) for value in sorted(values))
