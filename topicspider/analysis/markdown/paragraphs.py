"""Groups chosen blocks into what a reader sees: paragraphs, list items and table rows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from topicspider.analysis.html.blocks import HEADINGS, Box, Layout
from topicspider.analysis.markdown.tables import Row, Table, number_in

_DEEPEST_INDENT = 8
_LONGEST_NOTE = 30  # blocks
_LONGEST_REPEAT = 100  # characters of a cell that is repeated in each row that it spans
_STRUCTURAL = HEADINGS | {"li", "blockquote", "td", "th"}
_NOTES = frozenset({
    "admonition", "admonitionblock", "alert", "attention", "callout", "caution", "danger", "hint", "important",
    "markdown-alert", "note", "notecard", "notice", "theme-admonition", "tip", "warning", "custom-block",
})  # fmt: skip


class Setting(NamedTuple):
    """What encloses a block."""

    items: tuple[Box, ...] = ()
    quote: Box | None = None  # a quotation, or a note or warning
    heading: int = 0
    cell: Box | None = None


@dataclass(slots=True)
class Paragraph:
    """One block; or a table row, which has the indexes of each cell's blocks."""

    block: int
    setting: Setting
    marker: str = ""  # "- " or "3. " where it begins a list item
    cells: Sequence[list[int]] = ()
    table: Box | None = None
    row: Row | None = None


def paragraphs(layout: Layout, chosen: Iterable[int], finds_notes: bool = False) -> list[Paragraph]:
    arranger = _Arranger(layout, finds_notes)
    for index in sorted(set(chosen)):
        if not 0 <= index < len(layout.blocks):
            raise IndexError(f"the page has no block {index}")
        arranger.add(index)
    return arranger.paragraphs


class _Arranger:
    def __init__(self, layout: Layout, finds_notes: bool) -> None:
        self.blocks, self._boxes, self._finds_notes = layout.blocks, layout.boxes, finds_notes
        self.paragraphs: list[Paragraph] = []
        self._settings: dict[Box, Setting] = {}
        self._tables: dict[Box, Table] = {}
        self._numbers: dict[Box, dict[int, int]] = {}
        self._begun: set[Box] = set()
        self._row: Row | None = None
        self._cells: dict[int, list[int]] = {}  # the chosen blocks of those that span rows, by mem_id

    def add(self, index: int) -> None:
        setting = self._setting(self.blocks[index].box)
        if setting.cell is not None:
            self._add_to_row(index, setting, setting.cell)
            return
        paragraph = Paragraph(index, setting)
        if setting.items and setting.items[-1] not in self._begun:
            self._begun.add(setting.items[-1])
            paragraph.marker = self._marker(setting.items[-1])
        self.paragraphs.append(paragraph)
        self._row = None

    def _add_to_row(self, index: int, setting: Setting, cell: Box) -> None:
        table, row = self._row_of(cell)
        assert row is not None
        if row is not self._row:
            self._row = row
            cells: list[list[int]] = [[] for _ in range(row.width)]
            for column, above in row.carried.items():
                repeated = self._cells.get(above, [])
                if sum(len(self.blocks[one].text) for one in repeated[: _LONGEST_REPEAT + 1]) <= _LONGEST_REPEAT:
                    cells[column] = repeated
            self.paragraphs.append(Paragraph(index, setting, cells=cells, table=table, row=row))
        filled = self.paragraphs[-1].cells[row.columns.get(cell.node.mem_id, 0)]
        filled.append(index)
        if "rowspan" in cell.attributes:
            self._cells[cell.node.mem_id] = filled

    def _setting(self, box: Box | None) -> Setting:
        unknown = []
        while box is not None and box not in self._settings:
            unknown.append(box)
            box = box.parent
        setting = Setting() if box is None else self._settings[box]
        for inner in reversed(unknown):
            if inner.tag in _STRUCTURAL:
                setting = self._enter(inner, setting)
            elif self._finds_notes and not setting.quote and self._is_note(inner):
                setting = setting._replace(quote=inner)
            if inner.end - inner.start > 1:
                self._settings[inner] = setting
        return setting

    def _enter(self, box: Box, outer: Setting) -> Setting:
        items, quote, heading, cell = outer
        if box.tag in HEADINGS:
            heading = int(box.tag[1])
        elif box.tag == "blockquote":
            quote = quote or box
        elif box.tag == "li":
            # Lists also lay out cards, posts and whole sections, which should not be indented.
            if self.blocks[box.start].tag in ("li", "p") or box.end - box.start <= 2:
                items = (*items[: _DEEPEST_INDENT - 1], box)
        elif cell is None and self._row_of(box)[1]:
            cell = box
        return Setting(items, quote, heading, cell)

    def _is_note(self, box: Box) -> bool:
        names = (box.attributes.get("class") or "").lower().split()
        if _NOTES.isdisjoint(names) and box.attributes.get("role") not in ("note", "doc-notice", "doc-tip"):
            return False
        if box.end - box.start > _LONGEST_NOTE or box.tag in ("body", "main", "article", "tr"):
            return False
        return all(block.tag != "h1" for block in self.blocks[box.start : box.end])

    def _row_of(self, cell: Box) -> tuple[Box | None, Row | None]:
        """The cell's table, and its row if that holds data."""
        row = cell.parent
        table = row and row.parent and row.parent.parent
        if row is None or table is None:
            return None, None
        if table not in self._tables:
            self._tables[table] = Table(table, self._rows_by_table[table], self.blocks)
        return table, self._tables[table].rows.get(row.node.mem_id)

    @cached_property
    def _rows_by_table(self) -> dict[Box | None, list[Box]]:
        rows = defaultdict(list)
        for box in self._boxes:
            if box.tag == "tr" and box.parent:
                rows[box.parent.parent].append(box)
        return rows

    def _marker(self, item: Box) -> str:
        parent = item.parent
        if parent is None or parent.tag != "ol":
            return "- "
        if parent not in self._numbers:
            self._numbers[parent] = _item_numbers(parent)
        return f"{self._numbers[parent].get(item.node.mem_id, 1)}. "


def _item_numbers(ordered: Box) -> dict[int, int]:
    items = [node for node in ordered.node.iter() if node.tag == "li"]
    step = -1 if "reversed" in ordered.attributes else 1
    start = ordered.attributes.get("start")
    number = len(items) if step < 0 and not start else number_in(start)
    numbers = {}
    for item in items:
        number = number_in(value) if (value := item.attrs.get("value")) else number
        numbers[item.mem_id] = max(number, 0)
        number += step
    return numbers
