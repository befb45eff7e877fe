"""Groups the matches of a filter's keys into rows, so that a row that lacks a value never takes its neighbour's."""

import re
from bisect import bisect_right
from collections import Counter

from lxml.html import HtmlElement

from topicspider.tasks.run.markers import find_end, list_end, scripts_in, without_footer
from topicspider.tasks.run.matches import Match, after
from topicspider.tasks.spec.model import Key

Row = dict[str, Match | None]

_CELLS = ("<td>", "<th>", "<TD>", "<TH>")
_ROW_EDGE = re.compile(r"</?tr\b|\Z", re.IGNORECASE)


def marker_rows(keys: list[Key], source: str, single: bool, is_page: bool = False) -> list[Row]:
    """Reads the keys in order, again and again. A row ends where the first key's start marker comes again.

    A page's footer is left out, unless a marker names it. What follows it is read only if nothing else is found,
    but for the scripts of a page with one record, which often hold its data.
    """
    if is_page and not any("footer" in key.locator.start.lower() for key in keys):
        above, below = without_footer(source)
        if len(above) < len(source):
            rows = marker_rows(keys, above + scripts_in(below) if single else above, single)
            return rows or marker_rows(keys, below, single)
    found = _read_rows(keys, source, single)
    if len(found) > 1 and len(keys) > 1:  # no further row ends the last one, so the end of the list must
        last = found[-1][0]
        found[-1:] = _read_rows(keys, source[last : list_end(source, found[0][0], last)], single)[:1] or found[-1:]
    return [row for _, row in found]


def _read_rows(keys: list[Key], source: str, single: bool) -> list[tuple[int, Row]]:
    """Each with the position of its first marker."""
    text, opening = _Text(source), keys[0].locator.start
    rows: list[tuple[int, Row]] = []
    cursor = 0
    while True:
        row: Row = {}
        position = text.find(opening, cursor)
        for key in keys:
            start = text.find(key.locator.start, cursor)
            begin = start + len(key.locator.start)
            is_beyond = bool(row) and not single and start > text.next_row(opening, cursor)
            end = text.find(key.locator.end, begin)
            if end < len(source) and not is_beyond and (end := find_end(key.locator, source, begin)) < 0:
                end = len(source)
            if end >= len(source) and not row and not single:
                return rows
            if end >= len(source) or is_beyond:
                row[key.id] = None
                continue
            row[key.id] = Match(markup=source[begin:end])
            cursor = after(key.locator, end)
        if single:
            return [(position, row)] if any(row.values()) else []
        rows.append((position, row))


class _Text:
    """Remembers where each marker was last found, so that a rare one is not searched for again in every row."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.found: dict[str, tuple[int, int]] = {}
        self.row_edge = -1

    def find(self, marker: str, cursor: int) -> int:
        """The marker's next position, or the end of the text."""
        searched_from, position = self.found.get(marker, (0, -1))
        if not searched_from <= cursor <= position:
            position = self.source.find(marker, cursor)
            position = len(self.source) if position < 0 else position
            self.found[marker] = (cursor, position)
        return position

    def next_row(self, opening: str, cursor: int) -> int:
        if opening not in _CELLS:
            return self.find(opening, cursor)
        # A bare cell tag comes many times in one table row.
        if self.row_edge < cursor:
            self.row_edge = _ROW_EDGE.search(self.source, cursor).start()  # type: ignore[union-attr]
        return self.row_edge


def align(leads: list[Match], matches: list[Match]) -> list[Match | None]:
    """For each match of a filter's first key, the one of `matches` that goes with it."""
    if len(leads) == 1 or not matches:
        return [matches[0] if matches else None] * len(leads)
    if all(match.node is not None for match in (*leads, *matches)) and len({lead.node for lead in leads}) == len(leads):
        return _by_place([lead.node for lead in leads], matches)
    if len(matches) == len(leads):
        return list(matches)
    return [matches[0] if len(matches) == 1 and matches[0].plain is not None else None] * len(leads)


def _by_place(leads: list[HtmlElement], matches: list[Match]) -> list[Match | None]:
    """A row is the largest element that holds one lead and no other."""
    lead_counts = Counter(node for lead in leads for node in _upwards(lead))
    row_of = {node: row for row, lead in enumerate(leads) for node in _upwards(lead) if lead_counts[node] == 1}
    aligned: list[Match | None] = [None] * len(leads)
    for match in reversed(matches):
        row = next((row_of[node] for node in _upwards(match.node) if node in row_of), None)
        if row is not None:
            aligned[row] = match
    if any(aligned):
        return aligned
    whole_list = next(node for node in _upwards(leads[0]) if lead_counts[node] == len(leads))
    listed = [match for match in matches if whole_list in _upwards(match.node)]
    if not listed:
        return [matches[0]] * len(leads)  # such as the page's heading
    return _by_order(leads, listed, whole_list)


def _by_order(leads: list[HtmlElement], matches: list[Match], whole_list: HtmlElement) -> list[Match | None]:
    """For rows with no element of their own, such as <dt> and <dd>, and for headings above groups of rows."""
    order = {node: position for position, node in enumerate(whole_list.iter())}
    starts, places = [order[lead] for lead in leads], [order[match.node] for match in matches]
    if places[0] < starts[0]:
        return [matches[bisect_right(places, start) - 1] for start in starts]
    aligned: list[Match | None] = [None] * len(leads)
    for place, match in zip(reversed(places), reversed(matches), strict=True):
        aligned[bisect_right(starts, place) - 1] = match
    return aligned


def _upwards(node: HtmlElement) -> list[HtmlElement]:
    return [node, *node.iterancestors()]
