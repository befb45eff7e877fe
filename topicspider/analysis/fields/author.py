"""Who wrote the page."""

import re
from collections.abc import Iterator
from itertools import pairwise

from selectolax.lexbor import LexborNode

from topicspider.analysis.fields.byline import Byline, inline_elements, is_foreign, names_of
from topicspider.analysis.fields.linked_data import LinkedData
from topicspider.analysis.fields.names import CREDIT, declared_names, is_name, shown_names
from topicspider.analysis.html.document import Document

MAX_AUTHORS = 30

_AUTHOR_TAGS = (
    "author", "article:author", "parsely-author", "sailthru.author", "dc.creator", "dcterms.creator", "byl",
    "og:author", "og:article:author", "article:author_name", "cxenseparse:author",
)  # fmt: skip
_MARKED = (
    '[rel~="author"], [itemprop~="author"], [class*="author" i], a[href*="/author/"], a[href*="/authors/"], .fn, '
    'a[class*="username"]'
)
_SURNAME = '.surname, .family-name, [itemprop="familyName"]'
_POSTER = re.compile(r"author(?!i)|byline|user-?name|creator")
_CREDIT_IN_LINE = re.compile(rf"(?:^|[|·•/—–-] ?|\d,? |[ap]m )(?:{CREDIT})\s*", re.IGNORECASE)
_PLAIN_CREDIT = re.compile(r"(?:(?:this \w+ was )?(?:written|posted) by\b:?|by:|author:)\s*", re.IGNORECASE)
_CHINESE_NAME = r"(?!来源|责任|编辑|时间|日期|发布|摄影|报道|通讯员|实习)[\u3400-\u9fff·]{2,4}(?![\u3400-\u9fff:：])"
_CHINESE_CREDIT = re.compile(
    rf"(?:(?<!关于)(?<!原文)作\s?者|撰文|撰稿人?|(?<![\u3400-\u9fff])文)\s?[:：/｜|]\s*"
    rf"(?!来源|责任|编辑|时间|日期|发布)(.{{2,20}}?(?:[ 、]{_CHINESE_NAME})*)"
    r"(?=$|[\s|)）\]】，]|来源|责任|编辑|时间|日期|发布)"
)
_REPORTER = re.compile(rf"记者[ :：]+({_CHINESE_NAME}(?:[ 、]{_CHINESE_NAME})*)")


def find_author(document: Document, data: LinkedData, byline: Byline, site: str | None) -> str | None:
    """The authors' names, joined by "; ". The site counts as the author only if nobody else is named."""
    fallback = None
    for names in _candidates(document, data, byline):
        authors = "; ".join(list(dict.fromkeys(filter(is_name, names)))[:MAX_AUTHORS])
        if authors and authors != site:
            return authors
        fallback = fallback or authors
    return fallback or None


def _candidates(document: Document, data: LinkedData, byline: Byline) -> Iterator[list[str]]:
    """What each place that may name the authors says, the most reliable first."""
    meta = document.meta
    if "citation_author" in meta:
        nodes = document.tree.css('meta[name="citation_author" i]')
        yield [(node.attributes.get("content") or "").strip() for node in nodes]
    yield [name for value in data.names("author") for name in declared_names(value)]
    # On Chinese sites the meta tag mostly names the editor who posted the text, so the byline comes first.
    for text in [*(block.text for block in byline.opening), byline.lead, *(block.text for block in byline.closing)]:
        if not text.isascii() and (credit := _CHINESE_CREDIT.search(text) or _REPORTER.search(text)):
            yield [credit[1]] if credit[1].isascii() else re.split("[ 、]", credit[1])
    yield from _credited(byline)
    yield from (declared_names(meta[tag]) for tag in _AUTHOR_TAGS if tag in meta)
    if meta.get("twitter:label1", "").lower() in ("written by", "author"):
        yield declared_names(meta.get("twitter:data1", ""))
    yield from _marked(byline)
    yield _only_credit(document)


def _credited(byline: Byline) -> Iterator[list[str]]:
    """The names after "By", in the same line or the next."""
    lines = [block.text for block in byline.opening]
    for line, following in pairwise([*lines, ""]):
        if credit := _CREDIT_IN_LINE.search(line):
            yield shown_names(line[credit.end() :] or following)


def _marked(byline: Byline) -> Iterator[list[str]]:
    """The names in elements whose class or link says that they hold an author."""
    for block in byline.opening:
        for node in inline_elements(block, _MARKED):
            if "authori" not in (node.attrs.get("class") or "").lower():
                yield shown_names(_first_text(node))
        boxes = [block.box, block.box.parent or block.box]
        if any(_POSTER.search(names_of(box)) and box.end - box.start <= 6 for box in boxes):
            yield shown_names(block.text)


def _first_text(node: LexborNode) -> str:
    """A role or a date in an element of its own is no part of the name, but a surname is."""
    if node.css_first(_SURNAME):
        return " ".join(node.text(separator=" ").split())
    texts = node.text(separator="\n", strip=True).split("\n")
    return next((text for text in texts if text and text.lower() != "by"), "")


def _only_credit(document: Document) -> list[str]:
    """A plain credit anywhere on the page, unless there are several, as on an index."""
    found = set()
    for block in document.blocks:
        credit = _PLAIN_CREDIT.match(block.text)
        if credit and not is_foreign(block.box):
            found.add(tuple(shown_names(block.text[credit.end() :])))
    found.discard(())
    return list(found.pop()) if len(found) == 1 else []
