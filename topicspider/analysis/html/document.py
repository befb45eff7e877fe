"""The one parse of a page, which links, relevance, body and fields all read."""

import re
from functools import cached_property

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from topicspider.analysis.html.blocks import Block, Layout
from topicspider.analysis.html.embedded import embedded_article
from topicspider.analysis.html.limits import MAX_BLOCKS, Unreadable, check_limits
from topicspider.analysis.html.links import Link, LinkReader
from topicspider.analysis.html.styles import apply_style_sheets
from topicspider.analysis.html.walk import flowing_text, lay_out
from topicspider.analysis.urls import try_resolve
from topicspider.analysis.urls.sessions import shared_session, without_parameter
from topicspider.wording.reasons import Reason

__all__ = ["Block", "Document", "Link", "Unreadable"]

_META_NAMES = ("name", "property", "itemprop", "http-equiv")
_XHTML = re.compile(r"<\?xml|w3\.org/1999/xhtml")
# Read as HTML, these would stay open and swallow the rest of the page.
_SELF_CLOSED = re.compile(
    r"<(script|style|title|textarea|iframe|noframes|select|video|audio|canvas|pre)(\s[^<>]*)?/>", re.IGNORECASE
)
_FRAMING = re.compile(r"</?(?:frameset|noframes?)\b[^<>]*>", re.IGNORECASE)
_NAMES_FRAMES = re.compile(r"frame|rahmen|cadres|marcos|框架|フレーム", re.IGNORECASE)
_MAX_FRAMES_NOTICE = 150
_RESOURCES = frozenset({"stylesheet", "preload", "modulepreload", "preconnect", "dns-prefetch", "icon"})
_NOWHERE = "about:blank"  # a base on which only absolute links resolve


class Document:
    """A parsed page. Raises Unreadable for one that is too large or too deeply nested."""

    def __init__(self, html: str, url: str | None = None, encoding: str = "utf-8") -> None:
        self.url = url
        self.encoding = encoding
        self.html_length = len(html)
        self.tree = _parse(html)
        self.layout = _layout_of(self.tree)
        self._unshown: Layout | None = None  # of a frameset, the one of its two layouts that does not give the text
        if self.tree.body is None or self.tree.tags("noframes"):  # a frameset has no body
            self._unshown = _layout_of(_parse(_FRAMING.sub("", html)))  # as a browser without frames has it
            if not _only_asks_for_frames(self._unshown):
                self.layout, self._unshown = self._unshown, self.layout
        self.scripts = self.tree.tags("script")
        # The source of each JSON-LD script
        self.linked_data = [one.text() for one in self.scripts if "ld+json" in (one.attrs.get("type") or "").lower()]
        self.embedded = range(0)  # the blocks of an article that the page holds only as data
        if article := embedded_article(self.scripts, self.linked_data, self.layout.blocks):
            self._append(article)
        self.blocks = self.layout.blocks
        if len(self.blocks) > MAX_BLOCKS:
            raise Unreadable(Reason("too_many_blocks", limit=MAX_BLOCKS))
        self.image_count = len(self.layout.images)

    def _append(self, article: str) -> None:
        if self.tree.body is None:
            return
        check_limits(article)
        holder = self.tree.create_node("article")
        holder.inner_html = article
        holder.strip_tags(["script", "base", "meta", "link"])
        self.tree.body.insert_child(holder)
        shown, self.layout = len(self.layout.blocks), _layout_of(self.tree)
        self.embedded = range(shown, len(self.layout.blocks))

    @cached_property
    def base_url(self) -> str | None:
        """What relative links start from."""
        base = next((node for node in self.tree.tags("base") if "href" in node.attrs), None)
        if base is None:
            return self.url
        return try_resolve(base.attrs.get("href") or "", self.url, self.encoding) or self.url

    @cached_property
    def title(self) -> str:
        """The <title> as written, site name and all."""
        first = self.tree.head and self.tree.head.css_first("title")  # spares a search of the whole page
        for node in [first] if first else self.tree.tags("title"):
            if node.parent is not None and node.parent.tag not in ("svg", "symbol", "g", "path"):
                return flowing_text(node.text())
        return ""

    @cached_property
    def meta(self) -> dict[str, str]:
        """The content of each meta tag by its lower-case name; the first of a name counts."""
        found: dict[str, str] = {}
        for node in self.tree.tags("meta"):
            attributes = node.attributes
            content = (attributes.get("content") or "").strip()
            if not content or (node.parent is not None and node.parent.tag == "noscript"):
                continue
            for key in _META_NAMES:
                if name := attributes.get(key):
                    found.setdefault(name.strip().lower(), content.replace("\xad", ""))
        return found

    @cached_property
    def relations(self) -> list[tuple[LexborNode, str]]:
        """Each <link> with its `rel` in lower case, but for style sheets and the like."""
        found = ((node, (node.attrs.get("rel") or "").lower()) for node in self.tree.tags("link"))
        return [(node, rel) for node, rel in found if rel not in _RESOURCES]

    @cached_property
    def text(self) -> str:
        """All of the page's text, menus included, one block a line."""
        return "\n".join([block.text for block in self.blocks])

    @property
    def links(self) -> list[Link]:
        """Every occurrence of a link to a page, in order."""
        return self._link_reader.links

    @property
    def routes(self) -> dict[str, str]:
        """The links to views that a script picks by the fragment, each with its anchor."""
        return self._link_reader.routes

    @property
    def bad_links(self) -> list[str]:
        """The distinct addresses that no browser could follow."""
        return self._link_reader.malformed if self.base_url else []

    @cached_property
    def _link_reader(self) -> LinkReader:
        reader = LinkReader(self.base_url or _NOWHERE, self.encoding)
        reader.read(self.layout)
        reader.read_head(self.relations)
        if self._unshown:
            reader.read(self._unshown, visible=False)
            reader.links.sort(key=lambda link: not link.is_frame)
        if session := shared_session(self.url or "", (link.url for link in reader.links)):
            for link in reader.links:
                link.url = without_parameter(link.url, session)
        return reader


def _parse(html: str) -> LexborHTMLParser:
    if _XHTML.search(html, 0, 1000):
        html = _SELF_CLOSED.sub(r"<\1\2></\1>", html)
    check_limits(html)
    tree = LexborHTMLParser(html.removeprefix("\ufeff"), options=LexborDocumentOptions.WO_EVENTS)
    apply_style_sheets(tree)
    return tree


def _only_asks_for_frames(layout: Layout) -> bool:
    text = " ".join(block.text for block in layout.blocks)
    return len(text) <= _MAX_FRAMES_NOTICE and _NAMES_FRAMES.search(text) is not None


def _layout_of(tree: LexborHTMLParser) -> Layout:
    return Layout() if tree.root is None else lay_out(tree.root)
