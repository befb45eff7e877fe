"""Turns a reply into a page: HTML, plain text and PDF all come out as HTML."""

from typing import NamedTuple

from w3lib.encoding import html_to_unicode

from topicspider.analysis.formats.pdf import pdf_to_html
from topicspider.analysis.formats.sniff import kind_of, text_to_html
from topicspider.analysis.html.document import Unreadable
from topicspider.wording.reasons import Reason


class Html(NamedTuple):
    text: str
    encoding: str  # the one in which its links' queries are sent


def to_html(body: bytes, content_type: str, url: str | None = None) -> Html:
    """Raises Unreadable with the cause. For a PDF document this blocks while another process reads it."""
    kind = kind_of(body, content_type)
    if kind == "pdf":
        return Html(pdf_to_html(body), "utf-8")
    if kind not in ("html", "text"):
        raise Unreadable(why_no_page(content_type))
    encoding, text = html_to_unicode(content_type, body, url=url)
    return Html(text, encoding) if kind == "html" else Html(text_to_html(text), "utf-8")


def why_no_page(content_type: str) -> Reason:
    label = content_type.partition(";")[0][:80]
    return (
        Reason("mislabelled" if "html" in label else "other_type", type=label) if label else Reason("no_content_type")
    )
