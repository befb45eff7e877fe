"""Sorts a page's text into the parts that relevance weighs differently."""

import re

from topicspider.analysis.body.main_text import Body
from topicspider.analysis.html.blocks import HEADINGS
from topicspider.analysis.html.document import Block, Document
from topicspider.analysis.text.words import fold

_DESCRIPTION_NAMES = ("description", "keywords")
# The other meta tags are for browsers or about the site, as in "IE=edge" and "summary_large_image".
_TOPICAL_META = re.compile("descri|keyword|subject|topic|section|tags?$|categor|catalog|classif|abstract|summary|genre")
_LONGEST_TITLE = 1000
_TITLE_SEPARATOR = re.compile(r"\s+(?:[-–—·•»«/]|::|--)\s+|\s*[|｜]\s*|(?<=[^\x00-\x7f])(?:_|--?|——)")


def page_parts(document: Document, body: Body) -> dict[str, str]:
    """Each part's text. `elsewhere` is what a site repeats on its pages: menus, footers and its own name."""
    main = set(body.blocks)
    headings, paragraphs, elsewhere = [], [], []
    for index, block in enumerate(document.blocks):
        if index in main and not _is_menu_entry(block):
            paragraphs.append(block.text)
            if block.tag in HEADINGS:
                headings.append(block.text)
        elif block.tag == "h1" and not block.in_menu and not block.link_chars and not headings:
            headings.append(block.text)  # the headline often stands outside the main text
        else:
            elsewhere.append(block.text)
    title, site_name = _split_title(document.title, headings[:2], document.meta.get("og:site_name", ""))
    return {
        "title": title,
        "description": "\n".join(document.meta.get(name, "") for name in _DESCRIPTION_NAMES),
        "headings": "\n".join(headings),
        "meta": "\n".join(content for name, content in document.meta.items() if _describes_page(name)),
        "body": "\n".join(paragraphs) if main else body.text,
        "elsewhere": "\n".join([site_name, *elsewhere]),
    }


def _is_menu_entry(block: Block) -> bool:
    return block.in_menu and block.link_chars > len(block.text) / 2


def _describes_page(name: str) -> bool:
    return name not in _DESCRIPTION_NAMES and _TOPICAL_META.search(name) is not None


def _split_title(title: str, headlines: list[str], site_name: str) -> tuple[str, str]:
    """The page's own title, and the rest of its <title>."""
    pieces = [piece for piece in _TITLE_SEPARATOR.split(title[:_LONGEST_TITLE]) if piece]
    if len(pieces) < 2:
        return title, ""
    headline = fold("\n".join(headlines))
    unnamed = [piece for piece in pieces if fold(piece) != fold(site_name)]
    own = [piece for piece in unnamed if fold(piece) in headline]
    if not own:
        own = unnamed if len(unnamed) < len(pieces) else pieces[:-1]
    return "\n".join(own), "\n".join(piece for piece in pieces if piece not in own)
