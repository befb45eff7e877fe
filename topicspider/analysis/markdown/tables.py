"""Tells tables of data from those that lay out a page, and finds each cell's column."""

from typing import NamedTuple

from selectolax.lexbor import LexborNode

from topicspider.analysis.html.blocks import PREFORMATTED, Block, Box
from topicspider.analysis.html.notation import is_hidden

_MOST_BLOCKS_IN_CELL = 12
_MOST_CHARS_IN_CELL = 1000
_DEEPEST_IN_CELL = 8
_WIDEST_SPAN = 100
_NOT_ICONS = frozenset({"button", "input", "select", "textarea", "script", "template", "-comment"})
_PLACES_A_CELL = 20  # spans that would make the table more than so many times its size are ignored


class Row(NamedTuple):
    columns: dict[int, int]  # by the cell's mem_id
    width: int
    carried: dict[int, int]  # by column, the mem_id of a cell that reaches down from above


class Table:
    """`rows` has those that are set as rows, by their mem_id."""

    def __init__(self, box: Box, row_boxes: list[Box], blocks: list[Block]) -> None:
        sections = [_children(section, ("tr",)) for section in _children(box.node, ("thead", "tbody", "tfoot"))]
        self.rows = _grid(sections, spans=True) or _grid(sections, spans=False)
        several = [row for row in row_boxes if self._cell_count(row) > 1]
        small = [row for row in several if _is_small(row, self._cell_count(row), blocks)]
        if not _holds_data(box, several, small, blocks):
            self.rows = {row.node.mem_id: self.rows[row.node.mem_id] for row in small}

    def _cell_count(self, row: Box) -> int:
        found = self.rows.get(row.node.mem_id)
        return len(found.columns) + len(found.carried) if found else 0


def number_in(attribute: str | None) -> int:
    attribute = (attribute or "").strip()
    return int(attribute) if attribute.isdecimal() and len(attribute) < 9 else 1


def icon_name(node: LexborNode, depth: int = 0) -> str:
    """What the icons or images in an element without text are called, such as "Yes" for a tick."""
    if depth > _DEEPEST_IN_CELL or node.tag in _NOT_ICONS or is_hidden(attributes := node.attributes):
        return ""
    if node.tag == "title":  # of an SVG
        return " ".join(node.text().split())
    name = attributes.get("aria-label") or attributes.get("alt")
    name = name or " ".join(icon_name(child, depth + 1) for child in node.iter()).strip() or attributes.get("title")
    return " ".join((name or "").split())


def _holds_data(table: Box, several: list[Box], small: list[Box], blocks: list[Block]) -> bool:
    """A table of data stays whole, also where a row is one wide cell or has much to say."""
    if not small or table.attributes.get("role") == "presentation":
        return False
    inside = blocks[table.start : table.end]
    if any(block.tag == "h1" for block in inside):
        return False
    has_header = len(small[0].node.css("th")) > 1 or (small[0].parent is not None and small[0].parent.tag == "thead")
    if has_header and len(several) > 1:
        return True
    in_small = sum(len(block.text) for row in small for block in blocks[row.start : row.end])
    return len(small) > 1 and 2 * in_small >= sum(len(block.text) for block in inside)


def _is_small(row: Box, cells: int, blocks: list[Block]) -> bool:
    if row.end - row.start > cells * _MOST_BLOCKS_IN_CELL:
        return False
    return all(_fits(block, row) for block in blocks[row.start : row.end])


def _fits(block: Block, row: Box) -> bool:
    """Whether the block can be set within the row's line: it is short, and in no inner table."""
    if len(block.text) > _MOST_CHARS_IN_CELL or block.tag in PREFORMATTED or block.tag in ("h1", "h2"):
        return False
    box = block.box
    for _ in range(_DEEPEST_IN_CELL):
        if box.parent is None or box.tag == "tr":
            break
        box = box.parent
    return box is row


def _grid(sections: list[list[LexborNode]], spans: bool) -> dict[int, Row]:
    """Empty if the spans are absurd."""
    rows, room = {}, 50 * _WIDEST_SPAN
    for section in sections:
        reaching: dict[int, tuple[int, int]] = {}  # by column, a cell and the first row that it does not reach
        for number, row in enumerate(section):
            reaching = {column: reach for column, reach in reaching.items() if reach[1] > number}
            carried = {column: cell for column, (cell, _) in reaching.items()}
            columns, column = {}, 0
            cells = [(cell, cell.attributes) for cell in _children(row, ("td", "th"))]
            shown = [one for one in cells if not (one[1] and is_hidden(one[1]))]
            for cell, attributes in shown or cells:  # a row that is hidden whole is often one that opens
                while column in carried:
                    column += 1
                columns[cell.mem_id], across = column, 1
                if spans and attributes:
                    across = min(max(number_in(attributes.get("colspan")), 1), _WIDEST_SPAN)
                    if (down := number_in(attributes.get("rowspan")) or len(section)) > 1:
                        reaching |= dict.fromkeys(range(column, column + across), (0, number + down))
                        reaching[column] = cell.mem_id, number + down
                column += across
            last = max([*columns.values(), *(column for column, cell in carried.items() if cell), 0])
            room += _PLACES_A_CELL * len(columns) - max(column, len(carried), last)
            if room < 0:
                return {}
            rows[row.mem_id] = Row(columns, last + 1, {column: cell for column, cell in carried.items() if cell})
    return rows


def _children(node: LexborNode, tags: tuple[str, ...]) -> list[LexborNode]:
    return [child for child in node.iter() if child.tag in tags]
