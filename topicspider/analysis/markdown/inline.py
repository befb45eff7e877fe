"""One block as a line of Markdown, with its links, code and emphasis. All else that it says stays plain text."""

import re
from bisect import bisect_left
from collections import deque
from operator import attrgetter

from selectolax.lexbor import LexborNode

from topicspider.analysis.html.blocks import HEADINGS, LINE_BREAK, Anchor, Block
from topicspider.analysis.html.document import Document
from topicspider.analysis.html.images import find_images
from topicspider.analysis.html.walk import flowing_text
from topicspider.analysis.urls import try_resolve

_SPECIAL = re.compile(r"[\\`*\[\]<|~]|&(?=#?\w*(?:;|$))|(?<![^\W_])_|_(?![^\W_])")
_OPENS_A_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[#>+=-]))", re.MULTILINE)
_ENDS_AN_ADDRESS = re.compile(r"[()\\|<> ]")
# A space means nothing to LaTeX, and keeps a reader that knows no formulas from seeing a tag or a link.
_LIVE_IN_FORMULA = re.compile(r"<(?=\S)|\](?=[(\[])")
_EMPHASIS = {"b": "**", "strong": "**", "em": "*", "i": "*"}
_WRAPPERS_IN_CELL = 4
_START = attrgetter("start")


class Images:
    """The Markdown for the images among some blocks. Each stands within a block's line, or between blocks."""

    def __init__(self, document: Document, chosen: list[int]) -> None:
        self._within: dict[int, dict[int, str]] = {}
        self._between: deque[tuple[int, Anchor]] = deque()
        self._marked: dict[int, str] = {}  # by the image's mem_id, until it has been given
        self._in_cells = {cell.mem_id: image for image in document.layout.images if (cell := _cell_around(image))}
        wanted = set(chosen)
        for url, image in find_images(document, chosen).items():
            marked = f"![{_alt(image)}]({_safe_address(url)})"
            block = document.blocks[image.block] if image.block in wanted else None
            if block and block.pieces.start < image.start < block.pieces.stop and block.tag not in HEADINGS:
                self._within.setdefault(image.block, {})[image.start] = marked
            else:
                self._between.append((image.block, image))
                self._marked[image.node.mem_id] = marked

    def within(self, block: int) -> dict[int, str]:
        """By the piece that each precedes."""
        return self._within.get(block, {})

    def before(self, block: int) -> list[str]:
        """Those that stand above the block and have not been given yet."""
        found = []
        while self._between and self._between[0][0] <= block:
            if marked := self._marked.pop(self._between.popleft()[1].node.mem_id, ""):
                found.append(marked)
        return found

    def filling(self, cell_id: int) -> str:
        """The picture in a cell without text, unless it is a mere icon."""
        image = self._in_cells.get(cell_id)
        return "" if image is None else self._marked.pop(image.node.mem_id, "")


def _alt(image: Anchor) -> str:
    return escape(" ".join((image.node.attrs.get("alt") or "").split()))


def _cell_around(image: Anchor) -> LexborNode | None:
    node = image.node.parent
    for _ in range(_WRAPPERS_IN_CELL):
        if node is None or node.tag in ("td", "th"):
            return node
        node = node.parent
    return None


def inline_markdown(
    document: Document, block: Block, images: dict[int, str] | None = None, in_table: bool = False
) -> str:
    pieces = document.layout.pieces
    position, waiting = block.pieces.start, deque((images or {}).items())
    parts = [""]

    def add_plain(end: int) -> None:
        start = position
        while waiting and waiting[0][0] < end:
            place, image = waiting.popleft()
            parts.extend([escape("".join(pieces[start:place])), image])
            start = max(start, place)
        if plain := "".join(pieces[start:end]):
            parts.append(escape(plain))

    for span in _spans(document, block):
        add_plain(span.start)
        after = "".join(pieces[span.end : min(span.end + 3, block.pieces.stop)])[:1]
        marked = _marked(document, span, parts[-1][-1:], after)
        if parts[-1].endswith("!") and marked.startswith("["):  # it would make an image of the link
            parts[-1] = parts[-1].removesuffix("!") + "\\!"
        parts.append(marked.replace("|", "\\|") if in_table and span.tag == "math" else marked)
        position = span.end
    add_plain(block.pieces.stop)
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
        return escape(written)
    leading, _, trailing = written.partition(text)
    before, after, tag = leading[-1:] or before, trailing[:1] or after, span.tag
    marked = escape(text)
    if tag == "a":
        if address := _address(document, span.attributes.get("href") or ""):
            marked = f"[{marked}]({address})"
    elif tag == "math":
        marked = _LIVE_IN_FORMULA.sub(r"\g<0> ", text).replace("`", "'")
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
    return _safe_address(url)


def _safe_address(url: str) -> str:
    return _ENDS_AN_ADDRESS.sub(lambda sign: f"%{ord(sign[0]):02X}", url)


def escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)
