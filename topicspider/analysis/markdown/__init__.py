"""Sets any choice of a page's blocks as plain text or as Markdown."""

import re
from collections.abc import Iterable
from itertools import groupby

from topicspider.analysis.html.blocks import PREFORMATTED, Block, Box
from topicspider.analysis.html.document import Document
from topicspider.analysis.markdown.inline import Images, code_fence, escape, inline_markdown
from topicspider.analysis.markdown.paragraphs import Paragraph, Setting, paragraphs

_CODE_LANGUAGE = re.compile(r"\b(?:language|lang|highlight)-(?!default|none|source)([\w+#]+)")
_WIDEST_FILLED = 100  # columns; in a wider table, short rows stay short


def render_text(document: Document, chosen: Iterable[int]) -> str:
    """The blocks with these indexes, in the page's order. List items and table rows take a line each."""
    blocks = document.blocks
    parts: list[str] = []
    previous = None
    for paragraph in paragraphs(document.layout, chosen):
        if previous is not None:
            parts.append("\n" if _follows_closely(previous, paragraph) else "\n\n")
        previous = paragraph
        if paragraph.cells:
            cells = [" ".join([_in_cell(blocks[index]) for index in cell]) for cell in paragraph.cells]
            for column, name in (paragraph.icons or {}).items():
                cells[column] = name
            while not cells[-1]:
                cells.pop()
            parts.append(" | ".join(cells).lstrip(" "))
        elif paragraph.marker and blocks[paragraph.block].tag not in PREFORMATTED:
            parts += ["  " * (len(paragraph.setting.items) - 1), paragraph.marker, blocks[paragraph.block].text]
        else:
            parts.append(blocks[paragraph.block].text)
    return "".join(parts)


def render_markdown(document: Document, chosen: Iterable[int]) -> str:
    """The blocks with these indexes, and the images among them, as CommonMark with pipe tables."""
    chosen = sorted(set(chosen))
    arranged = paragraphs(document.layout, chosen, finds_notes=True)
    images = Images(document, chosen)
    parts: list[str] = []
    indents: dict[Box, str] = {}
    previous = None
    for table, run in groupby(arranged, lambda paragraph: paragraph.table):
        if table is not None:
            rows = list(run)
            marked = _table(document, rows, images)
            parts += ["\n\n", "\n\n".join([*images.before(rows[0].block), marked])]
            previous = None
            continue
        for paragraph in run:
            above = images.before(paragraph.block)
            parts += [_joint(previous, paragraph), _paragraph(document, paragraph, indents, images, above)]
            previous = paragraph
    for image in images.before(len(document.blocks)):
        parts += ["\n\n", image]
    return "".join(parts[1:])


def _in_cell(block: Block) -> str:
    return block.text if block.tag in PREFORMATTED else block.text.replace("\n", " ")


def _joint(previous: Paragraph | None, paragraph: Paragraph) -> str:
    if previous is None:
        return "\n\n"
    may_interrupt = _markdown_marker(paragraph) in ("- ", "1. ")
    if (may_interrupt and _follows_closely(previous, paragraph)) or _is_next_item(previous, paragraph):
        return "\n"
    quote = paragraph.setting.quote
    return "\n>\n" if quote and quote is previous.setting.quote and _quote_is_outermost(paragraph.setting) else "\n\n"


def _markdown_marker(paragraph: Paragraph) -> str:
    """Markdown counts only in digits, so a letter or a Roman numeral stands after a bullet."""
    return "- " if paragraph.marker[:1].isalpha() else paragraph.marker


def _quote_is_outermost(setting: Setting) -> bool:
    return setting.quote is not None and (not setting.items or setting.quote.index < setting.items[0].index)


def _follows_closely(previous: Paragraph, paragraph: Paragraph) -> bool:
    if paragraph.cells:
        return previous.table is paragraph.table
    if not (paragraph.marker and previous.setting.items):
        return False
    return previous.setting.items[0].parent is paragraph.setting.items[0].parent


def _is_next_item(previous: Paragraph, paragraph: Paragraph) -> bool:
    if not (paragraph.marker and previous.marker):
        return False
    return previous.setting.items[-1].parent is paragraph.setting.items[-1].parent


def _paragraph(
    document: Document, paragraph: Paragraph, indents: dict[Box, str], images: Images, above: list[str]
) -> str:
    """`indents` remembers how far the content of each list item is indented. The images `above` stand before it."""
    block, setting = document.blocks[paragraph.block], paragraph.setting
    if block.tag in PREFORMATTED:
        fence = code_fence(block.text, 3)
        lines = [fence + _code_language(block), *block.text.splitlines(), fence]
    elif setting.heading and setting.quote:  # as a heading, it would claim the text after the note
        lines = [f"**{escape(' '.join(block.text.split()))}**"]
    elif setting.heading:
        heading = inline_markdown(document, block).replace("\n", " ")
        lines = ["#" * setting.heading + " " + re.sub(r" (#+)$", r" \\\1", heading)]
    else:
        lines = inline_markdown(document, block, images.within(paragraph.block)).replace("\n", "  \n").split("\n")
    outer = next((indents[item] for item in reversed(setting.items) if item in indents), "")
    marker = _markdown_marker(paragraph)
    inner = outer + " " * len(marker)
    if paragraph.marker:
        indents[setting.items[-1]] = inner
    lines = [*(line for image in above for line in (image, "")), *lines]
    if setting.quote and not _quote_is_outermost(setting):
        lines = [f"> {line}" for line in lines]
    if marker != paragraph.marker:
        needs_own_line = block.tag in PREFORMATTED or lines[0].startswith(("#", ">"))
        lines[:1] = [paragraph.marker.rstrip(), lines[0]] if needs_own_line else [paragraph.marker + lines[0]]
    text = outer + marker + f"\n{inner}".join(lines)
    return "> " + text.replace("\n", "\n> ") if _quote_is_outermost(setting) else text


def _table(document: Document, rows: list[Paragraph], images: Images) -> str:
    """Markdown needs a header, so the first row is one."""
    width = max(len(row.cells) for row in rows)
    lines: list[str] = []
    for row in rows:
        cells = [" ".join(_cell(document, index, images) for index in cell) for cell in row.cells]
        for cell_id, column in row.row.columns.items() if row.row and not all(cells) else ():
            cells[column] = cells[column] or images.filling(cell_id)
        for column, name in (row.icons or {}).items():
            cells[column] = cells[column] or escape(name)
        if not lines or width <= _WIDEST_FILLED:
            cells += [""] * (width - len(cells))
        lines.append("| " + " | ".join(cells) + " |")
    lines.insert(1, "|" + " --- |" * width)
    return "\n".join(lines)


def _cell(document: Document, index: int, images: Images) -> str:
    block = document.blocks[index]
    if block.tag not in PREFORMATTED:
        return inline_markdown(document, block, images.within(index), in_table=True).replace("\n", " ")
    fence = code_fence(block.text, 1)
    lines = (f"{fence} {line} {fence}" if line.strip() else "" for line in block.text.splitlines())
    return "<br>".join(lines).replace("|", "\\|")


def _code_language(block: Block) -> str:
    """Highlighters name the language in a class of the code or of a box around it."""
    outer = block.node.parent
    nodes = (block.node.first_child, block.node, outer, outer and outer.parent)
    classes = " ".join(node.attributes.get("class") or "" for node in nodes if node is not None)
    named = _CODE_LANGUAGE.search(classes)
    return named[1] if named else ""
