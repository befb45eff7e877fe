"""Where reading by markers must stop: at the end of a list, at the page's footer, and not inside a JSON string."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from topicspider.tasks.spec.model import Locator

_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1|\Z)|<(/?)([a-z][\w-]*)([^<>]*)>", re.IGNORECASE | re.DOTALL
)
_VOID = ("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr")
_NAMES_FOOTER = re.compile(
    r"""\b(?:id|class)\s*=\s*["']?(?:[^"'=]*\s)?(?:(?:site|page)[-_]?)?footer(?![\w-])|role\s*=\s*["']?contentinfo""",
    re.IGNORECASE,
)
_MENTIONS_FOOTER = re.compile("footer|contentinfo", re.IGNORECASE)
# What has a footer of its own.
_ITEM_TAGS = ("article", "aside", "blockquote", "figure", "li", "main", "section", "td")
_NAMES_ITEM = re.compile(r"card|comment|entry|item|post|product|review|row", re.IGNORECASE)
_MAX_DEPTH = 300  # of unclosed tags, beyond which no more are noted


@dataclass(frozen=True)
class _Element:
    tag: str
    attributes: str
    start: int

    @property
    def is_item(self) -> bool:
        return self.tag in _ITEM_TAGS or (self.tag == "div" and bool(_NAMES_ITEM.search(self.attributes)))


def find_end(locator: Locator, source: str, begin: int) -> int:
    """Where the end marker stands, or -1. An escaped quote does not end a string, though it ends an HTML attribute."""
    end = source.find(locator.end, begin)
    if locator.end.startswith('"') and not re.search(r'=\s*"[^"]*$', locator.start):
        while end >= 0 and _is_escaped(source, begin, end):
            end = source.find(locator.end, end + 1)
    return end


def without_footer(source: str) -> tuple[str, str]:
    """What stands before the page's own footer, and what after it."""
    start = _footer_start(source)
    ends = (position for position, around in _tags(source[start:]) if not around)
    end = next(ends, None)
    return source[:start], "" if end is None else source[start + end :]


def scripts_in(source: str) -> str:
    return "".join(found[0] for found in _TAG.finditer(source) if (found[1] or "").lower() == "script")


def _footer_start(source: str) -> int:
    """Where the page's own footer begins, or else the end. A card's or an article's footer is content."""
    if not _MENTIONS_FOOTER.search(source):
        return len(source)
    footers: list[tuple[_Element, tuple[str, ...]]] = []
    for position, around in _tags(source):
        if not around or around[-1].start != position or (footers and footers[-1][0] in around):
            continue
        *above, element = around
        is_footer = element.tag == "footer" or (element.tag == "div" and _NAMES_FOOTER.search(element.attributes))
        if is_footer and not any(one.is_item for one in above):
            footers.append((element, tuple(one.tag + one.attributes for one in around)))
    is_repeated = len(footers) > 1 and footers[-1][1] == footers[-2][1]
    return footers[-1][0].start if footers and not is_repeated else len(source)


def list_end(source: str, first: int, last: int) -> int:
    """Where the innermost element ends that holds both positions."""
    depth = None
    for position, around in _tags(source):
        if position < last:
            depth = sum(one.start < first for one in around) if position >= first else None
        elif depth and len(around) < depth:
            return position
    return len(source)


def _tags(source: str) -> Iterator[tuple[int, list[_Element]]]:
    """Each tag's position, and the elements that are open after it."""
    around: list[_Element] = []
    for found in _TAG.finditer(source):
        tag = (found[3] or "").lower()
        if not tag or tag in _VOID or found[4].endswith("/"):
            continue
        if found[2]:
            del around[next((n for n in reversed(range(len(around))) if around[n].tag == tag), len(around)) :]
        elif len(around) < _MAX_DEPTH:
            around.append(_Element(tag, found[4], found.start()))
        yield found.start(), around


def _is_escaped(source: str, begin: int, position: int) -> bool:
    start = position
    while start > begin and source[start - 1] == "\\":
        start -= 1
    return (position - start) % 2 == 1
