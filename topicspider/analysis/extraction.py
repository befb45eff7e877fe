"""One page's text and fields."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from w3lib.encoding import html_to_unicode

from topicspider.analysis.body.main_text import Body, find_body
from topicspider.analysis.fields import Fields, find_fields
from topicspider.analysis.html.document import Document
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
    fields: Fields = field(repr=False)
    document: Document = field(repr=False)

    @property
    def images(self) -> list[str]:
        return self.fields.images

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


def extract_document(document: Document) -> Page:
    body = find_body(document)
    fields = find_fields(document, body)
    return Page(
        text=body.text,
        title=fields.title,
        author=fields.author,
        published=fields.published,
        source=fields.source,
        language=fields.language,
        keywords=body.keywords,
        fields=fields,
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
