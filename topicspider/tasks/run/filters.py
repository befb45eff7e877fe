"""Applies a filter to a page. Nothing here fetches or stores."""

from collections.abc import Collection

from topicspider.tasks.run.cascade import absolute_html
from topicspider.tasks.run.matches import Match, crop, find_all, unescaped
from topicspider.tasks.run.page import TaskPage, unusable_if_faulty
from topicspider.tasks.run.rows import Row, align, marker_rows
from topicspider.tasks.spec.model import Filter, Key, Locator

Values = dict[str, str | None]


def read_records(one: Filter, page: TaskPage, addresses: Collection[str] = ()) -> list[Values]:
    """The filter's records on the page; a value that is not there is None.

    `addresses` are the keys that other filters fetch: `task.fetched_keys(one.id)`.
    """
    return [values_of(one, row, page, addresses) for row in read_rows(one, page)]


def read_rows(one: Filter, page: TaskPage) -> list[Row]:
    """The cropped matches of each record."""
    whole = whole_page(page)
    if one.row is None:
        rows = _rows(one.keys, whole, page, single=one.limit == 1)
    else:
        contexts = find_all(one.row, whole, page)
        rows = [row for context in contexts for row in _rows(one.keys, context, page, single=True)]
    return [{key.id: _cropped(key, row.get(key.id), page) for key in one.keys} for row in rows[: one.limit]]


def count_rows(row: Locator, page: TaskPage) -> int:
    return len(find_all(row, whole_page(page), page))


def read_key(key: Key, page: TaskPage) -> Match | None:
    """The key's first cropped match."""
    rows = _rows((key,), whole_page(page), page, single=True)
    return _cropped(key, rows[0][key.id], page) if rows else None


def values_of(one: Filter, row: Row, page: TaskPage, addresses: Collection[str] = ()) -> Values:
    return {key.id: value_of(key, row[key.id], page, key.id in addresses) for key in one.keys}


def value_of(key: Key, match: Match | None, page: TaskPage, is_address: bool = False) -> str | None:
    if match is None:
        return key.default
    if is_address or key.format == "address":
        return page.link(match.href, may_be_own=not is_address) or key.default
    return absolute_html(match, page) if key.format == "html" else match.text


def next_address(locator: Locator, page: TaskPage) -> str | None:
    """The address of the following page."""
    with unusable_if_faulty():
        addresses = [page.address(unescaped(match, page).href) for match in find_all(locator, whole_page(page), page)]
    return next((address for address in addresses if address and address != page.url), None)


def whole_page(page: TaskPage) -> Match:
    return Match(page.selector.root, markup=page.html)


def _rows(keys: tuple[Key, ...], context: Match, page: TaskPage, single: bool) -> list[Row]:
    marked = [key for key in keys if key.locator.start]
    columns = {key.id: find_all(key.locator, context, page) for key in keys if not key.locator.start}
    lead = next((key for key in keys if not key.locator.field), keys[0])
    if marked:
        by_markers = marker_rows(marked, context.html, single, is_page=context.markup is page.html)
        columns |= {key.id: [match for row in by_markers if (match := row[key.id])] for key in marked}
        if lead in marked and by_markers:
            return _joined(by_markers, columns[lead.id], columns)
    leads = columns[lead.id]
    if single and any(columns.values()):
        return [{key.id: next(iter(columns[key.id]), None) for key in keys}]
    return _joined([{lead.id: match} for match in leads], leads, columns) if leads else []


def _joined(rows: list[Row], leads: list[Match], columns: dict[str, list[Match]]) -> list[Row]:
    for key_id in [key_id for key_id in columns if key_id not in rows[0]]:
        for row, match in zip(rows, align(leads, columns[key_id]), strict=True):
            row[key_id] = match
    return rows


def _cropped(key: Key, match: Match | None, page: TaskPage) -> Match | None:
    return crop(unescaped(match, page), key.crops) if match else None
