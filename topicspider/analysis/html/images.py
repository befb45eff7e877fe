"""The pictures that belong to the main text."""

import re
from bisect import bisect_left

from selectolax.lexbor import LexborNode

from topicspider.analysis.html.blocks import Anchor, Attributes, Box
from topicspider.analysis.html.document import Document
from topicspider.analysis.urls import try_resolve

MAX_IMAGES = 200
MIN_PIXELS = 50
MAX_WRAPPERS = 12
MAX_SIBLINGS = 20

# Where a lazy loader is at work, src holds only a placeholder.
_ADDRESSES = ("data-src", "data-original", "data-lazy-src", "data-actualsrc", "src", "data-srcset", "srcset")
_DECORATION = re.compile(
    r"(?<![a-z])(?:avatar|gravatar|icons?|logo|emoji|smil(?:ey|ies)|spacer|spinner|placeholder)(?![a-z])"
)
_PIXELS = re.compile(r"(\d{1,5})(?:px)?")


def find_images(document: Document, chosen: list[int]) -> dict[str, Anchor]:
    """The images in and between the chosen blocks, in order, by their absolute address."""
    if not chosen or not document.image_count:
        return {}
    container = _container(document, chosen[0], chosen[-1])
    inside = {node.mem_id for node in container.node.css("img")}
    boxes = {box.node.mem_id: box for box in document.layout.boxes}
    found: dict[str, Anchor] = {}
    for image in document.layout.images:
        if (
            image.node.mem_id in inside
            and (href := _address(image.node.attributes))
            and _is_in_body(image.node, boxes, chosen)
        ):
            if url := try_resolve(href, document.base_url, document.encoding):
                found.setdefault(url, image)
            if len(found) == MAX_IMAGES:
                break
    return found


def _container(document: Document, first: int, last: int) -> Box:
    box = document.blocks[first].box
    while box.parent is not None and (box.end <= last or box.tag == "p"):
        box = box.parent
    return box


def _is_in_body(image: LexborNode, boxes: dict[int, Box], chosen: list[int]) -> bool:
    """An image goes with the text around it, captions aside. Where that is mixed, it goes with its neighbours."""
    wrapper = image
    for _ in range(MAX_WRAPPERS):
        node = wrapper.parent
        if node is None or node.tag in ("nav", "aside", "footer"):
            break
        box = boxes.get(node.mem_id)
        if box is not None and box.tag != "figure" and "caption" not in (box.attributes.get("class") or ""):
            count = _count_chosen(box, chosen)
            if count in (0, box.end - box.start):
                return count > 0
            beside = [_neighbour(wrapper, side, boxes) for side in ("prev", "next")]
            return not any(beside) or any(_count_chosen(one, chosen) for one in beside if one)
        wrapper = node
    return False


def _neighbour(node: LexborNode, side: str, boxes: dict[int, Box]) -> Box | None:
    for _ in range(MAX_SIBLINGS):
        node = getattr(node, side)
        if node is None:
            break
        if node.mem_id in boxes and node.tag != "figure":
            return boxes[node.mem_id]
    return None


def _count_chosen(box: Box, chosen: list[int]) -> int:
    return bisect_left(chosen, box.end) - bisect_left(chosen, box.start)


def _address(attributes: Attributes) -> str | None:
    for side in ("width", "height"):
        pixels = _PIXELS.fullmatch(attributes.get(side) or "")
        if pixels and int(pixels[1]) < MIN_PIXELS:
            return None
    for name in _ADDRESSES:
        href = (attributes.get(name) or "").strip()
        if href and not href.startswith("data:"):
            href = href.split()[0].rstrip(",") if name.endswith("srcset") else href
            names = f"{attributes.get('class')} {href.rpartition('/')[2]}"
            return None if _DECORATION.search(names.lower()) else href
    return None
