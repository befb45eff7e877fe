"""Groups chosen blocks into what a reader sees: paragraphs, list items and table rows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from topicspider.analysis.html.blocks import HEADINGS, Box, Layout
from topicspider.analysis.markdown.markers import Markers
from topicspider.analysis.markdown.tables import Row, Table, icon_name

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
    marker: str = ""  # "- ", "3. " or "c. " where it begins a list item
    cells: Sequence[list[int]] = ()
    table: Box | None = None
    row: Row | None = None
    icons: dict[int, str] | None = None  # by column, the name of what stands in a cell without text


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
        self._markers = Markers()
        self._icons: dict[int, str] = {}  # the names in cells without text, by mem_id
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
            paragraph.marker = self._markers.of(setting.items[-1])
        self.paragraphs.append(paragraph)
        self._row = None

    def _add_to_row(self, index: int, setting: Setting, cell: Box) -> None:
        table, row = self._row_of(cell)
        assert row is not None and cell.parent is not None
        if cell.node.mem_id not in row.columns:  # it is hidden
            return
        if row is not self._row:
            self._row = row
            self._add_heading_of_icons(index, setting, table)
            cells: list[list[int]] = [[] for _ in range(row.width)]
            for column, above in row.carried.items():
                repeated = self._cells.get(above, [])
                if sum(len(self.blocks[one].text) for one in repeated[: _LONGEST_REPEAT + 1]) <= _LONGEST_REPEAT:
                    cells[column] = repeated
            icons = self._icons_in(cell.parent.node, row)
            self.paragraphs.append(Paragraph(index, setting, cells=cells, table=table, row=row, icons=icons))
        filled = self.paragraphs[-1].cells[row.columns[cell.node.mem_id]]
        filled.append(index)
        if "rowspan" in cell.attributes:
            self._cells[cell.node.mem_id] = filled

    def _add_heading_of_icons(self, index: int, setting: Setting, table: Box | None) -> None:
        """A first row of logos has no block by which it could be chosen."""
        if table is None or table in self._begun:
            return
        self._begun.add(table)
        first = table.node.css_first("tr")
        if first is None or (row := self._tables[table].rows.get(first.mem_id)) is None:
            return
        if self._cells_with_text.isdisjoint(row.columns) and (icons := self._icons_in(first, row)):
            cells: list[list[int]] = [[] for _ in range(row.width)]
            self.paragraphs.append(Paragraph(index, setting, cells=cells, table=table, row=row, icons=icons))

    def _icons_in(self, row_node: LexborNode, row: Row) -> dict[int, str] | None:
        if empty := {cell for cell in row.columns if cell not in self._cells_with_text}:
            for node in row_node.iter():
                if node.mem_id in empty and next(node.iter(), None) and (name := icon_name(node)):
                    self._icons[node.mem_id] = name
        if not self._icons:
            return None
        cells = row.carried | {column: cell for cell, column in row.columns.items()}
        return {column: self._icons[cell] for column, cell in cells.items() if cell in self._icons}

    @cached_property
    def _cells_with_text(self) -> set[int]:
        return {box.node.mem_id for box in self._boxes if box.tag in ("td", "th")}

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
