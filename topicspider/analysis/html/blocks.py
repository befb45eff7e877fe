"""The parts into which a page is cut."""

from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
PREFORMATTED = frozenset({"pre", "xmp", "listing", "plaintext"})
CODE_MARKS = frozenset({"code", "kbd", "tt"})
BLOCK_TAGS = HEADINGS | PREFORMATTED | {
    "address", "article", "aside", "blockquote", "body", "button", "caption", "center", "dd", "details", "dialog",
    "dir", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "html",
    "legend", "li", "main", "menu", "nav", "noscript", "ol", "p", "section", "summary", "table", "tbody", "td",
    "tfoot", "th", "thead", "tr", "ul",
}  # fmt: skip
WITHOUT_TEXT = frozenset({
    "-comment", "audio", "canvas", "datalist", "head", "input", "link", "meta", "noembed", "rp", "rt", "rtc", "script",
    "select", "source", "style", "svg", "template", "textarea", "title", "video",
})  # fmt: skip
LINE_BREAK = "\0"  # the parser leaves none in the text

Attributes = dict[str, str | None]


@dataclass(slots=True, eq=False)
class Box:
    """An element that holds blocks: those from `start` up to `end`."""

    node: LexborNode
    tag: str
    attributes: Attributes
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
    opener: tuple[str, str]  # the tag and the classes of the inline element in which its text begins
    images_before: int  # how many the page has shown by its end


@dataclass(slots=True)
class Anchor:
    """An inline element with its place in the text: a link, a frame, an image, or a mark such as emphasis."""

    tag: str
    attributes: Attributes  # left empty for an image, as few are ever looked at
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
    marks: list[Anchor] = field(default_factory=list)  # emphasis, inline code and formulas
    images: list[Anchor] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)  # the text nodes, as they were written
