"""Turns a reply into a page: HTML, plain text and PDF all come out as HTML."""

import subprocess
from typing import NamedTuple

from w3lib.encoding import html_to_unicode

from topicspider import processes
from topicspider.analysis.formats.sniff import kind_of, text_to_html
from topicspider.analysis.html.document import Unreadable
from topicspider.wording.reasons import Reason, load_reason

MAX_PDF_BYTES = 100 * 2**20
MAX_PDF_SECONDS = 60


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


def pdf_to_html(body: bytes) -> str:
    """The document's paragraphs, links and metadata as HTML. Raises Unreadable with the cause.

    PDFium cannot be interrupted and is not thread-safe, so it runs in a process of its own. This call blocks until
    that ends, and may be made from any thread.
    """
    if len(body) > MAX_PDF_BYTES:
        raise Unreadable(Reason("pdf_too_large", megabytes=MAX_PDF_BYTES // 2**20))
    module = "topicspider.analysis.formats.pdf_reader"
    with processes.start(module, env=processes.ONE_THREAD, stderr=subprocess.DEVNULL) as reader:
        try:
            output = reader.communicate(body, MAX_PDF_SECONDS)[0].decode(errors="replace")
        except subprocess.TimeoutExpired:
            raise Unreadable(Reason("pdf_too_slow", seconds=MAX_PDF_SECONDS)) from None
        finally:
            reader.kill()
    if reader.returncode:
        raise Unreadable(load_reason(output) if reader.returncode == 1 and output else Reason("pdf_reader_died"))
    return output
