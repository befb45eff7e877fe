"""The parts into which a page is cut."""

from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
PREFORMATTED = frozenset({"pre", "xmp", "listing", "plaintext"})
CODE_MARKS = frozenset({"code", "kbd", "tt"})
LINE_BREAK = "\0"  # the parser leaves none in the text


@dataclass(slots=True, eq=False)
class Box:
    """An element that holds blocks: those from `start` up to `end`."""

    node: LexborNode
    tag: str
    attributes: dict[str, str | None]
    parent: "Box | None"
    index: int  # its place in Layout.boxes
    start: int
    end: int = 0
    in_menu: bool = False


@dataclass(slots=True)
class Block:
    """A run of text that a browser sets on lines of its own: a paragraph, a heading, an item, a cell."""

    text: str
    tag: str
    node: LexborNode
    link_chars: int
    in_menu: bool
    box: Box
    pieces: range  # its place in Layout.pieces
    opener: LexborNode | None  # the inline element in which its text begins
    images_before: int  # how many the page has shown by its end


@dataclass(slots=True)
class Anchor:
    """An inline element with its place in the text: a link, a frame, or a mark such as emphasis."""

    node: LexborNode
    in_menu: bool
    block: int
    start: int  # its text is Layout.pieces[start:end]
    end: int


@dataclass(slots=True)
class Layout:
    """What the walk found, all in the page's order."""

    blocks: list[Block] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    anchors: list[Anchor] = field(default_factory=list)
    marks: list[Anchor] = field(default_factory=list)  # emphasis and inline code
    pieces: list[str] = field(default_factory=list)  # the text nodes, as they were written
    image_count: int = 0
