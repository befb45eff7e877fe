"""Groups chosen blocks into what a reader sees: paragraphs, list items and table rows."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from topicspider.analysis.html.blocks import HEADINGS, PREFORMATTED, Block, Box

_DEEPEST_INDENT = 8
_MOST_BLOCKS_IN_CELL = 12
_MOST_CHARS_IN_CELL = 1000
_WIDEST_SPAN = 20
_STRUCTURAL = HEADINGS | {"li", "blockquote", "td", "th"}


class Setting(NamedTuple):
    """What encloses a block."""

    items: tuple[Box, ...] = ()
    is_quoted: bool = False
    heading: int = 0
    cell: Box | None = None


@dataclass(slots=True)
class Passage:
    """One block; or a table row, which has the indexes of each cell's blocks."""

    block: int
    setting: Setting
    marker: str = ""  # "- " or "3. " where it begins a list item
    cells: list[list[int]] = field(default_factory=list)
    table: Box | None = None


def passages(blocks: list[Block], chosen: Iterable[int]) -> list[Passage]:
    arranger = _Arranger(blocks)
    for index in sorted(set(chosen)):
        if not 0 <= index < len(blocks):
            raise IndexError(f"the page has no block {index}")
        arranger.add(index)
    return arranger.passages


class _Arranger:
    def __init__(self, blocks: list[Block]) -> None:
        self.blocks = blocks
        self.passages: list[Passage] = []
        self._settings: dict[Box, Setting] = {}
        self._holds_data: dict[Box, bool] = {}
        self._numbers: dict[Box, dict[int, int]] = {}
        self._begun: set[Box] = set()
        self._row: Box | None = None
        self._columns: dict[int, int] = {}

    def add(self, index: int) -> None:
        setting = self._setting(self.blocks[index].box)
        if setting.cell is not None:
            self._add_to_row(index, setting, setting.cell)
            return
        passage = Passage(index, setting)
        if setting.items and setting.items[-1] not in self._begun:
            self._begun.add(setting.items[-1])
            passage.marker = self._marker(setting.items[-1])
        self.passages.append(passage)
        self._row = None

    def _add_to_row(self, index: int, setting: Setting, cell: Box) -> None:
        row = cell.parent
        assert row is not None
        if row is not self._row:
            self._row = row
            self._columns, width = _columns_of(row)
            table = row.parent and row.parent.parent
            self.passages.append(Passage(index, setting, cells=[[] for _ in range(width)], table=table))
        self.passages[-1].cells[self._columns.get(cell.node.mem_id, 0)].append(index)

    def _setting(self, box: Box | None) -> Setting:
        unknown = []
        while box is not None and box not in self._settings:
            unknown.append(box)
            box = box.parent
        setting = Setting() if box is None else self._settings[box]
        for inner in reversed(unknown):
            if inner.tag in _STRUCTURAL:
                setting = self._enter(inner, setting)
            self._settings[inner] = setting
        return setting

    def _enter(self, box: Box, outer: Setting) -> Setting:
        if box.tag in HEADINGS:
            return outer._replace(heading=int(box.tag[1]))
        if box.tag == "blockquote":
            return outer._replace(is_quoted=True)
        if box.tag == "li":
            # Lists also lay out cards, posts and whole sections, which should not be indented.
            is_item = self.blocks[box.start].tag in ("li", "p") or box.end - box.start <= 2
            return outer._replace(items=(*outer.items[: _DEEPEST_INDENT - 1], box)) if is_item else outer
        return outer._replace(cell=box) if box.parent and self._is_data_row(box.parent) else outer

    def _is_data_row(self, row: Box) -> bool:
        """Tables also lay out pages. A row of data has several cells, and all are small."""
        if row not in self._holds_data:
            width = _columns_of(row)[1]
            is_small = width > 1 and row.end - row.start <= width * _MOST_BLOCKS_IN_CELL
            self._holds_data[row] = is_small and all(_fits(self.blocks[i], row) for i in range(row.start, row.end))
        return self._holds_data[row]

    def _marker(self, item: Box) -> str:
        parent = item.parent
        if parent is None or parent.tag != "ol":
            return "- "
        if parent not in self._numbers:
            first = _number(parent.attributes.get("start"))
            items = (node.mem_id for node in parent.node.iter() if node.tag == "li")
            self._numbers[parent] = {node: number for number, node in enumerate(items, first)}
        return f"{self._numbers[parent].get(item.node.mem_id, 1)}. "


def _fits(block: Block, row: Box) -> bool:
    """Whether the block can be set within the row's line: it is short, and in no inner table."""
    if len(block.text) > _MOST_CHARS_IN_CELL or block.tag in PREFORMATTED or block.tag in ("h1", "h2"):
        return False
    box = block.box
    for _ in range(_DEEPEST_INDENT):
        if box.parent is None or box.tag == "tr":
            break
        box = box.parent
    return box is row


def _columns_of(row: Box) -> tuple[dict[int, int], int]:
    """Each cell's column, empty cells counted, and the number of columns."""
    columns, width = {}, 0
    for cell in row.node.iter():
        if cell.tag in ("td", "th"):
            columns[cell.mem_id] = width
            width += min(max(_number(cell.attrs.get("colspan")), 1), _WIDEST_SPAN)
    return columns, width if len(columns) > 1 else 1


def _number(attribute: str | None) -> int:
    return int(attribute) if attribute and attribute.isdecimal() and len(attribute) < 9 else 1
