"""Chooses the keys by which a list's rows are known again."""

from dataclasses import replace

from topicspider.tasks.induce.measures import PageMeasures
from topicspider.tasks.induce.row_keys import find_parts
from topicspider.tasks.induce.rows import sample_of
from topicspider.tasks.induce.selectors import select, selector_within
from topicspider.tasks.run.filters import read_records
from topicspider.tasks.run.fleeting import is_fleeting
from topicspider.tasks.run.page import TaskPage
from topicspider.tasks.spec.model import Filter, Key, Locator, Task

_LINKED = 0.8  # the share of rows that must have the link


def with_identity(task: Task, page: TaskPage) -> Task:
    """The task with a <hashcode>: the rows' link, which is collected for that if need be, or else their lasting values.

    Keys that would make one record of two rows on `page` are passed over.
    """
    root = task.roots[0]
    if task.hashcode or root.limit == 1:
        return task
    linked = root if task.link_key(root) else _with_link(root, page)
    link = task.link_key(linked)
    records = read_records(linked, page, task.fetched_keys(root.id))
    lasting = [key.id for key in root.keys if key.id == link or not is_fleeting([one[key.id] or "" for one in records])]

    def distinct(keys: list[str]) -> int:
        """A row that has none of the keys is known by all its values."""
        rows = ([one[key] for key in keys] if any(map(one.get, keys)) else one.values() for one in records)
        return len(set(map(tuple, rows)))

    if link and distinct([link]) >= distinct([link, *lasting]):
        filters = tuple(linked if one is root else one for one in task.filters)
        return replace(task, filters=filters, hashcode=(f"{root.id}.{link}",))
    if lasting and distinct(lasting) == distinct([key.id for key in root.keys]):
        return replace(task, hashcode=tuple(f"{root.id}.{key}" for key in lasting))
    return replace(task, hashcode=tuple(f"{root.id}.{key.id}" for key in root.keys) if link else ())


def _with_link(one: Filter, page: TaskPage) -> Filter:
    """The link that a collected text is part of, or else the one that the rows seem to be about."""
    rows = select(page.selector.root, one.row.css) if one.row and one.row.css else []
    if len(rows) < 2 or one.key("url"):
        return one
    selectors = [key.locator.css for key in one.keys[:1] if key.locator.css and "::" not in key.locator.css]
    measures = PageMeasures(page)
    measured = [row for row in rows if row in measures.by_element]
    if links := find_parts(measured, measures).get("url") if measured else None:
        selectors.append(selector_within([(row, links[row]) for row in sample_of(list(links))]))
    for selector in selectors:
        linked = replace(one, keys=(*one.keys, Key("url", Locator(css=selector), "address", default="")))
        records = read_records(linked, page)
        if sum(bool(record["url"]) for record in records) >= _LINKED * len(records):
            return linked
    return one
