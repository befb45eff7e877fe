"""The fragment that takes a browser to a heading."""

from collections.abc import Iterable, Iterator
from urllib.parse import quote

from selectolax.lexbor import LexborNode

from topicspider.analysis.html.blocks import HEADINGS, Box
from topicspider.analysis.html.document import Document

_WHOLE_PAGE = frozenset({"html", "body", "main"})
_FARTHEST = 6  # elements between a block and its heading, or a heading and its section


def heading_links(document: Document, chosen: Iterable[int]) -> Iterator[tuple[str, str]]:
    """The words of each heading among these blocks, and its address; '' if it has no fragment."""
    for index in sorted(set(chosen)):
        block = document.blocks[index]
        if heading := next((box for box in _outwards(block.box) if box.tag in HEADINGS), None):
            name = next(filter(None, map(_name, _targets(heading))), "")
            yield block.text, name and f"{document.url}#{quote(name, safe='/?:@!$&*+,;=', errors='replace')}"


def _targets(heading: Box) -> Iterator[LexborNode]:
    """The heading, an anchor in it or just before it, and the sections that it opens."""
    yield heading.node
    yield from heading.node.css("a[name], a[id], span[id]")
    for box in _outwards(heading):
        if box.start != heading.start or box.tag in _WHOLE_PAGE:
            return
        yield box.node
        before = box.node.prev
        if before is not None and before.is_text_node and not before.text().strip():
            before = before.prev
        if before is not None and before.tag == "a" and not before.text().strip():
            yield before


def _outwards(box: Box | None) -> Iterator[Box]:
    for _ in range(_FARTHEST):
        if box is None:
            return
        yield box
        box = box.parent


def _name(node: LexborNode) -> str:
    return node.attrs.get("id") or (node.tag == "a" and node.attrs.get("name")) or ""
