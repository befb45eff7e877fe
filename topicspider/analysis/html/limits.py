"""Refuses, before it is parsed, a page that would cost far more than its size.

The HTML standard has a parser search its open elements at most tags, and copy unclosed formatting elements into
each new paragraph. Both take quadratic time, and lexbor has no limit of its own.
"""

import re
from collections import Counter

from topicspider.wording.reasons import Reason, as_reason

MAX_CHARS = 30_000_000
MAX_TAGS = 1_000_000
MAX_BLOCKS = 200_000
_MAX_SEARCH_STEPS = 200_000_000  # reached at a depth of 20,000, or by staying at a lesser depth for long
_MAX_COPIES = 500_000
_COPIES_OF_A_KIND = 3
_MAX_ATTRIBUTES = 3000  # of one tag; the parser compares each with all before it

# Nearly all pages are too small to pass the limits above by much, and skip the estimate.
_FEW_TAGS_FOR_DEPTH = 20_000
_FEW_TAGS_FOR_COPIES = 1500

_FORMATTING = ("b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u")
_FORMAT_WITH_ATTRIBUTES = re.compile(rf"<(?=[bcefinstu])(?:{'|'.join(_FORMATTING)})\s[^<>]*", re.IGNORECASE | re.ASCII)
_CROWDED_TAG = re.compile(rf"""<\w+(?:\s++[\w:.-]++(?:=(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]*+))?+){{{_MAX_ATTRIBUTES}}}""")
_MARKUP = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|style)\b.*?(?:</\1|\Z)|(/?)([a-z][^\s/<>]*)([^<>]*))", re.IGNORECASE | re.DOTALL
)
_VOID = frozenset({
    "area", "base", "br", "col", "embed", "frame", "hr", "img", "input", "link", "meta", "param", "source", "track",
    "wbr", "path", "circle", "rect", "line", "polygon", "polyline", "ellipse", "use", "stop",
})  # fmt: skip
_CLOSED_BY_THE_NEXT = frozenset({"a", "p", "li", "dd", "dt", "tr", "td", "th", "option"})
_CONTAINERS = frozenset({"table", "ul", "ol", "dl", "object", "button", "blockquote", "section"})
_CELLS = frozenset({"table", "tr", "td", "th"})


class Unreadable(ValueError):
    """The page is past a limit. It is raised with the reason that says which."""

    @property
    def reason(self) -> Reason:
        return as_reason(self)


def check_limits(html: str) -> None:
    if len(html) > MAX_CHARS:
        raise Unreadable(Reason("too_many_characters", limit=MAX_CHARS))
    tags = html.count("<")
    if tags > MAX_TAGS:
        raise Unreadable(Reason("too_many_tags", limit=MAX_TAGS))
    if _has_crowded_tag(html):
        raise Unreadable(Reason("too_many_attributes", limit=_MAX_ATTRIBUTES))
    if tags > _FEW_TAGS_FOR_DEPTH or (tags > _FEW_TAGS_FOR_COPIES and _may_copy_much(html, tags)):
        _estimate_parsing(html)


def _has_crowded_tag(html: str) -> bool:
    """Such a tag is long, so it is enough to look at the tags that cross every few thousandth character."""
    stride = 2 * _MAX_ATTRIBUTES
    for end in range(stride, len(html), stride):
        start = html.rfind("<", end - stride, end)
        if start >= 0 and html.find("<", end, start + stride) < 0 and _CROWDED_TAG.match(html, start):
            return True
    return False


def _may_copy_much(html: str, tags: int) -> bool:
    formats = Counter(_FORMAT_WITH_ATTRIBUTES.findall(html))
    return sum(min(count, _COPIES_OF_A_KIND) for count in formats.values()) * tags > 2 * _MAX_COPIES


def _estimate_parsing(html: str) -> None:
    """Follows the open elements roughly as a parser would, in linear time."""
    opened = _OpenElements()
    steps = copies = 0
    for markup in _MARKUP.finditer(html):
        _, is_end, name, attributes = markup.groups()
        if name is None:
            continue
        name = name.lower()
        steps += len(opened.stack)
        if is_end:
            opened.close(name)
        elif name not in _VOID:
            opened.open(name, attributes)
            copies += opened.unclosed_formats if name not in _FORMATTING else 0
        if steps > _MAX_SEARCH_STEPS:
            raise Unreadable(Reason("too_deep", levels=len(opened.stack)))
        if copies > _MAX_COPIES:
            raise Unreadable(Reason("unclosed_tags"))


class _OpenElements:
    def __init__(self) -> None:
        self.stack: list[tuple[str, str]] = []
        self.unclosed_formats = 0
        self._places: dict[str, list[int]] = {}
        self._containers = [-1]
        self._formats: Counter[tuple[str, str]] = Counter()

    def open(self, name: str, attributes: str) -> None:
        if name in _CLOSED_BY_THE_NEXT:
            self.close(name)
        self._places.setdefault(name, []).append(len(self.stack))
        if name in _CONTAINERS:
            self._containers.append(len(self.stack))
        self.stack.append((name, attributes))

    def close(self, name: str) -> None:
        """An end tag closes all that was opened since its start tag, but cannot reach out of a table or a list."""
        places = self._places.get(name)
        if not places or places[-1] < self._containers[-1]:
            return
        place = places[-1]
        while len(self.stack) > place:
            element = self.stack.pop()
            self._places[element[0]].pop()
            if element[0] in _CONTAINERS:
                self._containers.pop()
            # The parser keeps three formatting elements of a kind at most, and none beyond their cell.
            if element[0] in _FORMATTING and len(self.stack) > place and name not in _CELLS:
                self._formats[element] += 1
                self.unclosed_formats += self._formats[element] <= _COPIES_OF_A_KIND
