"""Reads the fields that a site's own spider declares as CSS or XPath selectors."""

import html
import re
from collections.abc import Mapping
from itertools import dropwhile
from typing import Any

from cssselect import SelectorError
from parsel import Selector

from topicspider.analysis.fields.dates import parse_date
from topicspider.analysis.html.blocks import BLOCK_TAGS
from topicspider.analysis.html.document import Document, Unreadable
from topicspider.analysis.html.xpath_patterns import NAMESPACES
from topicspider.analysis.markdown import render_text
from topicspider.analysis.urls import try_resolve
from topicspider.errors import UserError
from topicspider.wording.messages import Message

OVERRIDABLE = ("title", "text", "author", "published", "source", "language", "keywords", "images")

_HEAD_TAGS = ("base", "link", "meta", "noscript", "script", "style", "template", "title")
_LISTS = ("keywords", "images")
_XPATH = re.compile(r"\s*(?:\.{0,2}/|[\w-]*\()")
_END_OF_PAGE = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_ADDRESS = re.compile(r"(?:::attr\(\s*|/@)(?:href|src)\s*\)?\s*$")


def check_fields(fields: object, reserved: tuple[str, ...]) -> None:
    if not isinstance(fields, Mapping):
        raise UserError(Message('fields: give a dict in the spider\'s class, such as {{"title": "h1"}}'))
    for name, rule in fields.items():
        if not isinstance(name, str) or (name in reserved and name not in OVERRIDABLE):
            raise UserError(Message("fields: {name!r} cannot be set; choose another name", name=name))
        if callable(rule):
            continue
        query = _query_of(rule)
        if not isinstance(query, str):
            raise UserError(
                Message("fields: {name} needs a selector, a list with one selector, or a function", name=name)
            )
        try:
            _select(Selector("<p></p>"), query)
        except (SelectorError, ValueError) as error:
            raise UserError(
                Message("fields: {name}: {query!r} is not a selector: {cause}", name=name, query=query, cause=error)
            ) from None


def parse_page(markup: str) -> Selector:
    """As a browser would. lxml drops what follows an early </html>, and without a <body> leaves <main> in the head."""
    page = Selector(_END_OF_PAGE.sub("", markup) or "<html></html>", type="html")
    head = page.root.find("head")
    stray = [] if head is None else list(dropwhile(_belongs_in_head, head))
    if stray and "<body" not in markup.lower():
        if page.root.find("body") is None:
            page.root.append(page.root.makeelement("body"))
        body = page.root.find("body")
        stray[-1].tail, body.text = (stray[-1].tail or "") + (body.text or "") or None, None
        body[:0] = stray
    return page


def _belongs_in_head(node: Any) -> bool:
    return node.tag in _HEAD_TAGS or not isinstance(node.tag, str)


def read_field(name: str, rule: Any, page: Selector, base_url: str) -> Any:
    """The first match, or all of them for a rule in brackets. None where nothing matches."""
    query = _query_of(rule)
    matches = _select(page, query)
    if name == "text":
        return _paragraphs(matches) or None
    values = [value for value in map(_line, matches) if value]
    if name == "images" or _ADDRESS.search(query):
        values = [try_resolve(value, base_url, "utf-8") or value for value in values]
    if name == "published":
        return next(filter(None, map(parse_date, values)), None)
    if name in OVERRIDABLE and name not in _LISTS and not isinstance(rule, str):
        return ", ".join(values) or None
    if name in _LISTS or not isinstance(rule, str):
        return values
    return values[0] if values else None


def _query_of(rule: Any) -> Any:
    return rule[0] if isinstance(rule, list | tuple) and len(rule) == 1 else rule


def _select(page: Selector, query: str) -> list[Selector]:
    return page.xpath(query, namespaces=NAMESPACES) if _XPATH.match(query) else page.css(query)


def _line(match: Selector) -> str:
    return " ".join((_paragraphs([match]) if _is_element(match) else match.get()).split())


def _paragraphs(matches: list[Selector]) -> str:
    """The text as the crawl sets any page's: no scripts, and a blank line between blocks."""
    elements = {match.root for match in matches if _is_element(match)}
    pieces = []
    for match in matches:
        if not _is_element(match):
            pieces.append(f"<p>{html.escape(match.get())}</p>")
        elif elements.isdisjoint(match.root.iterancestors()):
            pieces.append(f"<div>{_in_context(match)}</div>")
    try:
        document = Document("".join(pieces))
    except Unreadable:
        return ""
    return render_text(document, range(len(document.blocks)))


def _in_context(match: Selector) -> str:
    if match.root.tag in ("title", "button", "option", "textarea"):  # no part of a page's text, unless asked for
        return html.escape(match.xpath("string()").get(""))
    if match.root.tag not in BLOCK_TAGS and match.root.tag != "math":  # read even if it is hidden or struck out
        return match.get().partition(">")[2].rpartition("<")[0]
    return f"<table>{match.get()}</table>" if match.root.tag in ("tbody", "tr", "td", "th") else match.get()


def _is_element(match: Selector) -> bool:
    return hasattr(match.root, "tag")
