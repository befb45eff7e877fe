"""One round of a task: turns each fetched page into records and further inputs, inside the page's transaction."""

import logging
import re
from collections import deque
from collections.abc import Callable
from dataclasses import replace

from topicspider.store.tasks import TaskStore
from topicspider.store.tasks.inputs import DONE, FAILED, FILTER, FOLLOWING, PENDING, RELATED, Input
from topicspider.store.tasks.records import FOUND, Record
from topicspider.tasks.run.cascade import subtasks
from topicspider.tasks.run.extensions import OwnFilter
from topicspider.tasks.run.files import FileStore
from topicspider.tasks.run.filters import Values, next_address, read_rows, values_of
from topicspider.tasks.run.identity import new_record, page_record
from topicspider.tasks.run.page import TaskPage, Unusable, unusable_if_faulty
from topicspider.tasks.run.replies import TaskReply
from topicspider.tasks.run.rows import Row
from topicspider.tasks.run.subtasks import read_subtask
from topicspider.tasks.spec.model import KEPT, Filter, Task
from topicspider.tasks.spec.steps import digest

logger = logging.getLogger(__name__)

MAX_REDIRECTS = 20
MAX_TRIES = 5  # runs that ask for a page whose server has trouble, even if no list shows it any more


def wants_conversion(task: Task, one: Input) -> bool:
    """Automatic fields are also found in PDF and plain text. Everything else needs the reply as it came."""
    reader = task.filter(one.filter)
    uses_fields = reader is not None and any(key.locator.field for key in reader.keys)
    return one.kind == RELATED or (uses_fields and not one.is_file)


class Round:
    def __init__(
        self,
        task: Task,
        store: TaskStore,
        file_store: FileStore,
        own_filters: dict[str, OwnFilter],
        queue: Callable[[Input], None],
    ) -> None:
        self.task, self.store, self.file_store, self.queue = task, store, file_store, queue
        self.own_filters = own_filters
        self.round = 0
        self._url = ""
        self._inputs_here: deque[Input] = deque()

    def begin(self) -> None:
        """Wants the start pages afresh, and whatever an earlier run left unread."""
        task, store = self.task, self.store
        with store.db.transaction():
            shape = [replace(one, urls=()) for one in task.filters]
            self.round = store.open_round(task.id, digest(repr(shape), repr(task.rules)))
            store.inputs.forget_starts(task.id)
            store.records.reopen(store.inputs.revive(task.id, MAX_TRIES))
            for one in store.inputs.pending(task.id):
                self.queue(one)
            moves = store.moves(task.id)
            for root in task.roots:
                for url in root.urls:
                    self._want(Input(task.id, self.round, FILTER, root.id, url, url=moves.get(url, url)))

    def on_fetch(self, fetched: TaskReply) -> None:
        self._url = fetched.url
        self._inputs_here = deque(self.store.inputs.pending_at(fetched.url, [self.task.id]))
        if fetched.is_kept and self.task.children(KEPT):
            self._store(page_record(self.task, fetched.url))
        while self._inputs_here:
            one = self._inputs_here.popleft()
            one.round = self.round
            try:
                self._read(one, fetched)
            except Unusable as problem:
                self._fail(one, str(problem))
            self.store.inputs.save(one)
        self._url = ""

    def _read(self, one: Input, fetched: TaskReply) -> None:
        if fetched.target:
            return self._redirect(one, fetched.target, fetched.is_permanent)
        one.setbacks = one.setbacks + 1 if fetched.may_pass else 0
        if fetched.problem:
            raise Unusable(fetched.problem)
        one.state = DONE
        if one.kind == FILTER:
            return self._read_records(one, fetched.page)
        for further in read_subtask(self.task, one, fetched, self.store, self.file_store):
            self._want(further)
        return None

    def _redirect(self, one: Input, target: str, is_permanent: bool) -> None:
        if one.hops >= MAX_REDIRECTS:
            raise Unusable("redirect loop")
        if self._denies(target):
            raise Unusable(f"it redirects to {target}, which the task's URL rules deny")
        if is_permanent and (not one.hops or one.moved_to == one.url):
            one.moved_to = target
        one.url, one.hops = target, one.hops + 1
        self.queue(one)

    def _fail(self, one: Input, problem: str) -> None:
        one.state, one.problem = FAILED, problem
        if one.is_start:
            if not one.setbacks:  # the address in the file may work again
                self.store.set_move(self.task.id, one.address, None)
        elif one.kind == FILTER and one.page_number == 1:
            self._store_blank(self.task.filter(one.filter), self.store.records.get(one.record_id), one.address, problem)

    def _read_records(self, one: Input, page: TaskPage | None) -> None:
        reader, parent = self.task.filter(one.filter), self.store.records.get(one.record_id)
        if reader is None or page is None:
            raise Unusable("not a page")
        room = None if reader.limit is None else reader.limit - one.taken
        found = self._evaluate(reader, page)[:room]
        if not found and one.page_number == 1:
            if reader.limit != 1 or all(key.default is None for key in reader.keys):
                raise Unusable(f"filter {reader.id} finds no record on it")
            found = [({key.id: key.default for key in reader.keys}, {})]
        seen = digest(self.task.id, self.round, one.filter, one.record_id, one.origin, [values for values, _ in found])
        if self.store.inputs.has_digest(seen):
            return
        one.digest = seen
        for position, (values, row) in enumerate(found, one.taken):
            if record := self._store(new_record(self.task, reader, parent, values, page.url, one.origin, position)):
                self._start_cascade(reader, record, row, page)
        if one.is_start and one.moved_to:
            self.store.set_move(self.task.id, one.address, one.moved_to)
            logger.warning(
                "Task %s: %s has moved for good; from now on %s is read", one.task, one.address, one.moved_to
            )
        paging = reader.paging if found and len(found) != room else None
        if paging and one.page_number != paging.count and (address := next_address(paging.next, page)):
            self._want(one.next_page(address, len(found)))

    def _evaluate(self, reader: Filter, page: TaskPage) -> list[tuple[Values, Row]]:
        with unusable_if_faulty():
            rows = self.own_filters[reader.id].rows(page) if reader.class_name else read_rows(reader, page)
            return [(values_of(reader, row, page, self.task.fetched_keys(reader.id)), row) for row in rows]

    def _store(self, record: Record) -> Record | None:
        """Stores the record and starts its children. None if this round has read it before."""
        if known := self.store.records.find(record.identity):
            if known.round == self.round:
                return None
            record = replace(known, url=record.url, position=record.position, problem=record.problem, stage=FOUND)
            self.store.inputs.forget_following(record.id)
        record.round, record.seen_at = self.round, self.store.db.now()
        self.store.records.save(record)
        for child in self.task.children(record.filter):
            address = record.found.get(child.source_key)
            if not address:
                self._store_blank(child, record, record.url, record.problem or f"{child.source} holds no address")
            elif record.filter == KEPT or self._allows(address):
                self._want(Input(self.task.id, self.round, FILTER, child.id, address, record.id, record.root_id))
        return record

    def _store_blank(self, reader: Filter | None, parent: Record | None, url: str, problem: str) -> None:
        """Stands in for the record that could not be read, so that it is reported and can be filled in by hand."""
        if reader:
            blank = new_record(self.task, reader, parent, dict.fromkeys(key.id for key in reader.keys), url, url, 0)
            self._store(replace(blank, problem=problem))

    def _start_cascade(self, reader: Filter, record: Record, row: Row, page: TaskPage) -> None:
        for key in reader.keys:
            if not key.cascade or not (match := row.get(key.id)):
                continue
            with unusable_if_faulty():
                wanted = subtasks(key.cascade, match, page)
                paging = key.cascade.pages
                following = next_address(paging.next, page) if paging and paging.count != 1 else None
            if key.format == "address" and key.cascade.files and (file := page.address(match.href)):
                wanted = {file: key.cascade.files[0]}
            first = Input(self.task.id, self.round, FOLLOWING, reader.id, page.url, record.id, record.root_id, key.id)
            for address, kind in wanted.items():
                self._want(first.subtask(kind, address))
            if following:
                self._want(first.next_page(following))

    def _want(self, one: Input) -> None:
        if not one.is_start and self._denies(one.address):
            return
        inputs = self.store.inputs
        is_reusable = one.kind not in (FILTER, FOLLOWING)
        if known := inputs.same_as(one):
            if known.round == self.round or known.state == PENDING or (is_reusable and known.state == DONE):
                return
            one.id = known.id
        if is_reusable and (twin := inputs.done_this_round(one)):
            one.state, one.result = DONE, twin.result
        inputs.save(one)
        if one.state == PENDING and one.url == self._url:
            self._inputs_here.append(one)
        elif one.state == PENDING:
            self.queue(one)

    def _denies(self, address: str) -> bool:
        return any(re.search(pattern, address) for pattern in self.task.rules.deny)

    def _allows(self, address: str) -> bool:
        allow = self.task.rules.allow
        return not allow or any(re.search(pattern, address) for pattern in allow)
