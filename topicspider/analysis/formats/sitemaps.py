"""Reads sitemaps and feeds: documents that only list other addresses."""

import gzip
import html
import io
import re
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from lxml import etree
from w3lib.encoding import html_to_unicode

from topicspider.analysis.html.document import Document, Unreadable
from topicspider.analysis.html.links import Link
from topicspider.analysis.urls import is_link_target, try_resolve
from topicspider.wording.reasons import Reason

MAX_SITEMAP_BYTES = 64 * 2**20  # the sitemap protocol allows 50 MB and 50,000 addresses
SITEMAP_ALLOWANCE = 5  # times the limit for a page's download
MAX_ENTRIES = 200_000
MAX_ELEMENTS = 3_000_000
MAX_NESTING = 100
MAX_GZIP_LAYERS = 3

_ROOT = re.compile(r"<(?:[\w.-]+:)?([A-Za-z][\w.-]*)")
_PROLOGUE = re.compile(r"(?:[^<]+|<!--.*?(?:-->|\Z)|<[?!][^<>]*)*+", re.DOTALL)
_ENTRY_OF_ROOT = {"urlset": "url", "sitemapindex": "sitemap", "rss": "item", "rdf": "item", "feed": "entry"}
_CDATA_OR_STRAY_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x\w+);)", re.S)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_ADDRESS = re.compile(r"https?://\S+")
_DATES = ("lastmod", "updated", "modified", "pubdate", "published", "date")  # the most telling first
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
_COMMENT_FEED = re.compile(r"\bcomments?[ /_-]+(?:feed|rss|default|on\b|for\b)|[/=]comments\b|评论|評論", re.IGNORECASE)


@dataclass(slots=True)
class Sitemap:
    pages: list[Link] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)


def read_sitemap(body: bytes, url: str) -> Sitemap | None:
    """What a sitemap or feed lists, or None if `body` is neither. Raises Unreadable past the limits."""
    text = html_to_unicode(None, _unpacked(body))[1]
    prologue = _PROLOGUE.match(text)
    root = _ROOT.match(text, prologue.end() if prologue else 0)
    if root is None:
        return _plain_sitemap(text, url)
    if root[1].lower() not in _ENTRY_OF_ROOT:
        return None
    if text.count("&") > MAX_ELEMENTS:
        raise Unreadable(Reason("too_many_entities", limit=MAX_ELEMENTS))
    # Without its DTD, and with every other ampersand escaped, a document has no entities to expand.
    markup = _CDATA_OR_STRAY_AMPERSAND.sub(lambda found: found[1] or "&amp;", text[root.start() :])
    reader = _Reader(url, _ENTRY_OF_ROOT[root[1].lower()])
    parser = etree.XMLParser(target=reader, recover=True, resolve_entities=False, huge_tree=True, encoding="utf-8")
    sitemap = etree.fromstring(markup.encode(), parser)
    return None if root[1].lower() == "rdf" and not sitemap.pages else sitemap


def announced_sitemaps(document: Document) -> list[str]:
    """The feeds and sitemaps that the page names in its head, without feeds of comments."""
    found = []
    for node, rel in document.relations:
        kind, href, title = (node.attrs.get(name) or "" for name in ("type", "href", "title"))
        is_feed = kind.lower() in _FEED_TYPES and not {"alternate", "feed"}.isdisjoint(rel.split())
        if href and (is_feed or rel == "sitemap") and not _COMMENT_FEED.search(f"{href} {title}"):
            found.append(try_resolve(href, document.base_url))
    return [url for url in dict.fromkeys(found) if url]


def _unpacked(body: bytes) -> bytes:
    for _ in range(MAX_GZIP_LAYERS + 1):
        if len(body) > MAX_SITEMAP_BYTES:
            raise Unreadable(Reason("too_large_unpacked", megabytes=MAX_SITEMAP_BYTES // 2**20))
        if not body.startswith(b"\x1f\x8b"):
            return body
        body = _gunzip(body)
    raise Unreadable(Reason("compressed_too_often", limit=MAX_GZIP_LAYERS))


def _gunzip(body: bytes) -> bytes:
    """As much as can be read: servers cut archives short and append to them."""
    content = bytearray()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(body)) as file:
            while len(content) <= MAX_SITEMAP_BYTES and (chunk := file.read1(2**16)):
                content += chunk
    except (OSError, EOFError, zlib.error):
        if not content:
            raise Unreadable(Reason("broken_gzip")) from None
    return bytes(content)


def _plain_sitemap(text: str, url: str) -> Sitemap | None:
    """The protocol's other format: nothing but one address a line."""
    addresses = text.split(maxsplit=MAX_ENTRIES)
    if not addresses or not all(map(_ADDRESS.match, addresses)):
        return None
    if len(addresses) > MAX_ENTRIES:
        raise Unreadable(Reason("too_many_addresses", limit=MAX_ENTRIES))
    pages = (try_resolve(address, url) for address in addresses)
    return Sitemap([Link(page) for page in dict.fromkeys(pages) if page and is_link_target(page)])


class _Reader:
    """Takes the parser's events, so that no tree is built."""

    def __init__(self, url: str, entry_name: str):
        self.entry_name = entry_name
        self.titles: dict[str, str] = {}  # by address
        self.dates: dict[str, float | None] = {}
        self.bases = [url]  # one for each open element
        self.elements = 0
        self.entry_depth = 0
        self.entry_namespace = ""
        self.values: dict[str, str] = {}
        self.text: list[str] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.elements += 1
        if self.elements > MAX_ELEMENTS or len(self.bases) > MAX_NESTING:
            raise Unreadable(Reason("too_many_elements", limit=MAX_ELEMENTS, levels=MAX_NESTING))
        base = self.bases[-1]
        self.bases.append(try_resolve(attributes[_XML_BASE], base) or base if _XML_BASE in attributes else base)
        namespace, name = _split(tag)
        if name == self.entry_name and not self.entry_depth:
            self.entry_depth, self.entry_namespace, self.values = len(self.bases), namespace, {}
        elif len(self.bases) == self.entry_depth + 1:
            self.text.clear()
            if name == "link" and "href" in attributes and attributes.get("rel", "alternate") == "alternate":
                self._alternate(attributes)
            elif name == "guid" and attributes.get("isPermaLink", "").lower() == "false":
                self.values["guid"] = ""

    def data(self, text: str) -> None:
        if self.entry_depth:
            self.text.append(text)

    def end(self, tag: str) -> None:
        if len(self.bases) == self.entry_depth:
            self._add_entry()
            self.entry_depth = 0
        elif self.entry_depth and len(self.bases) == self.entry_depth + 1:
            namespace, name = _split(tag)
            if namespace == self.entry_namespace or name in _DATES:
                self.values.setdefault(name, "".join(self.text).strip())
        self.bases.pop()

    def close(self) -> Sitemap:
        if self.entry_name == "sitemap":
            return Sitemap(sitemaps=list(self.titles))
        return Sitemap([Link(url, anchor=title, modified=self.dates[url]) for url, title in self.titles.items()])

    def _alternate(self, attributes: dict[str, str]) -> None:
        name = "html link" if "html" in attributes.get("type", "html") else "other link"
        # In target mode lxml leaves an ampersand in an attribute as a character reference.
        href = attributes["href"].replace("&#38;", "&")
        self.values.setdefault(name, try_resolve(href, self.bases[-1]) or "")

    def _add_entry(self) -> None:
        guid = self.values.get("guid", "")
        named = (self.values.get(name) for name in ("loc", "link", "html link", "other link"))
        href = next(filter(None, named), guid if _ADDRESS.match(guid) else "")
        url = try_resolve(href, self.bases[-1]) if href else None
        if url and is_link_target(url):
            title = html.unescape(_TAG.sub("", self.values.get("title", "")))
            self.titles.setdefault(url, " ".join(title.split()))
            self.dates.setdefault(url, _moment(next(filter(None, map(self.values.get, _DATES)), "")))
        if len(self.titles) > MAX_ENTRIES:
            raise Unreadable(Reason("too_many_addresses", limit=MAX_ENTRIES))


def _moment(value: str) -> float | None:
    """A day alone stands for its end. A date that lies ahead is not believed."""
    for parse in (datetime.fromisoformat, parsedate_to_datetime) if value else ():
        with suppress(ValueError, OverflowError):
            moment = parse(value[:100])
            seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
            return None if seconds > time.time() + 86400 else seconds + 86399 * (":" not in value)
    return None


def _split(tag: str) -> tuple[str, str]:
    namespace, _, name = tag.rpartition("}")
    return namespace, name.lower()
