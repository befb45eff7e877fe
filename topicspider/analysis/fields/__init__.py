"""A page's title, author, date, source, language and images. What the page does not say is None."""

from dataclasses import dataclass, field
from functools import cached_property

from topicspider.analysis.body.main_text import Body
from topicspider.analysis.fields.author import find_author
from topicspider.analysis.fields.byline import find_byline
from topicspider.analysis.fields.images import find_images
from topicspider.analysis.fields.language import find_language
from topicspider.analysis.fields.linked_data import read_linked_data
from topicspider.analysis.fields.published import find_published
from topicspider.analysis.fields.source import declared_site, find_source
from topicspider.analysis.fields.title import find_title
from topicspider.analysis.html.document import Document


@dataclass
class Fields:
    title: str | None
    author: str | None
    published: str | None
    source: str | None
    language: str | None
    document: Document = field(repr=False)
    body: Body = field(repr=False)

    @cached_property
    def images(self) -> list[str]:
        """Found on demand, as only a page that is kept needs them."""
        return find_images(self.document, self.body)


def find_fields(document: Document, body: Body) -> Fields:
    data = read_linked_data(document)
    site = declared_site(document, data)
    title = find_title(document, data, site)
    byline = find_byline(document, body, title.block)
    language = find_language(document, body.text, title.text)
    return Fields(
        title=title.text,
        author=find_author(document, data, byline, site),
        published=find_published(document, data, byline, language),
        source=find_source(document, byline, site or title.site),
        language=language,
        document=document,
        body=body,
    )
