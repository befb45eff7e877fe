"""Finds a page's main text."""

import re
from collections import Counter
from dataclasses import dataclass

from topicspider.analysis.document import Document
from topicspider.analysis.markdown import render_text


@dataclass(slots=True)
class Body:
    """The main text, the indexes of its blocks in `Document.blocks`, and its top terms."""

    text: str
    blocks: list[int]
    keywords: list[str]


def find_body(document: Document) -> Body:
    blocks = document.blocks
    chosen = [i for i, block in enumerate(blocks) if not block.in_menu and block.link_chars < 0.8 * len(block.text)]
    chosen = chosen or list(range(len(blocks)))
    text = render_text(document, chosen)
    terms = Counter(re.findall(r"\w{5,}", text.lower()))
    return Body(text, chosen, [term for term, _ in terms.most_common(10)])
