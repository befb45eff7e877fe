"""One page's text and fields."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from w3lib.encoding import html_to_unicode

from topicspider.analysis.body.main_text import Body, find_body
from topicspider.analysis.fields.author import find_author
from topicspider.analysis.fields.byline import find_byline
from topicspider.analysis.fields.language import find_language
from topicspider.analysis.fields.linked_data import read_linked_data
from topicspider.analysis.fields.published import find_published
from topicspider.analysis.fields.source import declared_site, find_source
from topicspider.analysis.fields.title import find_title
from topicspider.analysis.html.document import Document
from topicspider.analysis.html.images import find_images
from topicspider.analysis.markdown import render_markdown


@dataclass
class Page:
    """What a page says. A field that it does not give is None."""

    text: str
    title: str | None
    author: str | None
    published: str | None
    source: str | None
    language: str | None
    keywords: list[str]
    body: Body = field(repr=False)
    document: Document = field(repr=False)

    @cached_property
    def images(self) -> list[str]:
        """Found on demand, as only a page that is kept needs them."""
        return list(find_images(self.document, self.body.blocks))

    @cached_property
    def markdown(self) -> str:
        return render_markdown(self.document, self.body.blocks)


def extract(html: str | bytes, url: str | None = None) -> Page:
    """The main text and the fields of a page. Raises Unreadable if it is too large or too deeply nested."""
    encoding = "utf-8"
    if isinstance(html, bytes):
        encoding, html = html_to_unicode(None, html, url=url)
    with _collector_paused():
        return extract_document(Document(html, url, encoding))


def extract_document(document: Document, body: Body | None = None) -> Page:
    """Give `body` if it was found already."""
    body = body or find_body(document)
    data = read_linked_data(document)
    site = declared_site(document, data)
    title = find_title(document, data, site)
    byline = find_byline(document, body, title.block)
    language = find_language(document, body.text, title.text)
    return Page(
        text=body.text,
        title=title.text,
        author=find_author(document, data, byline, site),
        published=find_published(document, data, byline, language),
        source=find_source(document, byline, site or title.site),
        language=language,
        keywords=body.keywords,
        body=body,
        document=document,
    )


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A page makes thousands of short-lived objects, which would set off passes over the caller's whole heap."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
