"""Finds what a locator names, and turns it into a value."""

import html
import json
import re
from copy import deepcopy
from dataclasses import dataclass

from lxml import etree
from lxml.html import HtmlElement, tostring
from parsel import Selector
from parsel.csstranslator import css2xpath

from topicspider.analysis.html.selection import parse_page
from topicspider.analysis.html.xpath_patterns import NAMESPACES
from topicspider.tasks.run.markers import find_end
from topicspider.tasks.run.page import TaskPage
from topicspider.tasks.spec.model import Locator

_BLOCKS = "address article aside blockquote br dd div dl dt figcaption figure footer h1 h2 h3 h4 h5 h6 header hr li"
_BREAKS = dict.fromkeys(f"{_BLOCKS} main nav ol p pre section table tr ul".split(), "\n") | {"td": " ", "th": " "}
_UNSEEN = ("script", "style", "template")
_ADDRESS = re.compile(r"https?://\S+")
_JSON_ESCAPES = re.compile(r'(?:\\(?:u[0-9a-fA-F]{4}|["\\/nrt]))+')
_SPACES = re.compile(r"\s+")
# In an address, &copy=1 is a parameter: only an entity with its semicolon counts.
_ENTITY = re.compile(r"&#?\w+;")


@dataclass(frozen=True)
class Match:
    """An element, a stretch of HTML, or plain text. `node` is the element that it is or belongs to, if known."""

    node: HtmlElement | None = None
    markup: str | None = None
    plain: str | None = None

    @property
    def html(self) -> str:
        if self.plain is not None:
            return html.escape(self.plain, quote=False)
        return self.markup if self.markup is not None else tostring(self.node, encoding="unicode", with_tail=False)

    @property
    def text(self) -> str:
        if self.plain is not None:
            return self.plain.strip()
        if self.markup is None:
            return text_of(self.node)
        if "<" in self.markup:
            return text_of(fragment(self.markup))
        return " ".join((_decode(self.markup) if "=" in self.markup else html.unescape(self.markup)).split())

    @property
    def href(self) -> str:
        if self.plain is not None:
            return self.plain
        if self.markup is not None and "<" not in (bare := _without_cdata(self.markup)):
            return _decode(bare)
        node = self.node if self.markup is None else fragment(self.markup)
        links = node.xpath("descendant-or-self::*/@href") or node.xpath("descendant-or-self::*/@src")  # type: ignore[union-attr]
        links = links or node.xpath("ancestor::a/@href")  # type: ignore[union-attr]
        if links:
            return str(links[0])
        # Feeds and sitemaps spell the address out. To an HTML parser, their <link> is empty and the text follows it.
        spelled = (node.tail or "").strip() if node.tag == "link" else self.text  # type: ignore[union-attr]
        return spelled if _ADDRESS.fullmatch(spelled) else ""


def find_all(locator: Locator, context: Match, page: TaskPage) -> list[Match]:
    """Every match of `locator` in `context`, in order."""
    if locator.field:
        return _field(locator.field, page)
    if locator.start:
        source = context.html
        return [Match(markup=source[begin:end]) for begin, end in spans(locator, source)]
    return select(locator, context.node if context.node is not None else fragment(context.html))


def spans(locator: Locator, source: str) -> list[tuple[int, int]]:
    """Where the text between each pair of markers begins and ends."""
    found, cursor = [], 0
    while (start := source.find(locator.start, cursor)) >= 0:
        begin = start + len(locator.start)
        end = find_end(locator, source, begin)
        if end < 0:
            break
        found.append((begin, end))
        cursor = after(locator, end)
    return found


def after(locator: Locator, end: int) -> int:
    """Where reading goes on. The end marker may be part of the next start marker, unless they are a pair of quotes."""
    return end + len(locator.end) if locator.start == locator.end else end


def select(locator: Locator, node: HtmlElement) -> list[Match]:
    query = css2xpath(locator.css) if locator.css else locator.xpath
    if query.startswith("//"):
        query = f"descendant-or-self::node()/{query[2:]}"  # within a row, people mean the row
    found = node.xpath(query, namespaces=NAMESPACES)
    if not isinstance(found, list):
        value = Selector(root=node, type="html").xpath(query, namespaces=NAMESPACES).get()
        return [Match(plain=value.removesuffix(".0") if isinstance(found, float) else value)] if value else []
    matches = []
    for one in found:
        if not isinstance(one, str):
            matches.append(Match(one))
        elif one.strip() or getattr(one, "is_attribute", False):
            matches.append(Match(_owner(one), plain=str(one)))
    return matches


def crop(match: Match, crops: tuple[Locator, ...]) -> Match:
    """`match` without the parts that `crops` name; markers go with what they enclose."""
    for locator in crops:
        if locator.start:
            match = _cut_markers(match, locator)
        elif match.plain is None:
            match = _cut_elements(match, locator)
    return match


def unescaped(match: Match, page: TaskPage) -> Match:
    """What markers found in a JSON reply, without JSON's escapes."""
    if match.markup is None or "\\" not in match.markup or not page.is_json:
        return match
    markup = _JSON_ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), match.markup)
    return Match(markup=markup.encode(errors="replace").decode().replace("\0", ""))


def fragment(markup: str) -> HtmlElement:
    """A parsed stretch of HTML, inside a <body>."""
    return parse_page(f"<html><body>{_without_cdata(markup)}").root.find("body")


def inner_html(node: HtmlElement) -> str:
    return html.escape(node.text or "", quote=False) + "".join(tostring(child, encoding="unicode") for child in node)


def text_of(node: HtmlElement) -> str:
    """What a reader sees, with a line for each block."""
    pieces, hidden, preformatted = [], 0, 0
    for event, element in etree.iterwalk(node, events=("start", "end", "comment", "pi")):
        step = {"start": 1, "end": -1}.get(event, 0)
        hidden += step * (element.tag in _UNSEEN and element is not node)
        preformatted += step * (element.tag == "pre")
        text = element.text if event == "start" else element.tail if element is not node else ""
        pieces.append(_BREAKS.get(element.tag, ""))
        if text and not hidden:
            pieces.append(text if preformatted else _SPACES.sub(" ", text))
    lines = (" ".join(line.split()) for line in "".join(pieces).split("\n"))
    return "\n".join(line for line in lines if line)


def _owner(text: etree._ElementUnicodeResult) -> HtmlElement | None:
    node = text.getparent() if hasattr(text, "getparent") else None
    return node.getparent() if node is not None and text.is_tail else node


def _without_cdata(markup: str) -> str:
    """Feeds wrap their values in it."""
    return markup.replace("<![CDATA[", "").replace("]]>", "")


def _decode(markup: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), markup)


def _field(name: str, page: TaskPage) -> list[Match]:
    value = page.url if name == "url" else getattr(page.fields, name)
    if not value:
        return []
    return [Match(plain=value if isinstance(value, str) else ", ".join(value))]


def _cut_markers(match: Match, locator: Locator) -> Match:
    source = match.html if match.plain is None else match.plain
    kept, cursor = [], 0
    for begin, end in spans(locator, source):
        kept.append(source[cursor : begin - len(locator.start)])
        cursor = end + len(locator.end)
    rest = "".join(kept) + source[cursor:]
    return Match(markup=rest) if match.plain is None else Match(plain=rest)


def _cut_elements(match: Match, locator: Locator) -> Match:
    root = deepcopy(match.node) if match.markup is None else fragment(match.markup)
    for unwanted in select(locator, root):
        if unwanted.node is not None and unwanted.node is not root:
            unwanted.node.drop_tree()
    return Match(root) if match.markup is None else Match(markup=inner_html(root))
