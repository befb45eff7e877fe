"""Marks keywords in a text."""

from collections.abc import Iterable

from topicspider.analysis.text.query import parse
from topicspider.analysis.text.snippets import highlight

_MARKED_LENGTH = 60_000
_MOST_KEYWORDS = 50


def with_keywords(text: str | None, keywords: Iterable[str] | None) -> list[tuple[str, bool]]:
    """The whole text, as (piece, is a keyword). Only the start of a very long one is searched."""
    text = text or ""
    phrases = [phrase for keyword in list(keywords or [])[:_MOST_KEYWORDS] for phrase in parse(quoted(keyword)).phrases]
    return [*highlight(text[:_MARKED_LENGTH], phrases).pieces(), (text[_MARKED_LENGTH:], False)]


def paragraphs(text: str | None, keywords: Iterable[str] | None) -> list[list[tuple[str, bool]]]:
    """Each as `with_keywords` gives it."""
    found: list[list[tuple[str, bool]]] = [[]]
    for piece, is_keyword in with_keywords(text, keywords):
        first, *others = piece.split("\n\n")
        found[-1].append((first, is_keyword))
        found += [[(other, is_keyword)] for other in others]
    return found


def quoted(keyword: str) -> str:
    return '"{}"'.format(keyword.replace('"', " "))
