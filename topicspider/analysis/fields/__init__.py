"""A page's title, author, date, source, language and images. What the page does not say is None."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from topicspider.analysis.body import Body
    from topicspider.analysis.document import Document


@dataclass(slots=True)
class Fields:
    title: str | None
    author: str | None
    published: str | None
    source: str | None
    language: str | None
    images: list[str]


def find_fields(document: Document, body: Body) -> Fields:
    meta = document.meta
    return Fields(document.title or None, meta.get("author"), None, meta.get("og:site_name"), None, [])
