"""Tells what a reply holds from its first bytes, because servers often label it wrongly."""

import re
from html import escape
from textwrap import dedent
from typing import Literal

from w3lib.encoding import html_to_unicode

Kind = Literal["html", "text", "xml", "pdf", "office", "gzip", "other"]

_SAMPLE_BYTES = 4096
_MAX_CONTROL_SHARE = 0.02
_MAX_TITLE_LENGTH = 120
_BINARY = re.compile(
    rb"PK\x03\x04|\x89PNG|GIF8[79]a|\xff\xd8\xff|RIFF.{4}(?:WEBP|WAVE|AVI )|OggS\0|ID3[\2-\4]|\x7fELF|\xd0\xcf\x11\xe0"
    rb"|Rar!\x1a|7z\xbc\xaf|\xfd7zXZ|BZh\d1AY|\0\0\0.ftyp|%!PS|\{\\rtf|.{257}ustar[\0 ]",
    re.DOTALL,
)
_OFFICE_ENTRY = re.compile(rb"PK\x01\x02.{42}word/document\d?\.xml", re.DOTALL)
_OPEN_TEXT = b"mimetypeapplication/vnd.oasis.opendocument.text"
_MARKDOWN_NAME = re.compile(r"[^?]*(?:\.md|\.markdown|/llms(?:-full)?\.txt)(?:\?|$)", re.IGNORECASE)
_MARKDOWN_SAMPLE = 20_000
_MARKDOWN_SIGNS = [
    re.compile(sign, re.MULTILINE)
    for sign in (
        r"^#{1,4} \S.*\n\s*\n", r"(?<![\w\]])\[[^][\n]+\]\([^()\s]+\)", r"^[-*] \[[^][\n]+\]\(", r"^```",
        r"^\|? ?:?---+:? ?\|", r"(?<!\S)\*\*\w[^*\n]*\*\*",
    )
]  # fmt: skip
_PDF = re.compile(rb"%PDF-\d\.\d[^\r\n<]{0,20}[\r\n]")
_CONTROL = re.compile(r"[\x01-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_ROOT = re.compile(r"(?:\s|<\?[^>]*>|<!--.*?-->)*+<(?:!doctype\s+)?(?:[\w.-]+:)?([a-z][\w.-]*)(?=[\s/>\[])", re.DOTALL)
_LISTING_ROOTS = {"urlset", "sitemapindex", "rss", "feed", "rdf"}
_PAGE_ROOTS = {"html", "head", "body", "title", "meta", "frameset"}
_TAG = re.compile(r"<(?:!doctype html|html|head|body|title|meta|script|div|p|a|h[1-6]|table|br|ul|span|pre)[\s/>]")
_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[{\]"]|\[\s*[\d"{\[]|-?[\d.]+\s*,))')
_HTML_TYPES = {"text/html", "application/xhtml+xml"}
_TEXT_TYPES = {"text/plain", "text/markdown", "text/x-markdown", "text/x-rst"}
_VAGUE_TYPES = {"", "application/octet-stream", "binary/octet-stream", "application/unknown", "unknown/unknown", "*/*"}
_CODE_TYPE = re.compile(r"json|script|css")
_BLANK_LINE = re.compile(r"\n\s*\n")
_LAID_OUT = re.compile(r"\S {3,}\S|\t|\n {2,}\S|\n\s*(?:[-*•]|\d+[.)]) ")
_URL = re.compile(r"(https?://[!#-&*-;=?-Z_a-z~]*[\w/=#-])", re.ASCII)


def kind_of(body: bytes, content_type: str) -> Kind:
    label = content_type.partition(";")[0].partition(",")[0].strip().lower()
    sample = body[:_SAMPLE_BYTES]
    if sample.startswith(b"\x1f\x8b"):
        return "gzip"
    if _BINARY.match(sample):
        return "office" if sample.startswith(b"PK") and _is_office_text(body) else "other"
    pdf = _PDF.search(sample, 0, 1024)
    if pdf and (label == "application/pdf" or not sample[: pdf.start()].strip(b"\xef\xbb\xbf\0 \t\r\n")):
        return "pdf"
    start = html_to_unicode(content_type, sample)[1].replace("\0", "").lower()
    if len(_CONTROL.findall(start)) > _MAX_CONTROL_SHARE * len(start) + 2 or (sample and not start):
        return "other"
    return _kind_of_text(start, label)


def is_markdown(text: str, content_type: str, url: str | None) -> bool:
    """Servers call most Markdown plain text. One sign is not enough: scripts and settings have lines with # too."""
    if "markdown" in content_type.lower() or _MARKDOWN_NAME.match(url or ""):
        return True
    sample = text[:_MARKDOWN_SAMPLE].removeprefix("\ufeff")
    return not sample.startswith("#!") and sum(bool(sign.search(sample)) for sign in _MARKDOWN_SIGNS) > 1


def text_to_html(text: str) -> str:
    """A page with the text's paragraphs and links. A short first paragraph is its title."""
    lines = text.removeprefix("\ufeff").replace("\0", "").splitlines()
    paragraphs = [part for part in _BLANK_LINE.split("\n".join(lines)) if part.strip()]
    first = paragraphs[0].strip().strip("#=-*\n ") if paragraphs else ""
    title = first if len(first) <= _MAX_TITLE_LENGTH and "\n" not in first else ""
    content = "\n".join(map(_paragraph, paragraphs))
    return f"<!doctype html><title>{escape(title)}</title><article>{content}</article>"


def linked(text: str) -> str:
    """`text` as HTML in which the addresses are links."""
    pieces = [escape(piece) for piece in _URL.split(text)]
    pieces[1::2] = [f'<a href="{url}">{url}</a>' for url in pieces[1::2]]
    return "".join(pieces)


def _is_office_text(body: bytes) -> bool:
    """A zip file names its entries at its end, and an OpenDocument file its type at its start."""
    return _OFFICE_ENTRY.search(body, max(0, len(body) - 2**20)) is not None or _OPEN_TEXT in body[:200]


def _paragraph(text: str) -> str:
    tag = "pre" if _LAID_OUT.search(dedent(text)) else "p"
    return f"<{tag}>{linked(text)}</{tag}>"


def _kind_of_text(start: str, label: str) -> Kind:
    opening = _ROOT.match(start)
    root = opening[1] if opening else ""
    if root in _LISTING_ROOTS:
        return "xml"
    if root in _PAGE_ROOTS:
        return "html"
    if root == "svg" and label not in _HTML_TYPES:
        return "other"
    if _JSON.match(start) or _CODE_TYPE.search(label):
        return "other"
    if label in _HTML_TYPES:
        return "html"
    if label.endswith(("/xml", "+xml")) or start.lstrip().startswith("<?xml"):
        return "xml"
    if label in _TEXT_TYPES:
        return "text"
    if label in _VAGUE_TYPES and _TAG.search(start):
        return "html"
    return "other" if label else "text"
