"""Gathers pages that are ready, so that several share one transaction and its round trips."""

import asyncio
from collections.abc import Awaitable, Callable

from topicspider.items import PageItem

_LONGEST_WAIT = 0.15  # seconds

Errors = list[Exception | None]  # for each page of a batch


class Batches:
    def __init__(self, commit: Callable[[list[PageItem]], Awaitable[Errors]], wanted: Callable[[], int]) -> None:
        """`wanted` says how many pages are worth waiting for. Those that come during a commit form the next batch."""
        self._commit, self._wanted = commit, wanted
        self._waiting: list[tuple[PageItem, asyncio.Future[None]]] = []
        self._is_full: asyncio.Future[None] | None = None
        self._working: asyncio.Task[None] | None = None

    async def add(self, item: PageItem) -> None:
        """Returns when the page's batch has been committed. Pages are committed in the order in which they came."""
        self._waiting.append((item, done := asyncio.get_running_loop().create_future()))
        if self._working is None or self._working.done():
            self._working = asyncio.ensure_future(self._work())
        elif self._is_full and not self._is_full.done() and self._is_due():
            self._is_full.set_result(None)
        await asyncio.shield(done)

    def _is_due(self) -> bool:
        has_failure = any(item.visit.failure for item, _ in self._waiting)  # its host must get its rest
        return has_failure or len(self._waiting) >= self._wanted()

    async def _work(self) -> None:
        while self._waiting:
            if not self._is_due():
                self._is_full = asyncio.get_running_loop().create_future()
                await asyncio.wait([self._is_full], timeout=_LONGEST_WAIT)
            batch, self._waiting = self._waiting, []
            try:
                errors = await self._commit([item for item, _ in batch])
            except Exception as error:
                errors = [error] * len(batch)
            for (_, done), failure in zip(batch, errors, strict=True):
                done.set_exception(failure) if failure else done.set_result(None)
