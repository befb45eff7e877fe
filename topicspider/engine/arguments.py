"""Checks a crawl's arguments before anything starts."""

from __future__ import annotations

import difflib
import hashlib
import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from importlib.resources import files
from pathlib import Path
from typing import Any

from scrapy.settings import BaseSettings

from topicspider.analysis.relevance.keywords import Keyword, read_keywords
from topicspider.analysis.urls.lists import list_path
from topicspider.analysis.urls.seeds import read_seeds
from topicspider.errors import UserError
from topicspider.items import VERDICTS
from topicspider.wording.messages import Message

DEFAULT_MAX_PAGES = 1000
MAX_ABOUT = 5000  # characters
NO_DEPTH_LIMIT = 2**31 - 1
AUTO = "auto"

# 1,440m may be a day or a minute and a half, and 1M a month or a minute.
_DURATION = re.compile(r"(\d+(?:\.\d+|,\d\d?)?)\s*(?!M$)([A-Za-z]+)|0")
_UNITS = {
    0.001: "ms msec msecs millisecond milliseconds",
    1: "s sec secs second seconds",
    60: "m min mins minute minutes",
    3600: "h hr hrs hour hours",
    86400: "d day days",
    604800: "w wk wks week weeks",
}
_SECONDS = {unit: seconds for seconds, units in _UNITS.items() for unit in units.split()}
_PATTERN_SEPARATOR = re.compile(r"(?<!\\),(?![^{\[]*[}\]])")


@dataclass
class Arguments:
    """None stands for "not given": a crawl that is continued then goes on as before."""

    seeds: list[str] | None
    about: str | None
    keywords: list[Keyword] | None
    threshold: float | None
    scope: str | None
    depth: int | None
    allow: list[str] | None
    deny: list[str] | None
    max_pages: int
    ends_by_itself: bool  # max_pages=auto
    revisit: float | str | None  # an age in seconds, or AUTO
    retry: list[str] | None
    keep: list[str] | None
    render: str | None
    # Checked by the components that read them
    out: Any
    examples: Any
    counterexamples: Any
    search: Any
    login: Any
    username: Any
    logins: Any
    cookies: Any
    publish: Any


def parse_arguments(given: Mapping[str, Any]) -> Arguments:
    """`given` holds strings from the command line, or lists and numbers from a spider's class."""

    def parsed(name: str, parse: Any, *options: Any) -> Any:
        value = given.get(name)
        try:
            return None if value is None else parse(value, *options)
        except UserError as error:
            raise UserError(Message("{name}: {cause}", name=name, cause=error)) from None

    ends_by_itself = str(given.get("max_pages")).strip().lower() == "auto"
    max_pages = 0 if ends_by_itself else parsed("max_pages", _count)
    return Arguments(
        seeds=parsed("seeds", parse_seeds),
        about=parsed("about", parse_about),
        keywords=parsed("keywords", lambda words: read_keywords(_joined(words, ", "))),
        threshold=parsed("threshold", parse_threshold),
        scope=parsed("scope", choice, ("site", "web")),
        depth=parsed("depth", _depth),
        allow=parsed("allow", _patterns),
        deny=parsed("deny", _patterns),
        max_pages=DEFAULT_MAX_PAGES if max_pages is None else max_pages,
        ends_by_itself=ends_by_itself,
        revisit=parsed("revisit", _revisit),
        retry=parsed("retry", _verdicts),
        keep=parsed("keep", _patterns),
        render=parsed("render", choice, ("never", "auto", "always")),
        **{field.name: given.get(field.name) for field in fields(Arguments) if field.type == "Any"},
    )


def check_names(given: Collection[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known and not name.startswith("_"):  # scrapyd adds _job
            if name.lower() in ("password", "pass", "passwd"):
                raise UserError(
                    Message("give the password in the environment variable TOPIC_PASSWORD, not as an argument")
                )
            close = difflib.get_close_matches(name.lower(), known, n=1)
            hint = (
                Message("did you mean {name}?", name=close[0])
                if close
                else Message("the arguments are {names}", names=", ".join(sorted(known)))
            )
            raise UserError(Message("unknown argument {name!r}: {hint}", name=name, hint=hint))


def check_settings(settings: BaseSettings, models: Mapping[str, Any]) -> None:
    """Each setting must be readable as the kind of value that `models` has for it."""
    readers: dict[type, Any] = {
        bool: settings.getbool,
        int: settings.getfloat,
        float: settings.getfloat,
        dict: settings.getdict,
    }
    kinds = {bool: Message("True or False"), dict: Message("JSON such as {example}", example='{"name": 1}')}
    for name, model in models.items():
        try:
            readers.get(type(model), settings.get)(name)
        except (TypeError, ValueError):
            raise UserError(
                Message(
                    "the setting {name} must be {kind}", name=name, kind=kinds.get(type(model), Message("a number"))
                )
            ) from None


def parse_seeds(seeds: Any) -> list[str]:
    text = _joined(seeds, "\n")
    if text.startswith("list:"):
        text = str(list_path(text.removeprefix("list:"), Path()))
    return read_seeds(text, with_routes=True)


def parse_about(value: Any) -> str:
    """As it is stored; empty for none."""
    text = _joined(value, " ").encode(errors="replace").decode()
    text = " ".join(text.replace("\0", " ").replace("\ufeff", "").split())
    if len(text) > MAX_ABOUT:
        raise UserError(Message("it has more than {count:,} characters: give long texts as examples", count=MAX_ABOUT))
    if text and not any(map(str.isalnum, text)):
        raise UserError(Message("{value!r} has no words", value=text))
    return text


def parse_threshold(value: Any) -> float:
    try:
        number = float(str(value).replace(",", "."))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise UserError(Message("{value!r} is not a number of 0 or more", value=value))
    return number


def choice(value: Any, choices: Collection[str]) -> str:
    chosen = str(value).strip().lower()
    if chosen not in choices:
        raise UserError(Message("{value!r} is not one of {names}", value=value, names=", ".join(choices)))
    return chosen


def data_file(name: str) -> Path:
    """`data/NAME` in the working folder, else the sample that comes with the project."""
    package = Path(str(files("topicspider")))
    for path in (Path("data", name), package / "data" / name, package.parent / "data" / name):
        if path.is_file():
            return path
    raise UserError(Message("no {stem} were given, and there is no data/{name}", stem=Path(name).stem, name=name))


def default_folder(name: str, *identity: object) -> str:
    """The same command always names the same folder, and so continues its crawl."""
    slug = re.sub(r"\W+", "-", name.lower()).strip("-")[:30] or "topic"
    return str(Path("crawls", f"{slug}-{hashlib.sha256(repr(identity).encode()).hexdigest()[:6]}"))


def _joined(value: Any, separator: str) -> str:
    return separator.join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _count(value: Any) -> int:
    digits = re.sub(r"[_,](?=\d{3})", "", str(value).strip())
    if not digits.isdecimal() or len(digits) > 15:
        raise UserError(Message("{value!r} is not a whole number of 0 or more", value=value))
    return int(digits)


def _depth(value: Any) -> int:
    return NO_DEPTH_LIMIT if str(value).strip().lower() in ("none", "") else _count(value)


def parse_age(value: Any) -> float | None:
    text = str(value).strip()
    if text.lower() == "never":
        return None
    duration = _DURATION.fullmatch(text)
    if not duration or (duration[2] or "s").lower() not in _SECONDS:
        raise UserError(Message("{value!r} is not an age such as 0s, 30m, 12h or 7d", value=value))
    return float(duration[1].replace(",", ".")) * _SECONDS[duration[2].lower()] if duration[1] else 0.0


def _revisit(value: Any) -> float | str | None:
    try:
        return AUTO if str(value).strip().lower() == AUTO else parse_age(value)
    except UserError as error:
        raise UserError(Message("{cause}, nor auto or never", cause=error)) from None


def _verdicts(value: Any) -> list[str]:
    return [choice(word, VERDICTS) for word in re.findall(r"[^\s,;，]+", _joined(value, ","))]


def _patterns(value: Any) -> list[str]:
    patterns = value if isinstance(value, list | tuple) else _PATTERN_SEPARATOR.split(str(value))
    patterns = [pattern.strip() for pattern in patterns if pattern.strip()]
    for pattern in patterns:
        try:
            re.compile(pattern)
        except re.error as error:
            raise UserError(
                Message("{pattern!r} is not a regular expression: {cause}", pattern=pattern, cause=error)
            ) from None
    return patterns
