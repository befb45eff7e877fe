"""All that a crawl wants to know of one page, as plain data that another process can work out."""

import re
from functools import cached_property
from typing import NamedTuple

from w3lib.encoding import to_unicode

from topicspider.analysis.body.main_text import Body
from topicspider.analysis.body.paging import next_part
from topicspider.analysis.extraction import extract_document
from topicspider.analysis.formats.compression import compress
from topicspider.analysis.formats.sitemaps import announced_sitemaps
from topicspider.analysis.html import stubs
from topicspider.analysis.html.document import Document
from topicspider.analysis.priority.cues import Cue, read_cues
from topicspider.analysis.relevance.scoring import Relevance
from topicspider.analysis.text.fingerprint import Fingerprint, fingerprint

_MAX_TEXT_BESIDE_FRAMES = 300  # beyond this, a page's frames are likelier to be advertisements than its content
_SOON = re.compile(r"\s*\d\b")  # a refresh within ten seconds


class Outline(NamedTuple):
    """What the markup says."""

    redirect: str | None
    onward: str | None  # where it leads by itself, even if it has something to say first
    reloads: bool  # it has next to no text, and refreshes at once
    bad_links: list[str]
    routes: dict[str, str]
    sitemaps: list[str]
    content_frames: list[str]
    robots_tags: list[tuple[str, str]]  # the names and contents of meta tags that may speak to crawlers
    canonical: str | None
    needs_scripts: bool
    image_count: int


class Content(NamedTuple):
    """The body and its fields."""

    body: Body
    title: str | None
    author: str | None
    published: str | None
    source: str | None
    language: str | None
    images: list[str]
    next_part: str | None


class Reading:
    """Each property is worked out on first use, unless a reader process has filled it in. Any may raise Unreadable."""

    def __init__(self, source: bytes, encoding: str, url: str, refresh_header: str | None = None) -> None:
        self.source, self.encoding, self.url, self.refresh_header = source, encoding, url, refresh_header
        self.relevance: Relevance | None = None  # of `content.body`, if a reader process has scored it

    @cached_property
    def document(self) -> Document:
        return Document(to_unicode(self.source, self.encoding), self.url, self.encoding)

    @cached_property
    def compressed(self) -> bytes:
        return compress(self.source)

    @cached_property
    def cues(self) -> dict[str, Cue]:
        """Each distinct link by its URL, in the page's order."""
        return read_cues(self.document)

    @cached_property
    def outline(self) -> Outline:
        document = self.document
        frames = [link.url for link in document.links if link.is_frame]
        is_framed = frames and (len(document.text) < _MAX_TEXT_BESIDE_FRAMES or document.tree.css_first("frameset"))
        refresh = self.refresh_header or document.meta.get("refresh", "")
        tags = [tag.attributes for tag in document.tree.tags("meta")]
        named = [((tag.get("name") or "").lower(), (tag.get("content") or "").lower()) for tag in tags]
        onward = stubs.onward_target(document, self.refresh_header)
        return Outline(
            redirect=stubs.redirect_target(document, self.refresh_header),
            onward=onward,
            reloads=bool(_SOON.match(refresh)) and not onward and len(document.text) <= stubs.MAX_STUB_TEXT,
            bad_links=document.bad_links,
            routes=document.routes,
            sitemaps=announced_sitemaps(document),
            content_frames=frames if is_framed else [],
            robots_tags=[(name, content) for name, content in named if name and "no" in content],
            canonical=stubs.canonical_url(document),
            needs_scripts=stubs.needs_scripts(document),
            image_count=document.image_count,
        )

    @cached_property
    def content(self) -> Content:
        page = extract_document(self.document)
        fields = (page.title, page.author, page.published, page.source, page.language, page.images)
        return Content(page.body, *fields, next_part(self.document, page.body))

    @cached_property
    def fingerprint(self) -> Fingerprint:
        return fingerprint(self.content.body.text)
