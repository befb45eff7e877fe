"""Takes from a reply all that the tasks want of it. This runs before the page's transaction: see rounds.py for that."""

import logging
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from scrapy.http import HtmlResponse

from topicspider.store import Store
from topicspider.store.tasks.inputs import FILTER, MISSED, RELATED, Input, Purpose
from topicspider.tasks.run.cascade import subtasks
from topicspider.tasks.run.extensions import OwnFilter
from topicspider.tasks.run.files import FileStore
from topicspider.tasks.run.filters import count_rows, next_address, read_key, read_rows, value_of, values_of
from topicspider.tasks.run.matches import Match
from topicspider.tasks.run.page import TaskPage, Unusable, unusable_if_faulty
from topicspider.tasks.run.rows import Row
from topicspider.tasks.spec.model import KEPT, Filter, Key, Task
from topicspider.wording.reasons import Reason, as_reason

if TYPE_CHECKING:
    from topicspider.analysis.reading import Reading

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class TaskReply:
    """What became of one address, as a task needs to know it."""

    url: str
    content: bytes = b""
    content_type: str = ""
    reading: "Reading | None" = None  # where the crawl has read the reply as a page
    encoding: str | None = None  # of such a page
    problem: Reason | None = None  # why there is no content
    may_pass: bool = False  # the problem, as with a timeout
    target: str | None = None  # of a redirect
    is_permanent: bool = False
    is_unchanged: bool = False  # the reply was 304
    is_raw: bool = True  # its request accepted any type, as it does unless every input `wants_conversion`
    may_be_kept: bool = False  # only the commit knows whether it is a duplicate

    @cached_property
    def page(self) -> TaskPage:
        headers = {"Content-Type": self.content_type}
        reply = HtmlResponse(self.url, body=self.content, headers=headers, encoding=self.encoding)
        return TaskPage(reply.text, self.url, reply.encoding, self.reading.document if self.reading else None)


@dataclass(frozen=True)
class Referred:
    """What one key's content refers to."""

    kinds: Mapping[str, str] = field(default_factory=dict)  # by address
    following: str | None = None


@dataclass(frozen=True)
class FoundRecord:
    values: Mapping[str, str | None]
    cascades: Mapping[str, Referred] = field(default_factory=dict)  # by key


@dataclass(frozen=True)
class Extract:
    """What a reply gives for one purpose."""

    records: tuple[FoundRecord, ...] = ()  # of a filter
    result: Mapping[str, str | None] = field(default_factory=dict)  # see Input.result
    referred: Referred = Referred()
    problem: Reason | None = None  # beside records, it is why their next page is unknown


@dataclass(frozen=True)
class Findings:
    """All that `rounds.write` needs. An input whose purpose is not here has its URL fetched again."""

    tasks: tuple[Task, ...]
    url: str
    by_purpose: Mapping[Purpose, Extract]
    has_content: bool
    may_pass: bool
    target: str | None
    is_permanent: bool


def wants_conversion(task: Task, one: Input) -> bool:
    """Automatic fields are also found in PDF and plain text. Everything else needs the reply as it came."""
    reader = task.filter(one.filter)
    uses_fields = reader is not None and any(key.locator.field for key in reader.keys)
    return one.kind == RELATED or (uses_fields and not one.is_file)


class TaskReader:
    def __init__(self, tasks: list[Task]) -> None:
        self.tasks = {task.id: task for task in tasks}
        self._own_filters = {
            (task.id, one.id): OwnFilter(task, one) for task in tasks for one in task.filters if one.class_name
        }

    def read(self, store: Store, reply: TaskReply, file_store: FileStore) -> Findings:
        """Runs selectors and users' classes, and writes files. It only reads the store."""
        pending = store.tasks.inputs.pending_at(reply.url, list(self.tasks))
        wanted = deque(one for one in pending if self._suits(reply, one))
        has_content = not (reply.problem or reply.target or reply.is_unchanged)
        for task in self.tasks.values() if has_content and reply.may_be_kept else ():
            wanted += (Input(task.id, 0, FILTER, child.id, reply.url) for child in task.children(KEPT))
        found: dict[Purpose, Extract] = {}
        while wanted:
            one = wanted.popleft()
            if one.purpose not in found:
                found[one.purpose] = self._find(one, reply, file_store)
                wanted += self._on_same_page(one, found[one.purpose], reply.url)
            if one.is_start and one.moved_to and found[one.purpose].records:
                moved = "Task %s: %s has moved for good; from now on %s is read"
                logger.warning(moved, one.task, one.address, one.moved_to)
        tasks = tuple(self.tasks.values())
        return Findings(tasks, reply.url, found, has_content, reply.may_pass, reply.target, reply.is_permanent)

    def _suits(self, reply: TaskReply, one: Input) -> bool:
        """A reply may not do for an input that came only after its request had left."""
        if reply.is_unchanged:
            return False
        return reply.is_raw or wants_conversion(self.tasks[one.task], one) or (bool(reply.content) and not one.is_file)

    def _on_same_page(self, one: Input, extract: Extract, url: str) -> Iterator[Input]:
        """The inputs that the records will hand over, as far as this very reply serves them."""
        for record in extract.records:
            for child in self.tasks[one.task].children(one.filter):
                if (record.values.get(child.source_key) or "").partition("#")[0] == url:
                    yield Input(one.task, 0, FILTER, child.id, url)
            for key, referred in record.cascades.items():
                if url in referred.kinds:
                    yield Input(one.task, 0, referred.kinds[url], one.filter, url, key=key)

    def _find(self, one: Input, reply: TaskReply, file_store: FileStore) -> Extract:
        if one.is_file and reply.problem and reply.problem.code == "too_large":
            return Extract(problem=Reason("file_too_large", **reply.problem.params))
        if reply.problem and reply.problem.code == "asks_for_login" and not self.tasks[one.task].login:
            return Extract(problem=Reason("login_needed"))
        if reply.problem or reply.target:
            return Extract(problem=reply.problem)
        if one.is_file:
            if "html" in reply.content_type or not reply.content:
                return Extract(problem=Reason("not_a_file"))
            return Extract(result={"path": file_store.put(reply.content, one.address, reply.content_type)})
        task = self.tasks[one.task]
        reader = task.filter(one.filter)
        try:
            with unusable_if_faulty():
                if reply.page.asks_for_login:
                    raise Unusable(Reason("login_required" if task.login else "login_needed"))
                if one.kind == RELATED:
                    return Extract(result={"title": reply.page.fields.title, "text": reply.page.fields.text})
                if reader and one.kind == FILTER:
                    return self._records(task, reader, reply.page)
                if reader and (key := reader.key(one.key)):
                    return _following(key, reply.page)
        except Unusable as problem:
            return Extract(problem=as_reason(problem))
        return Extract(problem=Reason("task_changed"))

    def _records(self, task: Task, reader: Filter, page: TaskPage) -> Extract:
        rows = self._own_filters[task.id, reader.id].rows(page) if reader.class_name else read_rows(reader, page)
        records = tuple(
            FoundRecord(
                values_of(reader, row, page, task.fetched_keys(reader.id)),
                {key.id: _referred(key, match, page) for key in reader.keys if key.cascade and (match := row[key.id])},
            )
            for row in rows
        )
        misses = _misses(reader, rows, page) if reader.limit != 1 and not reader.class_name else {}
        try:
            following = next_address(reader.paging.next, page) if records and reader.paging else None
        except Unusable as problem:
            return Extract(records, misses, problem=as_reason(problem))
        return Extract(records, misses, Referred(following=following))


def _misses(reader: Filter, rows: list[Row], page: TaskPage) -> dict[str, str]:
    """Counts the rows in which a key finds nothing. One in which none does gives no record."""
    total = len(rows) if len(rows) == reader.limit or not reader.row else count_rows(reader.row, page)
    missed = {MISSED + key.id: total - sum(row[key.id] is not None for row in rows) for key in reader.keys}
    counts = {"rows": total, "empty": total - len(rows), **missed} if any(missed.values()) else {}
    return {name: str(count) for name, count in counts.items() if count}


def _following(key: Key, page: TaskPage) -> Extract:
    match = read_key(key, page)
    if match is None:
        return Extract()
    return Extract(result={"value": value_of(key, match, page)}, referred=_referred(key, match, page))


def _referred(key: Key, match: Match, page: TaskPage) -> Referred:
    assert key.cascade
    kinds, paging = subtasks(key.cascade, match, page), key.cascade.pages
    if key.format == "address" and key.cascade.files and (file := page.address(match.href)):
        kinds = {file: key.cascade.files[0]}
    return Referred(kinds, next_address(paging.next, page) if paging and paging.count != 1 else None)
