"""Reads what a record's cascade has fetched, and puts it together with the record."""

import json

from topicspider.store.tasks import TaskStore
from topicspider.store.tasks.inputs import DONE, FAILED, FOLLOWING, RELATED, Input
from topicspider.store.tasks.records import Record
from topicspider.tasks.run.cascade import localised, subtasks
from topicspider.tasks.run.files import FileStore
from topicspider.tasks.run.filters import next_address, read_key, value_of
from topicspider.tasks.run.page import TaskPage, Unusable, unusable_if_faulty
from topicspider.tasks.run.replies import TaskReply
from topicspider.tasks.spec.model import Filter, Key, Task

MAX_FOLLOWING_PAGES = 200


def read_subtask(task: Task, one: Input, fetched: TaskReply, store: TaskStore, file_store: FileStore) -> list[Input]:
    """Sets the input's result, and returns the inputs that it leads to."""
    if one.is_file:
        if "html" in fetched.content_type or not fetched.content:
            raise Unusable("the site sent a page or nothing, in place of the file")
        one.result = {"path": file_store.put(fetched.content, one.address, fetched.content_type)}
        return []
    reader, record = task.filter(one.filter), store.records.get(one.record_id)
    key = reader.key(one.key) if reader else None
    if fetched.page is None or key is None or record is None:
        raise Unusable("not a page")
    if one.kind == FOLLOWING:
        earlier = [other.result.get("value") for other in store.inputs.cascade_of(record.id) if other.key == key.id]
        with unusable_if_faulty():
            return _read_following(one, key, fetched.page, [record.found.get(key.id), *earlier])
    with unusable_if_faulty():
        one.result = {"title": fetched.page.fields.title, "text": fetched.page.fields.text}
    return []


def join_subtasks(reader: Filter, record: Record, inputs: list[Input]) -> None:
    record.joined, record.localised = {}, {}
    if inputs:
        record.problem = None
    for key in reader.keys:
        if key.cascade:
            _join(key, record, [one for one in inputs if one.key == key.id])


def _read_following(one: Input, key: Key, page: TaskPage, earlier: list[str | None]) -> list[Input]:
    assert key.cascade and key.cascade.pages
    match = read_key(key, page)
    value = value_of(key, match, page)
    if match is None or value in earlier:  # past the last page, sites show nothing or a page again
        return []
    one.result = {"value": value}
    further = [one.subtask(kind, address) for address, kind in subtasks(key.cascade, match, page).items()]
    if one.page_number < (key.cascade.pages.count or MAX_FOLLOWING_PAGES):
        address = next_address(key.cascade.pages.next, page)
        further += [one.next_page(address)] if address and address != one.origin else []
    return further


def _join(key: Key, record: Record, inputs: list[Input]) -> None:
    value = record.found.get(key.id)
    following = [one for one in inputs if one.kind == FOLLOWING]
    if lost := next((one for one in following if one.state == FAILED), None):
        # A text that is cut short must not be published as if it were whole.
        record.problem = f"its following page {lost.address} was not read: {lost.problem}"
        value = record.joined[key.id] = None
    elif value is not None and following:
        value = record.joined[key.id] = "\n".join(
            filter(None, [value, *(one.result.get("value") for one in following)])
        )
    done = [one for one in inputs if one.state == DONE]
    files = [{"url": one.address, "kind": one.kind, **one.result} for one in done if one.is_file]
    related = [{"url": one.address, **one.result} for one in done if one.kind == RELATED]
    record.localised[f"{key.id}.files"] = json.dumps(files, ensure_ascii=False)
    record.localised[f"{key.id}.related"] = json.dumps(related, ensure_ascii=False)
    copies = {one.address: str(one.result["path"]) for one in done if one.is_file}
    if value and copies and key.format == "html":
        record.localised[key.id] = localised(value, copies)
    elif value in copies:
        record.localised[key.id] = copies[value]
