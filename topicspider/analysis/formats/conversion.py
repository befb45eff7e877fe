"""Turns a reply into a page: HTML, plain text, Markdown, PDF, Word and OpenDocument all come out as HTML."""

import subprocess
from typing import NamedTuple

from w3lib.encoding import html_to_unicode

from topicspider import processes
from topicspider.analysis.formats.sniff import is_markdown, kind_of, text_to_html
from topicspider.analysis.html.document import Unreadable
from topicspider.wording.reasons import Reason, load_reason

MAX_PDF_BYTES = 100 * 2**20
MAX_SECONDS = 60
_SHORT_MARKDOWN = 50_000  # characters that are converted in this process


class Html(NamedTuple):
    text: str
    encoding: str  # the one in which its links' queries are sent


def to_html(body: bytes, content_type: str, url: str | None = None) -> Html:
    """Raises Unreadable with the cause. For a document this blocks while another process reads it."""
    kind = kind_of(body, content_type)
    if kind == "pdf":
        return Html(pdf_to_html(body), "utf-8")
    if kind == "office":
        return Html(_convert("office_reader", body, "document_too_slow", "document_reader_died"), "utf-8")
    if kind not in ("html", "text"):
        raise Unreadable(why_no_page(content_type))
    encoding, text = html_to_unicode(content_type, body, url=url)
    if kind == "html":
        return Html(text, encoding)
    return Html(_markdown_to_html(text) if is_markdown(text, content_type, url) else text_to_html(text), "utf-8")


def why_no_page(content_type: str) -> Reason:
    label = content_type.partition(";")[0][:80]
    return (
        Reason("mislabelled" if "html" in label else "other_type", type=label) if label else Reason("no_content_type")
    )


def pdf_to_html(body: bytes) -> str:
    """The document's paragraphs, links and metadata as HTML. Raises Unreadable with the cause."""
    if len(body) > MAX_PDF_BYTES:
        raise Unreadable(Reason("pdf_too_large", megabytes=MAX_PDF_BYTES // 2**20))
    return _convert("pdf_reader", body, "pdf_too_slow", "pdf_reader_died")


def _markdown_to_html(text: str) -> str:
    if len(text) > _SHORT_MARKDOWN:
        return _convert("markdown_reader", text.encode(errors="replace"), "document_too_slow", "document_reader_died")
    from topicspider.analysis.formats.markdown_reader import markdown_to_html

    return markdown_to_html(text)


def _convert(module: str, body: bytes, if_slow: str, if_dead: str) -> str:
    """Runs a reader in a process of its own, where its time and memory can be limited. Any thread may call this."""
    with processes.start(f"{__package__}.{module}", env=processes.ONE_THREAD, stderr=subprocess.DEVNULL) as reader:
        try:
            output = reader.communicate(body, MAX_SECONDS)[0].decode(errors="replace")
        except subprocess.TimeoutExpired:
            raise Unreadable(Reason(if_slow, seconds=MAX_SECONDS)) from None
        finally:
            reader.kill()
    if reader.returncode:
        raise Unreadable(load_reason(output) if reader.returncode == 1 and output else Reason(if_dead))
    return output
