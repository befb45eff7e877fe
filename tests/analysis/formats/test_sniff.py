import random

import pytest

from topicspider.analysis.formats.sniff import kind_of, text_to_html
from topicspider.analysis.html.document import Document

PAGE = "<!DOCTYPE html><title>港口</title><p>Notes"


@pytest.mark.parametrize(
    ("body", "label", "kind"),
    [
        (PAGE.encode("gbk"), "text/html; charset=gbk", "html"),
        (PAGE.encode("utf-16"), "text/html", "html"),
        (PAGE.encode("utf-16-be"), "", "html"),
        (PAGE.encode() + b"\0" * 50, "text/html", "html"),
        (PAGE.encode(), "application/pdf", "html"),
        (PAGE.encode(), "text/plain", "html"),
        (b"<p>A file starts with %PDF-1.4\n", "text/html", "html"),
        (b"Warning: no table<br><html>", "TEXT/HTML", "html"),
        (b"", "text/html", "html"),
        (b'<?xml version="1.0"?>\n<html xmlns="x">', "application/xml", "html"),
        (b'<?xml version="1.0"?><!-- a --><rss version="2.0">', "text/html", "xml"),
        (b"<catalog/>", "text/xml", "xml"),
        (b"%PDF-1.7\n", "text/html", "pdf"),
        (b"\x1f\x8b\x08", "text/xml", "gzip"),
        (b"Use <p> for a paragraph.", "text/plain", "text"),
        (b"[1] A footnote", "text/plain", "text"),
        (b"PK\x03\x04\x14\0", "text/html", "other"),
        (random.Random(0).randbytes(900), "text/html", "other"),
        (b"\0" * 900, "text/html", "other"),
        (b'{"html": "<p>a</p>"}', "text/html", "other"),
        (b"p { color: red }", "text/css", "other"),
        (b'write("<p>")', "application/javascript", "other"),
        (b'<svg xmlns="s">', "image/svg+xml", "other"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_kind_of(body, label, kind):
    assert kind_of(body, label) == kind


def test_text_keeps_paragraphs_layout_and_links_and_stays_text():
    text = "# Tides\r\n\r\nSee <b>this</b>\r\n(https://example.org/a?b=1&c=2).\r\n\r\nif high:\r\n    sail()\r\n"
    document = Document(text_to_html(text))
    assert document.title == "Tides"
    assert document.text == "# Tides\nSee <b>this</b> (https://example.org/a?b=1&c=2).\nif high:\n    sail()"
    assert [link.url for link in document.links] == ["https://example.org/a?b=1&c=2"]
