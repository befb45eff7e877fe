"""Sets any choice of a page's blocks as plain text or as Markdown."""

import re
from collections.abc import Iterable
from itertools import groupby

from topicspider.analysis.html.blocks import PREFORMATTED, Block, Box
from topicspider.analysis.html.document import Document
from topicspider.analysis.markdown.inline import code_fence, inline_markdown
from topicspider.analysis.markdown.paragraphs import Passage, passages

_CODE_LANGUAGE = re.compile(r"\b(?:language|lang|highlight)-(?!default|none|source)([\w+#]+)")


def render_text(document: Document, chosen: Iterable[int]) -> str:
    """The blocks with these indexes, in the page's order. List items and table rows take a line each."""
    blocks = document.blocks
    parts: list[str] = []
    previous = None
    for passage in passages(blocks, chosen):
        if previous is not None:
            parts.append("\n" if _follows_closely(previous, passage) else "\n\n")
        previous = passage
        if passage.cells:
            cells = [" ".join(blocks[index].text for index in cell) for cell in passage.cells]
            while not cells[-1]:
                cells.pop()
            parts.append(" | ".join(cells).replace("\n", " ").lstrip())
        elif passage.marker and blocks[passage.block].tag not in PREFORMATTED:
            parts += ["  " * (len(passage.setting.items) - 1), passage.marker, blocks[passage.block].text]
        else:
            parts.append(blocks[passage.block].text)
    return "".join(parts)


def render_markdown(document: Document, chosen: Iterable[int]) -> str:
    """The blocks with these indexes as CommonMark, with pipe tables."""
    parts: list[str] = []
    indents: dict[Box, str] = {}
    previous = None
    for table, run in groupby(passages(document.blocks, chosen), lambda passage: passage.table):
        if table is not None:
            parts += ["\n\n", _table(document, list(run))]
            previous = None
            continue
        for passage in run:
            is_tight = previous is not None and passage.marker in ("- ", "1. ") and _follows_closely(previous, passage)
            is_tight = is_tight or (previous is not None and _is_next_item(previous, passage))
            parts += ["\n" if is_tight else "\n\n", _passage(document, passage, indents)]
            previous = passage
    return "".join(parts[1:])


def _follows_closely(previous: Passage, passage: Passage) -> bool:
    if passage.cells:
        return previous.table is passage.table
    if not (passage.marker and previous.setting.items):
        return False
    return previous.setting.items[0].parent is passage.setting.items[0].parent


def _is_next_item(previous: Passage, passage: Passage) -> bool:
    if not (passage.marker and previous.marker):
        return False
    return previous.setting.items[-1].parent is passage.setting.items[-1].parent


def _passage(document: Document, passage: Passage, indents: dict[Box, str]) -> str:
    """`indents` remembers how far the content of each list item is indented."""
    block, setting = document.blocks[passage.block], passage.setting
    if block.tag in PREFORMATTED:
        fence = code_fence(block.text, 3)
        lines = [fence + _code_language(block), *block.text.splitlines(), fence]
    elif setting.heading:
        heading = inline_markdown(document, block).replace("\n", " ")
        lines = ["#" * setting.heading + " " + re.sub(r" (#+)$", r" \\\1", heading)]
    else:
        lines = inline_markdown(document, block).replace("\n", "  \n").split("\n")
    if setting.is_quoted:
        lines = [f"> {line}" for line in lines]
    outer = next((indents[item] for item in reversed(setting.items) if item in indents), "")
    inner = outer + " " * len(passage.marker)
    if passage.marker:
        indents[setting.items[-1]] = inner
    return outer + passage.marker + f"\n{inner}".join(lines)


def _table(document: Document, rows: list[Passage]) -> str:
    """Markdown needs a header, so the first row is one."""
    width = max(len(row.cells) for row in rows)
    lines: list[str] = []
    for row in rows:
        cells = [" ".join(inline_markdown(document, document.blocks[index]) for index in cell) for cell in row.cells]
        if not lines:
            cells += [""] * (width - len(cells))
        lines.append("| " + " | ".join(cells).replace("\n", " ") + " |")
    lines.insert(1, "|" + " --- |" * width)
    return "\n".join(lines)


def _code_language(block: Block) -> str:
    """Highlighters name the language in a class of the code or of a box around it."""
    outer = block.node.parent
    nodes = (block.node.first_child, block.node, outer, outer and outer.parent)
    classes = " ".join(node.attributes.get("class") or "" for node in nodes if node is not None)
    named = _CODE_LANGUAGE.search(classes)
    return named[1] if named else ""
