"""How values are shown: the filters and words that templates share."""

from collections.abc import Iterable
from datetime import datetime
from urllib.parse import unquote

from flask import Flask
from markupsafe import Markup

from topicspider.analysis.text.matching import alternatives
from topicspider.analysis.text.query import Phrase, parse
from topicspider.analysis.text.snippets import Marked, highlight
from topicspider.analysis.urls import origin_of
from topicspider.console.context import with_query
from topicspider.console.language import _
from topicspider.store import printable

MARKED_LENGTH = 60_000
_MOST_KEYWORDS = 50


def install(app: Flask) -> None:
    app.jinja_env.filters.update(count=count, score=score, moment=moment, short=short, marked=marked, word=word)
    app.jinja_env.filters["printable"] = printable
    app.jinja_env.filters["twice"] = lambda name: (name, name)  # an option whose value is its text
    app.jinja_env.filters["origin"] = lambda target: origin_of(target) or target  # a webhook's path may be a secret
    app.jinja_env.globals.update(with_query=with_query)


def count(number: int | None) -> str:
    return f"{number or 0:,}"


def score(value: float | None) -> str:
    return "–" if value is None else f"{value:.2f}" if abs(value) < 10 else f"{value:.1f}"


def moment(value: float | str | datetime | None) -> str:
    if not value:
        return ""
    if not isinstance(value, datetime):
        value = datetime.fromisoformat(value) if isinstance(value, str) else datetime.fromtimestamp(value)
    return f"{value.astimezone():%Y-%m-%d %H:%M}"


def short(url: str | None) -> str:
    """An address as people read it."""
    address = (url or "").partition("://")[2].removeprefix("www.")
    readable = unquote(address)
    return readable if readable.isprintable() and "\ufffd" not in readable else address


def marked(text: Marked | Iterable[tuple[str, bool]]) -> Markup:
    pieces = text.pieces() if isinstance(text, Marked) else text
    return Markup().join(Markup("<mark>%s</mark>") % piece if is_marked else piece for piece, is_marked in pieces)


def word(name: str | None) -> str:
    """The plain word for a verdict, a state, an outcome, an edit or a part of a page."""
    words = {
        "kept": _("Kept"),
        "irrelevant": _("Off topic"),
        "duplicate": _("Duplicate"),
        "merged": _("Later page"),
        "redirect": _("Redirect"),
        "skipped": _("Skipped"),
        "failed": _("Failed"),
        "unfetched": _("Not fetched"),
        "running": _("Running"),
        "stopping": _("Stopping"),
        "finished": _("Finished"),
        "stopped": _("Stopped"),
        "paused": _("More to fetch"),
        "died": _("Interrupted"),
        "new": _("Not started"),
        "reading": _("Being read"),
        "read": _("Read"),
        "incomplete": _("Incomplete"),
        "held": _("To review"),
        "waiting": _("Waiting"),
        "sending": _("Being sent"),
        "refused": _("Refused"),
        "published": _("Published"),
        "changed": _("Out of date"),
        "lost": _("Missing from the database"),
        "removable": _("Deleted, but still in the database"),
        "known": _("Already published"),
        "outdated": _("Replaced"),
        "deleted": _("Deleted"),
        "missing": _("Missing"),
        "unpublished": _("Not published"),
        "pending": _("Waiting"),
        "done": _("Fetched"),
        "label": _("Marked"),
        "edit": _("Edited"),
        "crop": _("Cropped"),
        "delete": _("Deleted"),
        "restore": _("Restored"),
        "part title": _("title"),
        "part description": _("description"),
        "part headings": _("headings"),
        "part meta": _("meta tags"),
        "part body": _("text"),
        "part elsewhere": _("outside the main text"),
    }
    return words.get(name or "unfetched", name or "")


def phrases_of(keywords: Iterable[str] | None, language: str | None) -> list[Phrase]:
    queries = (parse(quoted(keyword), [language]) for keyword in list(keywords or [])[:_MOST_KEYWORDS])
    return [phrase for query in queries for phrase in query.phrases]


def with_keywords(text: str | None, keywords: Iterable[str] | None, language: str | None) -> list[tuple[str, bool]]:
    """The whole text, as (piece, is a keyword). Only the start of a very long one is searched."""
    text = text or ""
    phrases = phrases_of(keywords, language)
    return [*highlight(text[:MARKED_LENGTH], phrases, language).pieces(), (text[MARKED_LENGTH:], False)]


def quoted(keyword: str) -> str:
    return " OR ".join('"{}"'.format(one.replace('"', " ")) for one in alternatives(keyword))
