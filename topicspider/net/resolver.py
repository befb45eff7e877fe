"""Looks names up through the guard, off the event loop, and remembers the answers for a while."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from scrapy.exceptions import CannotResolveHostError
from scrapy.utils.datatypes import LocalCache

from topicspider.analysis.urls import host_of
from topicspider.guard import Guard

_NAME_SECONDS = 300.0
T = TypeVar("T")


class Resolver:
    def __init__(self, guard: Guard, timeout: float) -> None:
        self._guard, self._timeout = guard, timeout
        self._known: LocalCache[str, tuple[float, list[str] | str]] = LocalCache(10_000)  # addresses, or why not
        self._pending: dict[str, asyncio.Task[list[str] | str]] = {}
        self._proxied_until: LocalCache[str, float] = LocalCache(10_000)

    async def check(self, url: str, is_proxied: bool = False) -> None:
        """Raises Refused for a private address."""
        host = host_of(url)
        if not is_proxied:
            await self.addresses(host)
        elif time.monotonic() >= self._proxied_until.get(host, 0):
            try:
                await asyncio.wait_for(_in_own_thread(self._guard.check_proxied, host), self._timeout)
            except TimeoutError:
                self._guard.check_proxied_name(host)
            self._proxied_until[host] = time.monotonic() + _NAME_SECONDS

    async def addresses(self, host: str) -> list[str]:
        expires, answer = self._known.get(host, (0.0, ""))
        if time.monotonic() >= expires:
            if host not in self._pending:
                self._pending[host] = asyncio.ensure_future(self._look_up(host))
            answer = await asyncio.shield(self._pending[host])
        if isinstance(answer, str):
            raise CannotResolveHostError(f"{host}: {answer}")
        return answer

    async def _look_up(self, host: str) -> list[str] | str:
        began = time.monotonic()
        answer: list[str] | str
        try:
            answer = await asyncio.wait_for(_in_own_thread(self._guard.addresses, host), self._timeout)
            seconds = _NAME_SECONDS
        except OSError as error:  # a failure may pass, so it is remembered only for as long as it took
            answer, seconds = str(error), time.monotonic() - began
        finally:
            del self._pending[host]
        self._known[host] = (time.monotonic() + seconds, answer)
        return answer


def _in_own_thread(look_up: Callable[[str], T], host: str) -> asyncio.Future[T]:
    """A look-up cannot be cancelled, so in a pool of threads the dead names would hold up the rest."""
    result: Future[T] = Future()
    result.set_running_or_notify_cancel()

    def work() -> None:
        try:
            result.set_result(look_up(host))
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return asyncio.wrap_future(result)
