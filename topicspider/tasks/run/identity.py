"""When two readings are the same record."""

from topicspider.store.tasks.records import Record
from topicspider.tasks.run.filters import Values
from topicspider.tasks.spec.model import KEPT, Filter, Task
from topicspider.tasks.spec.steps import digest


def new_record(
    task: Task, reader: Filter, parent: Record | None, values: Values, url: str, origin: str, position: int
) -> Record:
    """`origin` is the address that the filter was given, and `url` the page that held the values."""
    identity = digest(task.id, reader.id, parent.id if parent else origin, values)
    hashed = [values[key.id] for key in reader.keys if f"{reader.id}.{key.id}" in task.hashcode]
    if reader.limit == 1:
        slot = digest(task.id, reader.id, origin)
    elif hashed and None not in hashed:
        slot = digest(task.id, reader.id, origin, hashed)
    else:
        slot = digest(task.id, reader.id, origin, values)
    record = Record(task.id, reader.id, identity, slot, url, values, position=position)
    if parent:
        record.parent_id, record.root_id = parent.id, parent.root_id
    return record


def page_record(task: Task, url: str) -> Record:
    """A kept page's fields are not copied: they are read when it is published."""
    identity = digest(task.id, KEPT, url)
    return Record(task.id, KEPT, identity, identity, url, {"url": url})
