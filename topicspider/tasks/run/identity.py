"""Says when two readings are of one record."""

from urllib.parse import urldefrag

from topicspider.store.tasks.records import Record
from topicspider.tasks.run.filters import Values
from topicspider.tasks.spec.model import KEPT, Filter, Task
from topicspider.tasks.spec.statements import filter_of
from topicspider.tasks.spec.steps import digest


def new_record(
    task: Task, reader: Filter, parent: Record | None, values: Values, url: str, origin: str, position: int
) -> Record:
    """`origin` is the filter's address, and `url` the page with the values."""
    reading = digest(task.id, reader.id, parent.id if parent else origin, values)
    hashed = [values[key.id] for key in reader.keys if f"{reader.id}.{key.id}" in task.hashcode]
    if reader.limit == 1:
        fragment = urldefrag(parent.found.get(reader.source_key) or "").fragment if parent else ""
        slot = digest(task.id, reader.id, f"{origin}#{fragment}" if fragment else origin)
    elif hashed and None not in hashed:
        slot = digest(task.id, reader.id, origin, hashed)
    else:
        slot = digest(task.id, reader.id, origin, values)
    record = Record(task.id, reader.id, reading, slot, url, values, position=position)
    if parent:
        record.parent_id, record.root_id = parent.id, parent.root_id
    record.identity = identity_of(task, record, parent)
    return record


def page_record(task_id: str, url: str) -> Record:
    """A kept page's fields are not copied: they are read when it is published."""
    identity = digest(task_id, KEPT, url)
    return Record(task_id, KEPT, identity, identity, url, {"url": url}, identity=identity)


def identity_of(task: Task, record: Record, parent: Record | None) -> str:
    """A record is known by its identifying keys; a detail page by its row; anything else by all its values."""
    reader = task.filter(record.filter)
    if reader is None:
        return record.identity
    above = parent.identity if parent else None
    chosen = {key.id: record.found.get(key.id) or None for key in reader.keys}
    chosen = {key: value for key, value in chosen.items() if f"{reader.id}.{key}" in task.identifying_keys}
    if any(chosen.values()):
        is_nested = any(filter_of(name) in task.lineage(reader.id)[:-1] for name in task.identifying_keys)
        return digest(task.id, reader.id, above if is_nested else None, chosen)
    if reader.limit == 1:
        return digest(task.id, reader.id, above or record.slot)
    return digest(task.id, reader.id, above, record.found)
