"""Stores what a page gave as records and further inputs. This is only SQL, so it can be repeated after a rollback."""

from collections import deque
from dataclasses import replace
from urllib.parse import urldefrag

from topicspider.analysis.urls.patterns import matches
from topicspider.analysis.urls.signs import signs_in
from topicspider.store import Store
from topicspider.store.frontier.urls import PART_PRIORITY, SEED_PRIORITY, storable_url
from topicspider.store.tasks.inputs import DONE, FAILED, FILTER, FOLLOWING, PENDING, Input
from topicspider.store.tasks.records import FOUND, Record
from topicspider.tasks.run.identity import carry_over, fill_gaps, new_record, page_record, restore_fragments
from topicspider.tasks.run.page import Unusable
from topicspider.tasks.run.reading import Extract, Findings, FoundRecord, Referred
from topicspider.tasks.spec.model import KEPT, Filter, Task
from topicspider.tasks.spec.steps import digest
from topicspider.wording.reasons import Reason, as_reason

MAX_REDIRECTS = 20
MAX_TRIES = 5  # runs that ask for a page whose server has trouble, even if no list shows it any more
MAX_FOLLOWING_PAGES = 200
# Finishing a record comes before turning to the next page of a list; all come before a topic's links.
_PAGING_PRIORITY = PART_PRIORITY + 0.1
_CHILD_PRIORITY = PART_PRIORITY + 0.2
_CASCADE_PRIORITY = PART_PRIORITY + 0.3


def begin(store: Store, task: Task) -> None:
    """Wants the start pages afresh, and whatever an earlier run left unread."""
    shape = [replace(one, urls=()) for one in task.filters]
    rules = f"UrlRules(allow={task.rules.allow!r}, deny={task.rules.deny!r})"  # as stored digests spell it
    with store.db.transaction():
        store.tasks.open_round(task.id, digest(repr(shape), rules))
        _RoundWriter(store, task).want_starts()


def write(store: Store, findings: Findings, url_id: int, is_kept: bool) -> None:
    """Runs inside the transaction of the page `url_id`, after its lease has ended."""
    for task in findings.tasks:
        pending = store.tasks.inputs.pending_at(findings.url, [task.id])
        feeds_filters = is_kept and findings.has_content and bool(task.children(KEPT))
        if pending or feeds_filters:
            _RoundWriter(store, task, url_id).write(findings, pending, feeds_filters)


class _RoundWriter:
    """Lives for one try of one transaction. It calls `end_optimism` before it reads what it has written."""

    def __init__(self, store: Store, task: Task, url_id: int | None = None) -> None:
        self.task, self.store, self.frontier = task, store.tasks, store.frontier
        self.round = self.store.round_of(task.id)
        self.begun_at, self.generation = self.store.begun_at(task.id), self.store.generation(task.id)
        self.page = self.frontier.get(url_id) if url_id else None
        self._url = ""
        self._inputs_here: deque[Input] = deque()

    def want_starts(self) -> None:
        task, store = self.task, self.store
        store.inputs.forget_starts(task.id)
        store.records.reopen(store.inputs.revive(task.id, MAX_TRIES))
        for one in store.inputs.pending(task.id):
            self._queue(one)
        for url, _ in store.pages.changes() if task.children(KEPT) and not task.filter(KEPT) else []:
            known = store.records.find(page_record(task.id, url).digest)
            if not known or not known.round:  # it came to be kept only after it was read
                self._store(page_record(task.id, url))
        moves = store.moves(task.id)
        for root in task.roots:
            for url in root.urls:
                self._want(Input(task.id, self.round, FILTER, root.id, url, url=moves.get(url, url)))

    def write(self, findings: Findings, pending: list[Input], feeds_filters: bool) -> None:
        self._url, self._inputs_here = findings.url, deque(pending)
        if _has_repeats([one.filter for one in pending if one.kind == FILTER]):
            self.store.db.end_optimism()
        if feeds_filters:
            self._store(page_record(self.task.id, findings.url))
        while self._inputs_here:
            one = self._inputs_here.popleft()
            if one.purpose not in findings.by_purpose:
                self._queue(one)
                continue
            one.round = self.round
            try:
                self._serve(one, findings)
            except Unusable as problem:
                self._fail(one, as_reason(problem))
            self.store.inputs.save(one)

    def _serve(self, one: Input, findings: Findings) -> None:
        if findings.target:
            self._redirect(one, findings.target, findings.is_permanent)
            return
        extract, reader = findings.by_purpose[one.purpose], self.task.filter(one.filter)
        one.setbacks = one.setbacks + 1 if findings.may_pass else 0
        if extract.problem and not extract.records:
            raise Unusable(extract.problem)
        one.state = DONE
        if reader and one.kind == FILTER:
            self._store_records(one, reader, extract)
        elif reader and one.kind == FOLLOWING:
            self._store_following(one, reader, extract)
        else:
            one.result = dict(extract.result)

    def _redirect(self, one: Input, target: str, is_permanent: bool) -> None:
        if one.hops >= MAX_REDIRECTS:
            raise Unusable(Reason("redirect_loop"))
        if signs_in(target) and not signs_in(one.address) and not self.task.login:
            raise Unusable(Reason("login_needed"))
        if self._denies(target):
            raise Unusable(Reason("redirect_denied", target=target))
        if is_permanent and (not one.hops or one.moved_to == one.url):
            one.moved_to = target
        one.url, one.hops = storable_url(target), one.hops + 1
        self._queue(one)

    def _fail(self, one: Input, problem: Reason) -> None:
        one.state, one.problem = FAILED, problem
        if problem.code == "login_needed":  # it is asked for again, however many runs pass until the login is given
            one.setbacks = 1
        if one.is_start:
            if not one.setbacks:  # the address in the file may work again
                self.store.set_move(self.task.id, one.address, None)
        elif one.kind == FILTER and one.page_number == 1:
            self._store_blank(self.task.filter(one.filter), self.store.records.get(one.record_id), one.address, problem)

    def _store_records(self, one: Input, reader: Filter, extract: Extract) -> None:
        parent = self.store.records.get(one.record_id)
        room = None if reader.limit is None else reader.limit - one.taken
        found = extract.records[:room]
        if not found and one.page_number == 1:
            if reader.limit != 1 or all(key.default is None for key in reader.keys):
                raise Unusable(Reason("no_record", filter=reader.id))
            found = (FoundRecord({key.id: key.default for key in reader.keys}),)
        seen = digest(self.task.id, self.round, one.filter, one.record_id, one.origin, [row.values for row in found])
        if self.store.inputs.has_digest(seen):
            return
        one.digest, one.result = seen, dict(extract.result)
        readings = [
            new_record(self.task, reader, parent, dict(row.values), self._url, one.origin, position)
            for position, row in enumerate(found, one.taken)
        ]
        if last_bare_round := self.store.bare_links_round(self.task.id):
            restore_fragments(self.task, self.store, readings, last_bare_round)
        if readings:
            carry_over(self.task, self.store, readings, self.round)
        if readings and self.store.has_new_rules(self.task.id):
            fill_gaps(self.task, self.store, readings, self.round)
        if one.is_start and not all(map(self._was_read, readings)):
            self.generation = self.store.note_new_rows(self.task.id)
        if _has_repeats([reading.identity for reading in readings]):
            self.store.db.end_optimism()
        for new, row in zip(readings, found, strict=True):
            if record := self._store(new):
                for key, referred in row.cascades.items():
                    if referred.following and record is not new:  # its earlier following pages were just forgotten
                        self.store.db.end_optimism()
                    first = Input(one.task, self.round, FOLLOWING, reader.id, self._url, record.id, record.root_id, key)
                    self._want_referred(first, referred)
        if one.is_start and one.moved_to:
            self.store.set_move(self.task.id, one.address, one.moved_to)
        if not reader.paging or len(found) == room:
            return
        following = extract.referred.following
        if one.page_number == reader.paging.count:
            if following and not self.store.inputs.was_read(one.next_page(following)):
                one.result["next"] = following
        elif extract.problem:
            raise Unusable(extract.problem)
        elif following:
            self._want(one.next_page(following, len(found)))

    def _was_read(self, reading: Record) -> bool:
        """In this round."""
        known = self.store.records.find(reading.digest)
        return known is not None and known.round == self.round and not known.is_replaced

    def _store_following(self, one: Input, reader: Filter, extract: Extract) -> None:
        key, record = reader.key(one.key), self.store.records.get(one.record_id)
        assert record and key and key.cascade and key.cascade.pages
        earlier = [other.result.get("value") for other in self.store.inputs.following_pages(record.id, key.id)]
        if not extract.result or extract.result["value"] in (record.found.get(key.id), *earlier):
            return  # past the last page, sites show nothing or a page again
        one.result = dict(extract.result)
        has_room = one.page_number < (key.cascade.pages.count or MAX_FOLLOWING_PAGES)
        goes_on = has_room and extract.referred.following != one.origin
        self._want_referred(one, extract.referred if goes_on else Referred(extract.referred.kinds))

    def _store(self, record: Record) -> Record | None:
        """Stores the record and starts its children. None if this round has read it before."""
        records = self.store.records
        known, latest = records.find(record.digest), records.latest(record.identity)
        yields = self._yields(record, latest)
        if known:
            if known.round == self.round and (yields or not known.is_replaced):
                return None
            read = {name: getattr(record, name) for name in ("url", "found", "position", "problem", "identity")}
            record = replace(known, **read, stage=FOUND)
            self.store.inputs.forget_following(record.id)
            if known.round == self.round:  # the site has gone back to these values since a run was stopped
                self.store.inputs.forget_children(record.id)
        record.slot, record.is_replaced = (latest or record).slot, int(yields)
        record.round, record.generation, record.seen_at = self.round, self.generation, self.store.db.now()
        records.save(record)
        if latest and not yields:
            records.replace_others(record)
        if record.parent_id and not self.task.identifying_keys:
            records.replace_earlier(self.task.id, record.slot)
        for child in self.task.children(record.filter):
            address = urldefrag(record.found.get(child.source_key) or "").url
            if not address:
                problem = record.problem or Reason("no_address", source=child.source)
                self.store.db.end_optimism()
                self._store_blank(child, record, record.url, problem)
            elif record.filter == KEPT or self._allows(address):
                self._want(Input(self.task.id, self.round, FILTER, child.id, address, record.id, record.root_id))
        return record

    def _yields(self, record: Record, latest: Record | None) -> bool:
        """Whether another reading goes on standing for the record: one that did not fail, or this run's first."""
        if latest and latest.digest == record.digest:
            return False
        parent = self.store.records.get(record.parent_id) if record.parent_id else None
        if parent and parent.is_replaced:
            return True
        if latest is None or latest.problem:
            return False
        return bool(record.problem) or (latest.seen_at >= self.begun_at and not self._is_orphaned(latest))

    def _is_orphaned(self, record: Record) -> bool:
        return any(one.is_replaced for one in self.store.records.lineage(record))

    def _store_blank(self, reader: Filter | None, parent: Record | None, url: str, problem: Reason) -> None:
        """Stands in for the record that could not be read, so that it is reported and can be filled in by hand."""
        if reader:
            blank = new_record(self.task, reader, parent, dict.fromkeys(key.id for key in reader.keys), url, url, 0)
            self._store(replace(blank, problem=problem))

    def _want_referred(self, referrer: Input, referred: Referred) -> None:
        for address, kind in referred.kinds.items():
            self._want(referrer.subtask(kind, address))
        if referred.following:
            self._want(referrer.next_page(referred.following))

    def _want(self, one: Input) -> None:
        if not one.is_start and self._denies(one.address):
            return
        inputs = self.store.inputs
        one.address, one.url = storable_url(one.address), storable_url(one.url)
        is_reusable = one.kind not in (FILTER, FOLLOWING)
        if known := inputs.same_as(one):
            if known.round == self.round or known.state == PENDING or (is_reusable and known.state == DONE):
                return
            one.id = known.id
        if is_reusable and (twin := inputs.done_this_round(one)):
            one.state, one.result = DONE, twin.result
        inputs.save(one)
        if one.state == PENDING and one.url == self._url:
            self.store.db.end_optimism()
            self._inputs_here.append(one)
        elif one.state == PENDING:
            self._queue(one)

    def _queue(self, one: Input) -> None:
        priority = _CASCADE_PRIORITY if one.key else _CHILD_PRIORITY if one.record_id else _PAGING_PRIORITY
        depth, parent_id = (self.page.depth + 1, self.page.id) if self.page else (0, None)
        self.frontier.queue_all([one.url], SEED_PRIORITY if one.is_start else priority, depth, parent_id, again=True)

    def _denies(self, address: str) -> bool:
        return matches(self.task.rules.deny, address, in_doubt=True)

    def _allows(self, address: str) -> bool:
        allow = self.task.rules.allow
        return not allow or matches(allow, address, in_doubt=False)


def _has_repeats(names: list[str]) -> bool:
    return len(set(names)) < len(names)
