"""Reads a PDF document as a page."""

import subprocess

from topicspider import processes
from topicspider.analysis.html.document import Unreadable
from topicspider.wording.reasons import Reason, load_reason

MAX_PDF_BYTES = 100 * 2**20
MAX_SECONDS = 60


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
            output = reader.communicate(body, MAX_SECONDS)[0].decode(errors="replace")
        except subprocess.TimeoutExpired:
            raise Unreadable(Reason("pdf_too_slow", seconds=MAX_SECONDS)) from None
        finally:
            reader.kill()
    if reader.returncode:
        raise Unreadable(load_reason(output) if reader.returncode == 1 and output else Reason("pdf_reader_died"))
    return output
