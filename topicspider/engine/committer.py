"""Turns pages into outcomes and has them written: to a server from a thread of its own, which may wait for it."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, TypeVar

from topicspider.engine.batches import Batches, Errors
from topicspider.errors import ConnectionLost, StoreError
from topicspider.items import REDIRECT, PageItem, Receipt
from topicspider.store import Store
from topicspider.store.commit.outcome import Outcome
from topicspider.store.commit.recorder import Recorder
from topicspider.store.commit.waves import waves

if TYPE_CHECKING:
    from topicspider.engine.run import Run

T = TypeVar("T")

# The signal that follows each page's commit. Its argument `item` has a receipt, unless its lease had lapsed.
page_done = object()
# The signal that follows those of a batch's pages.
batch_done = object()

_WORTH_A_BATCH = 8  # pages


class Committer:
    def __init__(self, run: Run, writer: Store | None) -> None:
        """`writer` is a second connection to the run's store, for the thread."""
        self._run, self.store = run, writer or run.store
        max_redirects = run.crawler.settings.getint("REDIRECT_MAX_TIMES")
        self._recorder = Recorder(run.store, run.scope, max_redirects)
        self._thread_recorder = Recorder(writer, run.scope, max_redirects) if writer else None
        self._thread = ThreadPoolExecutor(1, "commit")
        self.batches = Batches(self._commit_batch, self._batch_size)

    def close(self) -> None:
        self._thread.shutdown()

    def commit(self, item: PageItem) -> None:
        results = self._decide([item])
        [error] = self._settle([item], _record(self._recorder, results))
        if error:
            raise error

    async def _commit_batch(self, items: list[PageItem]) -> Errors:
        decided = self._decide(items)
        if self._thread_recorder:
            loop = asyncio.get_running_loop()
            return self._settle(
                items, await loop.run_in_executor(self._thread, _record_in_waves, self._thread_recorder, decided)
            )
        return self._settle(items, _record(self._recorder, decided))

    def _batch_size(self) -> int:
        """Only replies that have come are waited for. A single host's pages are not: each may lead to the next."""
        budget = self._run.budget
        return 1 if len(budget.held) <= budget.places_per_host else min(_WORTH_A_BATCH, self._run.places.unstored())

    def _decide(self, items: list[PageItem]) -> list[Outcome | Exception | None]:
        run = self._run
        if run.is_store_broken:
            return [None] * len(items)

        def preview() -> None:
            run.store.db.prefer_indexes()
            run.add_sites()
            for item in items:
                for look_up in run.previews:
                    look_up(item)

        with ExitStack() as stack:
            try:
                _until_done(lambda: stack.enter_context(run.store.db.read_ahead(preview)))
            except StoreError as error:
                return [error] * len(items)
            return [_attempt(self._decide_one, item) for item in items]

    def _decide_one(self, item: PageItem) -> Outcome:
        outcome = Outcome.of(item)
        if sites := self._new_sites(outcome):
            self._run.store.db.forget_read_ahead()
        _until_done(lambda: self._run.add_sites(sites))
        for decide in self._run.deciders:
            outcome = decide(item, outcome)
        return outcome

    def _new_sites(self, outcome: Outcome) -> list[str]:
        """A seed may redirect to another site, or be a feed whose entries are all on other hosts."""
        if outcome.verdict == REDIRECT and outcome.same_as and outcome.lease and outcome.lease.is_seed:
            return [outcome.same_as]
        if outcome.is_sitemap and outcome.depth == 0:
            listed = [*outcome.sitemaps, *(link.url for link in outcome.links)]
            if not any(map(self._run.scope.covers, listed)):
                return [url for url in listed if url.startswith("http")]
        return []

    def _settle(self, items: list[PageItem], results: list[Receipt | Exception | None]) -> Errors:
        """Returns the errors that are a page's own. Those of the store are the run's."""
        errors: Errors = []
        for item, result in zip(items, results, strict=True):
            if isinstance(result, StoreError):
                with self._run.handle_store_errors():
                    raise result
            elif isinstance(result, Exception):
                errors.append(result)
                continue
            elif result:
                item.visit.receipt = result
                item.decide(result.verdict, result.reason).same_as = result.same_as
            errors.append(None)
            self._run.budget.settle(item)
            self._run.crawler.signals.send_catch_log(page_done, item=item)
        self._run.crawler.signals.send_catch_log(batch_done)
        return errors


def _record_in_waves(recorder: Recorder, decided: list[Outcome | Exception | None]) -> list[Receipt | Exception | None]:
    """Each has a transaction of its own, since one that reads what it has written keeps other workers waiting."""
    results: list[Receipt | Exception | None] = []
    for wave in waves([one for one in decided if isinstance(one, Outcome)]):
        is_broken = results and isinstance(results[-1], StoreError)
        results += [results[-1]] * len(wave) if is_broken else _record(recorder, list(wave))
    remaining = iter(results)
    return [next(remaining) if isinstance(one, Outcome) else one for one in decided]


def _record(recorder: Recorder, decided: list[Outcome | Exception | None]) -> list[Receipt | Exception | None]:
    """A receipt for each outcome. One that cannot be written costs no other its place in the store."""
    outcomes = [one for one in decided if isinstance(one, Outcome)]
    receipts = _attempt(_until_done, lambda: recorder.record(outcomes)) if outcomes else []
    if not isinstance(receipts, Exception):
        remaining = iter(receipts)
        return [next(remaining) if isinstance(one, Outcome) else one for one in decided]
    if isinstance(receipts, StoreError) or len(outcomes) == 1:
        return [receipts if isinstance(one, Outcome) else one for one in decided]
    return [_record(recorder, [one])[0] for one in decided]


def _attempt(function: Callable[..., T], *arguments: object) -> T | Exception:
    try:
        return function(*arguments)
    except Exception as error:
        return error


def _until_done(transaction: Callable[[], T]) -> T:
    """Repeats what a lost connection has undone. The store gives up, with another error, when its patience ends."""
    while True:
        with suppress(ConnectionLost):
            return transaction()
