"""One block as a line of Markdown, with its links, code and emphasis. All else that it says stays plain text."""

import re
from bisect import bisect_left
from operator import attrgetter

from topicspider.analysis.html.blocks import LINE_BREAK, Anchor, Block
from topicspider.analysis.html.document import Document
from topicspider.analysis.html.walk import flowing_text
from topicspider.analysis.urls import try_resolve

_SPECIAL = re.compile(r"[\\`*\[\]<|~]|&(?=#?\w*(?:;|$))|(?<![^\W_])_|_(?![^\W_])")
_OPENS_A_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[#>+=-]))", re.MULTILINE)
_ENDS_AN_ADDRESS = re.compile(r"[()\\|<> ]")
_EMPHASIS = {"b": "**", "strong": "**", "em": "*", "i": "*"}
_START = attrgetter("start")


def inline_markdown(document: Document, block: Block) -> str:
    pieces = document.layout.pieces
    position = block.pieces.start
    parts = [""]
    for span in _spans(document, block):
        if between := "".join(pieces[position : span.start]):
            parts.append(_escape(between))
        after = "".join(pieces[span.end : min(span.end + 3, block.pieces.stop)])[:1]
        marked = _marked(document, span, parts[-1][-1:], after)
        if parts[-1].endswith("!") and marked.startswith("["):  # it would make an image of the link
            parts[-1] = parts[-1].removesuffix("!") + "\\!"
        parts.append(marked)
        position = span.end
    parts.append(_escape("".join(pieces[position : block.pieces.stop])))
    line = flowing_text("".join(parts))
    return _OPENS_A_BLOCK.sub(r"\1\\", line)


def code_fence(code: str, least: int) -> str:
    """More backticks than any run of them in `code`."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])


def _spans(document: Document, block: Block) -> list[Anchor]:
    """The links and marks within the block. Of two that overlap, a link wins, else the outer."""
    first, end = block.pieces.start, block.pieces.stop
    taken = bytearray(end - first)
    found = []
    for spans in (document.layout.anchors, document.layout.marks):
        for span in spans[bisect_left(spans, first, key=_START) : bisect_left(spans, end, key=_START)]:
            if span.start < span.end <= end and taken.find(1, span.start - first, span.end - first) < 0:
                taken[span.start - first : span.end - first] = b"\1" * (span.end - span.start)
                found.append(span)
    return sorted(found, key=_START)


def _marked(document: Document, span: Anchor, before: str, after: str) -> str:
    written = "".join(document.layout.pieces[span.start : span.end])
    text = written.strip()
    if not text or LINE_BREAK in text:
        return _escape(written)
    leading, _, trailing = written.partition(text)
    before, after, tag = leading[-1:] or before, trailing[:1] or after, span.node.tag
    marked = _escape(text)
    if tag == "a":
        if address := _address(document, span.node.attrs.get("href") or ""):
            marked = f"[{marked}]({address})"
    elif tag in _EMPHASIS:
        if _can_flank(text[0], before) and _can_flank(text[-1], after):
            marked = f"{_EMPHASIS[tag]}{marked}{_EMPHASIS[tag]}"
    elif before != "`" and "|" not in text and "`" not in text:
        marked = f"`{text}`"
    return f"{leading}{marked}{trailing}"


def _can_flank(inside: str, outside: str) -> bool:
    """Markdown shows the asterisks of an emphasis that has punctuation inside it and a letter outside."""
    return outside in ("", LINE_BREAK) or outside.isspace() or (inside.isalnum() and outside != "*")


def _address(document: Document, href: str) -> str | None:
    if href.startswith("#"):
        return None
    url = try_resolve(href, document.base_url, document.encoding)
    if url is None:
        return None
    if fragment := href.partition("#")[2].strip():
        url += "#" + "".join(fragment.split())
    return _ENDS_AN_ADDRESS.sub(lambda sign: f"%{ord(sign[0]):02X}", url)


def _escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)
