"""Reads a task's `autotime`: never, every so many minutes, daily at a time, or a cron line."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from cronsim import CronSim, CronSimError

from topicspider.wording.messages import Message, quoted, words_of

_LEAST_MINUTES = 1 / 60
_MOST_MINUTES = 10 * 366 * 24 * 60
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_UP_TO_SUNDAY = re.compile(r"\b(0?[1-7]|mon|tue|wed|thu|fri|sat)-(?:00?|sun)\b")
_LARGEST_CLOCK_CHANGE = timedelta(hours=2)


@dataclass(frozen=True)
class Cron:
    line: str  # of six fields, the second first

    def after(self, now: datetime) -> datetime:
        """The next start. The system itself converts the times, since not every TZ names a zone that zoneinfo knows.

        A time that the clocks skip is made up for. One that they repeat counts once, unless the hour is a wildcard.
        """
        repeats = self.line.split()[2].startswith("*")
        starts = []
        for shown in CronSim(self.line, now.astimezone().replace(tzinfo=None) - _LARGEST_CLOCK_CHANGE):
            first = shown.timestamp()
            last = max(first, shown.replace(fold=1).timestamp()) if repeats else first
            starts += [start for start in (first, last) if start > now.timestamp()]
            if first > now.timestamp():
                return datetime.fromtimestamp(min(starts), UTC).astimezone()
        raise CronSimError(Message("no such day ever comes"))


def _cause(error: CronSimError) -> str:
    words = words_of(error)
    return words if isinstance(words, Message) else quoted(words.lower())


def trigger_for(autotime: str) -> timedelta | Cron | None:
    """When a task starts; None for never. Raises ValueError, naming the cause."""
    text = unicodedata.normalize("NFKC", autotime).strip().lower()
    text = _NICKNAMES.get(text, text)
    if text in ("", "-1"):
        return None
    advice = Message("write -1 (never), a number of minutes, HH:MM, or a cron line of five fields")
    if re.fullmatch(r"\d+([.,]\d{1,2}|\.\d+)?", text):
        if _LEAST_MINUTES <= (minutes := float(text.replace(",", "."))) <= _MOST_MINUTES:
            return timedelta(seconds=round(minutes * 60))
        advice = Message("the interval must lie between a second and ten years (-1 means never)")
    elif clock := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?", text):
        return Cron(f"{int(clock[3] or 0)} {int(clock[2])} {int(clock[1])} * * *")
    elif len(text.split()) == 5:
        *others, weekday = text.split()
        cron = Cron(" ".join(["0", *others, _UP_TO_SUNDAY.sub(r"\1-7", weekday)]))
        try:
            cron.after(datetime.now(UTC))
        except CronSimError as error:
            advice = Message("check the cron line ({error})", error=_cause(error))
        else:
            return cron
    raise ValueError(Message("{text!r} is not a schedule: {advice}", text=autotime.strip(), advice=advice))
