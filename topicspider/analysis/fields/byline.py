"""The short lines around an article in which it names its author, date and source."""

import re
from dataclasses import dataclass
from functools import lru_cache

from selectolax.lexbor import LexborNode

from topicspider.analysis.body.main_text import Body
from topicspider.analysis.html.blocks import Box
from topicspider.analysis.html.document import Block, Document

MAX_LINE_LENGTH = 200
LINES_BEFORE = 4
LINES_AFTER = 14
MAX_PARAGRAPHS = 2  # a summary and a caption may come before the byline

_FOREIGN = re.compile(
    r"(?:^|\s)(?:comments?(?:[-_]?(?:list|area|body|meta|author|section))?(?:\s|$)|related|recommend|testimonial|reviews)"
)
_ANCESTORS = 5


@dataclass(slots=True)
class Byline:
    opening: list[Block]  # near the headline or the start of the text, likeliest first
    closing: list[Block]  # near the end of the text
    lead: str  # the start of the first paragraph


def find_byline(document: Document, body: Body, headline: int | None) -> Byline:
    blocks = document.blocks
    paragraphs = (index for index in body.blocks if len(blocks[index].text.encode()) > 150)
    first = next(paragraphs, body.blocks[0] if body.blocks else 0)
    if headline is None:
        places = [*range(first - 1, first - LINES_AFTER, -1), first, first + 1]
    else:
        places = [*_below(blocks, headline), *range(headline - 1, headline - 1 - LINES_BEFORE, -1)]
        if first > headline:
            places += range(max(first - LINES_BEFORE, headline + 1), first)
    last = body.blocks[-1] if body.blocks else len(blocks)
    lead = blocks[first].text[:60] if blocks else ""
    return Byline(_lines(blocks, places), _lines(blocks, list(range(last - 3, last + 6))), lead)


def _below(blocks: list[Block], headline: int) -> range:
    paragraphs = 0
    end = min(headline + 1 + LINES_AFTER, len(blocks))
    for index in range(headline + 1, end):
        paragraphs += len(blocks[index].text) > MAX_LINE_LENGTH
        if paragraphs > MAX_PARAGRAPHS:
            return range(headline + 1, index)
    return range(headline + 1, end)


def _lines(blocks: list[Block], places: list[int]) -> list[Block]:
    near = (blocks[place] for place in dict.fromkeys(places) if 0 <= place < len(blocks))
    return [block for block in near if len(block.text) <= MAX_LINE_LENGTH and not is_foreign(block.box)]


def is_foreign(box: Box | None) -> bool:
    """Whether the box belongs to comments, other articles or the site's menus."""
    for _ in range(_ANCESTORS):
        if box is None or box.tag in ("body", "main"):
            break
        if box.tag == "nav" or (box.attributes and _names_foreign(names_of(box))):
            return True
        box = box.parent
    return False


@lru_cache(maxsize=256)
def _names_foreign(names: str) -> bool:
    return _FOREIGN.search(names) is not None


def inline_elements(block: Block, selector: str) -> list[LexborNode]:
    """The matching elements in a line. Loose text in a large container has none, as they could be anywhere in it."""
    return block.node.css(selector) if block.box.end - block.box.start <= 3 else []


def names_of(box: Box) -> str:
    return f"{box.attributes.get('class') or ''} {box.attributes.get('id') or ''}".lower()
