"""The links of a page, as a browser would follow them."""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from topicspider.analysis.html.blocks import Anchor, Attributes, Layout
from topicspider.analysis.urls import is_link_target, resolve, route_in

CONTEXT_CHARS = 100  # on either side
MAX_ANCHOR_CHARS = 300
_NEARBY_PIECES = 8
_ANCHOR_PIECES = 60
_FRAME_ADDRESS = {"frame": "src", "iframe": "src", "embed": "src", "object": "data"}
_MEDIA_TYPE = re.compile(r"^(?:image|audio|video)/|flash|java|silverlight|player", re.IGNORECASE)
_MEDIA = re.compile(r"^[^?]*\.(?:swf|flv|mp[34]|m4[av]|wav|midi?|og[gv]|webm|mov|avi|wm[av])(?:[?#]|$)", re.IGNORECASE)
_NEIGHBOURS = frozenset({"next", "prev", "previous"})


@dataclass(slots=True)
class Link:
    """One occurrence of a link. `context` is the words around it in its block, without the anchor itself."""

    url: str
    anchor: str = ""
    context: str = ""
    rel: str = ""
    is_frame: bool = False
    in_menu: bool = False
    block: int = -1
    modified: float | None = None  # when a sitemap or a feed says that its page last changed


class LinkReader:
    """Makes links of a page's anchors, resolving each distinct address once."""

    def __init__(self, base_url: str, encoding: str) -> None:
        self.base_url = base_url
        self.encoding = encoding
        self.links: list[Link] = []
        self.malformed: list[str] = []
        self.routes: dict[str, str] = {}  # the anchor of each address that ends in #/... or #!/...
        self._urls: dict[str, str | None] = {}

    def read(self, layout: Layout, visible: bool = True) -> None:
        """Adds the links of `layout`. Those of a layout that is not `visible` stand in no block."""
        for anchor in layout.anchors:
            is_frame, attributes = anchor.tag in _FRAME_ADDRESS, anchor.attributes
            name = _FRAME_ADDRESS.get(anchor.tag, "href")
            href = attributes.get(name) or ""
            if name not in attributes or (is_frame and not _shows_document(href, attributes)):
                continue
            url = self._resolve(href)
            if url is None:
                continue
            text = _squeeze(layout.pieces[anchor.start : min(anchor.end, anchor.start + _ANCHOR_PIECES)])
            link = Link(url, text[:MAX_ANCHOR_CHARS] or _label(anchor.node, attributes), in_menu=anchor.in_menu)
            link.rel = (attributes.get("rel") or "").lower()
            link.is_frame = is_frame
            if visible:
                _place(link, anchor, layout)
            self.links.append(link)
            if "#" in href and (route := route_in(href)):
                self.routes.setdefault(url + route, link.anchor)

    def read_head(self, relations: list[tuple[LexborNode, str]]) -> None:
        """Adds the neighbouring pages and the translations that only a <link> names."""
        for node, rel in relations:
            attributes = node.attributes
            is_translation = rel == "alternate" and attributes.get("hreflang") and not _is_feed(attributes)
            is_wanted = is_translation or not _NEIGHBOURS.isdisjoint(rel.split())
            if is_wanted and (url := self._resolve(attributes.get("href") or "")):
                self.links.append(Link(url, _label(node, attributes), rel=rel, in_menu=True))

    def _resolve(self, href: str) -> str | None:
        address = href.partition("#")[0]
        if address not in self._urls:
            try:
                url = resolve(address, self.base_url, self.encoding)
            except ValueError:
                url = None
                self.malformed.append(href)
            self._urls[address] = url if url and is_link_target(url, self.base_url) else None
        return self._urls[address]


def _shows_document(href: str, attributes: Attributes) -> bool:
    return bool(href.strip()) and not _MEDIA_TYPE.search(attributes.get("type") or "") and not _MEDIA.search(href)


def _is_feed(attributes: Attributes) -> bool:
    return "html" not in (attributes.get("type") or "html")


def _place(link: Link, anchor: Anchor, layout: Layout) -> None:
    """Sets the link's block and context. A link with no text near it gets the block that follows."""
    if not layout.blocks:
        return
    link.block = min(anchor.block, len(layout.blocks) - 1)
    block = layout.blocks[link.block]
    if block.pieces.stop <= anchor.start < anchor.end and link.block + 1 < len(layout.blocks):
        link.block += 1  # the anchor's first child began a new block
        block = layout.blocks[link.block]
    if len(block.text) <= len(link.anchor) and block.link_chars:
        return
    first, end = block.pieces.start, block.pieces.stop
    before = "".join(layout.pieces[max(first, anchor.start - _NEARBY_PIECES) : min(end, anchor.start)])
    after = (
        "".join(layout.pieces[max(first, anchor.end) : min(end, anchor.end + _NEARBY_PIECES)])
        if anchor.end > first
        else ""
    )
    link.context = _squeeze([before[-CONTEXT_CHARS:], " ", after[:CONTEXT_CHARS]])


def _squeeze(pieces: list[str]) -> str:
    return " ".join("".join(pieces).replace("\0", " ").replace("\xad", "").split())


def _label(node: LexborNode, attributes: Attributes) -> str:
    """What a link without text says: its own label, else its image's."""
    label = attributes.get("aria-label") or attributes.get("title") or attributes.get("alt")
    if not label and node.first_child is not None and (image := node.css_first("img")) is not None:
        label = image.attrs.get("alt") or image.attrs.get("title")
    return _squeeze([label or ""])[:MAX_ANCHOR_CHARS]
