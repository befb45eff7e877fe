"""Reads a PDF document as a page."""

import os
import subprocess
import sys

from topicspider.analysis.html.document import Unreadable

MAX_PDF_BYTES = 100 * 2**20
MAX_SECONDS = 60


def pdf_to_html(body: bytes) -> str:
    """The document's paragraphs, links and metadata as HTML. Raises Unreadable with the cause.

    PDFium cannot be interrupted and is not thread-safe, so it runs in a process of its own. This call blocks until
    that ends, and may be made from any thread.
    """
    if len(body) > MAX_PDF_BYTES:
        raise Unreadable(f"PDF is larger than {MAX_PDF_BYTES // 2**20} MB")
    command = [sys.executable, "-P", "-m", "topicspider.analysis.formats.pdf_reader"]
    # The package may have been found in an egg or in the working directory.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    try:
        reader = subprocess.run(
            command, input=body, capture_output=True, timeout=MAX_SECONDS, env=environment, start_new_session=True
        )
    except subprocess.TimeoutExpired:
        raise Unreadable(f"PDF took more than {MAX_SECONDS} seconds to read") from None
    output = reader.stdout.decode(errors="replace")
    if reader.returncode:
        raise Unreadable(output or "PDF is broken, or needs too much memory")
    return output
