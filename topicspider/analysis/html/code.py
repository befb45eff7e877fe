"""Reads a listing of code with its lines and indentation, and without its line numbers."""

import re

from selectolax.lexbor import LexborNode

from topicspider.analysis.html.blocks import BLOCK_TAGS, PREFORMATTED, WITHOUT_TEXT, Anchor, Attributes, Layout
from topicspider.analysis.html.notation import LINE_NUMBERS, StandIn, setting_of, short_text, style_says

HOLDERS = PREFORMATTED | {"table"}

_GUTTER = re.compile(
    r"line[-_]?n(?:o|r|um)|gutter|blob-num|ln-n|(?:crayon|highlighter)-nums|(?:^|\s)(?:lnt?|gl|lnr)(?:\s|$)"
    r"|user-select:\s*none|select-none|pre-numbering",
    re.IGNORECASE,
)
_LINE = re.compile(r"(?:^|[\s-])line(?:\s|$)")
_NAMES_CODE = re.compile(r"code|highlight|syntax|hljs")
_WITHOUT_OWN_TEXT = frozenset({"table", "tbody", "tr", "ol", "ul"})
_LEFT_OUT = WITHOUT_TEXT | {"button", "del", "s", "strike"}


def is_code(node: LexborNode, tag: str) -> bool:
    """A table is code if its first row is line numbers beside a listing."""
    if tag != "table":
        return True
    section = next((child for child in node.iter() if child.tag == "tbody"), None)
    row = section and next((child for child in section.iter() if child.tag == "tr"), None)
    cells = [cell for cell in row.iter() if cell.tag == "td"] if row else []
    if len(cells) != 2:
        return False
    gutter, listing = cells
    if _GUTTER.search(gutter.attrs.get("class") or ""):
        names = f"{listing.attrs.get('class')} {node.attrs.get('class')}"
        is_listing = _NAMES_CODE.search(names) or listing.css_first("pre, code")
        return bool(is_listing and LINE_NUMBERS.fullmatch(gutter.text()))
    return _counts_lines(gutter) and listing.css_first("pre") is not None


def is_listing(node: LexborNode) -> bool:
    """Whether a <code> that opens a box has several lines, and the box to itself."""
    after = node.next
    return (after is None or (after.is_empty_text_node and after.next is None)) and "\n" in node.text().strip()


def read_code(root: LexborNode, layout: Layout, in_menu: bool) -> tuple[str, int]:
    """Adds the listing's pieces and links to `layout`. Returns its text, and how much of that is in links."""
    pieces, first = layout.pieces, len(layout.pieces)
    opened: list[tuple[LexborNode, str, int, Anchor | None]] = []
    wants_line, opens_line, link_chars = False, False, 0
    pre_depth = int(root.tag != "table" and root.attrs.get("class") != "fragment")  # Doxygen sets only its lines so
    node = root.first_child
    while node is not None or opened:
        if node is None:
            node, tag, start, link = opened.pop()
            pre_depth -= tag == "pre"
            if link:
                link.end = len(pieces)
                link_chars += len("".join(pieces[start:]).strip())
            elif tag in BLOCK_TAGS and tag != "td":
                wants_line, opens_line = True, False
                if len(pieces) == start > first and (tag in ("tr", "li") or _LINE.search(_classes(node.attributes))):
                    pieces.append("\n" if pieces[-1].endswith("\n") else "\n\n")
        elif (tag := node.tag or "-comment") in ("-text", "br"):
            text = "\n" if tag == "br" else node.text_content or ""
            holder = opened[-1][1] if opened else root.tag
            is_layout = (
                tag != "br" and text.isspace() and (holder in _WITHOUT_OWN_TEXT or ("\n" in text and not pre_depth))
            )
            if text and not is_layout:
                is_own_line = opens_line or text[0] != "\n"
                if wants_line and is_own_line and len(pieces) > first and not pieces[-1].endswith("\n"):
                    pieces.append("\n")
                pieces.append(text)
                wants_line = opens_line = False
        elif tag in ("sup", "sub") and len(pieces) > first and (script := _script(node, tag, pieces[-1][-1])):
            if script.text:
                pieces.append(script.text + " " * (node.next is not None and node.next.text()[:1].isdecimal()))
        elif tag not in _LEFT_OUT and not _is_left_out(node, tag, attributes := node.attributes):
            link = None
            if tag == "a" and "href" in attributes:
                link = Anchor(tag, attributes, node, in_menu, len(layout.blocks), len(pieces), len(pieces))
                layout.anchors.append(link)
            elif tag in ("sup", "sub") and len(pieces) > first and pieces[-1][-1].isalnum():
                pieces.append("^" if tag == "sup" else "_")
            elif (tag in BLOCK_TAGS and tag != "td") or (
                "line" in (names := _classes(attributes)) and _LINE.search(names)
            ):
                wants_line, opens_line = True, tag in BLOCK_TAGS
            pre_depth += tag == "pre"
            opened.append((node, tag, len(pieces), link))
            node = node.first_child
            continue
        node = node.next
    text = "".join(pieces[first:]).replace("\xa0", " ").replace("\xad", "").replace("\u200b", "")
    return text.rstrip().lstrip("\n"), link_chars


def _script(node: LexborNode, tag: str, before: str) -> StandIn | None:
    """None for one with a link, which must be walked."""
    setting = None if node.css_first("a") else setting_of(node, tag, node.attributes, before)
    return setting if isinstance(setting, StandIn) else None


def _is_left_out(node: LexborNode, tag: str, attributes: Attributes) -> bool:
    if (style := attributes.get("style")) and style_says(style, tag in BLOCK_TAGS) & {"struck", "hidden"}:
        return True
    return _is_gutter(node, tag, attributes)


def _is_gutter(node: LexborNode, tag: str, attributes: Attributes) -> bool:
    if _counts_lines(node) if tag == "td" else _numbers_its_row(node):
        return True
    names = _classes(attributes)
    if len(attributes) > 1 or not names:
        names += f" {attributes.get('style') or ''}"
    is_unread = attributes.get("aria-hidden") == "true" or "data-nosnippet" in attributes
    if not is_unread and (len(names) < 2 or not _GUTTER.search(names)):
        return False
    text = node.text() if tag in BLOCK_TAGS else short_text(node)
    return text is not None and LINE_NUMBERS.fullmatch(text) is not None


def _counts_lines(cell: LexborNode) -> bool:
    """Whether the cell is the first of two, and preformatted numbers that count up."""
    inner = next(cell.iter(), None)
    if inner is None or inner.tag not in ("pre", "div") or (cell.prev is not None and cell.prev.tag == "td"):
        return False
    if cell.next is None or cell.css_first("pre") is None:
        return False
    numbers = cell.text(separator=" ").split()
    if not numbers or not numbers[0].isdecimal() or len(numbers[0]) > 6:
        return False
    return numbers == [str(number) for number in range(int(numbers[0]), int(numbers[0]) + len(numbers))]


def _numbers_its_row(node: LexborNode) -> bool:
    """Whether it is a number before a box of code, in a row whose neighbour counts on."""
    row, line = node.parent, node.next
    if row is None or line is None or line.tag != "div" or node.prev is not None:
        return False
    text = short_text(node) or ""
    if not text.isdecimal() or len(text) > 6:
        return False
    return any(
        other and (number := other.first_child) and number.next and short_text(number) == str(int(text) + step)
        for other, step in ((row.prev, -1), (row.next, 1))
    )


def _classes(attributes: Attributes) -> str:
    return attributes.get("class") or ""
