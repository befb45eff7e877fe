"""What an element of a page is called, leaving out the names that will change by tomorrow."""

import re
from functools import lru_cache

from lxml.html import HtmlElement as Element

__all__ = ["HEADINGS", "UNSEEN", "Element", "children", "classes_of", "id_of", "names_of", "text_of"]

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
UNSEEN = frozenset({"head", "script", "style", "template", "svg", "select", "textarea", "iframe"})

_PLAIN_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_STATE = re.compile(
    r"(?:^|[-_])(?:active|current|selected|odd|even|alt|first|last|hover|focus|open|hidden|visible|show|loaded"
    r"|loading|lazy\w*|sticky|unread|instock|outofstock|clearfix)(?:$|[-_])|^(?:is|has|no|ng|category|tag)-"
    r"|^(?:bg|row|alt)\d$|^(?:product_cat|product_tag)-"
)
# Ids of records, and the hashes of style tools such as css-1x2y3z and Card_title__a8Zq1.
_GENERATED = re.compile(r"\d{3}|^(?:css|sc|jsx|svelte|emotion|astro)-|\d[A-Za-z]+\d|__(?=[\w-]{5}$).*[A-Z\d]")
_RANDOM = re.compile(r"[a-z][A-Z]{2}|[A-Z]{2}[a-z]|[A-Z][a-z][A-Z]")
# Names of layout frameworks say how an element looks, not what it is.
_LOOKS = re.compile(
    r"^(?:tw-|u-)?(?:[mp][trblxyse]?|[wh]|d|col|gap|text|font|bg|border|rounded|flex|grid-cols|items|justify|align|z"
    r"|leading|max|min|space|overflow|shadow|float|pull|small|medium|large|cursor|transition|duration|top|left|order)-"
    r"|^(?:flex|grid|block|inline|relative|absolute|group|row|col|border|rounded|shadow|container|left|right|cf)$"
)


def children(element: Element) -> list[Element]:
    """Without comments, and without what a reader never sees."""
    return [child for child in element if isinstance(child.tag, str) and child.tag not in UNSEEN]


def classes_of(element: Element) -> tuple[str, ...]:
    """The lasting classes, those that tell most first."""
    return _lasting(element.get("class") or "")


def id_of(element: Element) -> str:
    name = element.get("id") or ""
    return name if _PLAIN_NAME.fullmatch(name) and not re.search(r"\d", name) else ""


def names_of(element: Element) -> str:
    """All that the page's author called it, in lower case."""
    names = (element.get(name) for name in ("class", "id", "role", "itemprop", "rel", "aria-label", "data-testid"))
    return " ".join(filter(None, names)).lower()


def text_of(element: Element) -> str:
    return " ".join("".join(element.xpath(".//text()[not(parent::script or parent::style)]")).split())


@lru_cache(maxsize=4096)
def _lasting(classes: str) -> tuple[str, ...]:
    names = [name for name in dict.fromkeys(classes.split()) if _PLAIN_NAME.fullmatch(name)]
    names = [name for name in names if not _STATE.search(name.lower()) and not _GENERATED.search(name)]
    return tuple(sorted(names, key=lambda name: (bool(_LOOKS.search(name) or _RANDOM.search(name)), "--" in name)))[:6]
