"""Says when two readings are of one record."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from urllib.parse import urldefrag

from topicspider.store.tasks import TaskStore
from topicspider.store.tasks.records import Record
from topicspider.tasks.run.filters import Values
from topicspider.tasks.run.fleeting import is_fleeting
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
    chosen = {key: record.found.get(key) or None for key in _identifying(task, reader.id)}
    if any(chosen.values()):
        is_nested = any(filter_of(name) in task.lineage(reader.id)[:-1] for name in task.identifying_keys)
        return digest(task.id, reader.id, above if is_nested else None, chosen)
    if reader.limit == 1:
        return digest(task.id, reader.id, above or record.slot)
    return digest(task.id, reader.id, above, record.found)


def identify(task: Task, store: TaskStore, records: Iterable[Record]) -> None:
    """Works out identities anew, and lets what was sent follow. Parents must come before their children."""
    renamed = {}
    for record in records:
        if not _identifying(task, record.filter) <= record.found.keys():
            continue  # it was read before that key was added, and `carry_over` finds it when it is read again
        identity = identity_of(task, record, store.records.get(record.parent_id))
        if identity != record.identity:
            if not record.is_replaced:
                renamed[record.identity] = identity
            store.records.save(replace(record, identity=identity))
    store.sent.rename(renamed)


def restore_fragments(task: Task, store: TaskStore, found: list[Record], last_bare_round: int) -> None:
    """0.1.0 stored links without their fragments. Such a record gets its fragment now, so that it stays one record."""
    taken = {record.identity for record in found}
    for record in found:
        bare = replace(record, found={key: without_fragment(value) for key, value in record.found.items()})
        links = {key: value for key, value in record.found.items() if value != bare.found[key]}
        identity = identity_of(task, bare, store.records.get(record.parent_id)) if links else record.identity
        readings = (
            [] if identity in taken or store.records.latest(record.identity) else store.records.readings(identity)
        )
        if readings and all(one.round <= last_bare_round for one in readings):
            _amend(task, store, [replace(one, found=one.found | links) for one in readings])


def carry_over(task: Task, store: TaskStore, found: list[Record], round_number: int) -> None:
    """Where a change of keys gives rows new identities, each record follows the one row that agrees with it."""
    records, first = store.records, found[0]
    identifying = _identifying(task, first.filter)

    def lacks_identity(old: Record) -> bool:
        return not identifying <= old.found.keys() if identifying else old.found.keys() != first.found.keys()

    if not any(map(lacks_identity, records.read_before(first, round_number, limit=1))):
        return
    earlier = list(filter(lacks_identity, records.read_before(first, round_number)))
    unknown = _unknown(store, found)
    pairs = _comparable_keys(earlier, unknown, only_lasting=bool(identifying)) if unknown else []
    old_values = [tuple(one.found.get(key) for key, _ in pairs) for one in earlier]
    new_values = [tuple(one.found[key] for _, key in pairs) for one in unknown]
    counts, by_values = Counter(old_values + new_values), dict(zip(old_values, earlier, strict=True))
    for values, new in zip(new_values, unknown, strict=True):
        if any(values) and counts[values] == 2 and values in by_values:
            _amend(task, store, [replace(one, found=new.found) for one in records.readings(by_values[values].identity)])


def fill_gaps(task: Task, store: TaskStore, found: list[Record], round_number: int) -> None:
    """Where a mended key now finds a value that identifies a row, the record that lacked it follows that row.

    In doubt, only a record that was neither published nor edited does.
    """
    records, first, reader = store.records, found[0], task.filter(found[0].filter)
    unknown = _unknown(store, found)
    if not unknown or not reader:
        return
    identifying, listed = _identifying(task, reader.id), {one.identity for one in found}
    fleeting = {key for key in first.found if identifying and is_fleeting([one.found[key] or "" for one in found])}
    successors = []
    for old in records.read_before(first, round_number):
        gaps = {key.id for key in reader.keys if old.found.get(key.id) in (None, "", key.default)}
        wanted, compared = gaps & (identifying or gaps), first.found.keys() - gaps - fleeting
        if wanted and old.identity not in listed and not old.problem and old.found.keys() == first.found.keys():
            filled = (new for new in unknown if any(new.found[key] != old.found[key] for key in wanted))
            agreeing = [new for new in filled if all(new.found[key] == old.found[key] for key in compared)]
            successors += [(old, agreeing, bool(compared))] if agreeing else []
    claims = Counter(new.identity for _, agreeing, _ in successors for new in agreeing)
    for old, (new, *others), has_evidence in successors:
        readings = records.readings(old.identity)
        if (has_evidence and not others and claims[new.identity] == 1) or _is_untouched(store, readings):
            _amend(task, store, [replace(one, found=new.found) for one in readings])


def _unknown(store: TaskStore, found: list[Record]) -> list[Record]:
    """One reading for each identity that has never been stored."""
    return list({one.identity: one for one in found if not store.records.latest(one.identity)}.values())


def _is_untouched(store: TaskStore, readings: list[Record]) -> bool:
    return not any(one.published_at or store.edits.get(one.slot).version for one in _with_descendants(store, readings))


def _with_descendants(store: TaskStore, readings: list[Record]) -> Iterator[Record]:
    ids = [one.id for one in readings]
    for record_id in ids:
        ids += store.records.child_ids(record_id)
    return filter(None, map(store.records.get, ids))


def _comparable_keys(earlier: list[Record], later: list[Record], only_lasting: bool) -> list[tuple[str, str]]:
    """Each key that both have, and each that was only renamed, by its old and its new name."""
    old, new = ({key: [one.found.get(key) or "" for one in some] for key in some[0].found} for some in (earlier, later))
    renamed = [
        (gone, added)
        for gone in old.keys() - new.keys()
        for added in new.keys() - old.keys()
        if any(set(old[gone]).intersection(new[added]))
    ]
    kept = [(key, key) for key in new if key in old and not (only_lasting and is_fleeting(new[key]))]
    return kept + renamed


def _identifying(task: Task, filter_id: str) -> set[str]:
    reader = task.filter(filter_id)
    return {key.id for key in (reader.keys if reader else ()) if f"{filter_id}.{key.id}" in task.identifying_keys}


def _amend(task: Task, store: TaskStore, readings: list[Record]) -> None:
    """Stores other values for them, and gives them and their descendants the identities that follow."""
    for one in readings:
        store.records.save(one)
    identify(task, store, _with_descendants(store, readings))


def without_fragment(value: str | None) -> str | None:
    return value.partition("#")[0] if value and value.startswith(("http://", "https://")) else value
