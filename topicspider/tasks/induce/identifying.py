"""Chooses the keys by which a list's rows are known again."""

from dataclasses import replace

from topicspider.tasks.induce.measures import PageMeasures
from topicspider.tasks.induce.row_keys import find_parts, is_fleeting
from topicspider.tasks.induce.rows import sample_of
from topicspider.tasks.induce.selectors import select, selector_within
from topicspider.tasks.run.filters import read_records
from topicspider.tasks.run.page import TaskPage
from topicspider.tasks.spec.model import Filter, Key, Locator, Task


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
    lasting = [key.id for key in root.keys if not is_fleeting([one[key.id] or "" for one in records])]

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
    rows = select(page.selector.root, one.row.css) if one.row and one.row.css else []
    measures = PageMeasures(page)
    rows = [row for row in rows if row in measures.by_element]
    links = find_parts(rows, measures).get("url") if len(rows) > 1 else None
    if not links or one.key("url"):
        return one
    selector = selector_within([(row, links[row]) for row in sample_of(list(links))])
    return replace(one, keys=(*one.keys, Key("url", Locator(css=selector), "address", default="")))
