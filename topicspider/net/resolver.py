"""Looks names up through the guard, off the event loop, and remembers the answers for a while."""

import asyncio
import time

from scrapy.exceptions import CannotResolveHostError
from scrapy.utils.datatypes import LocalCache

from topicspider.analysis.urls import host_of
from topicspider.guard import Guard

_NAME_SECONDS = 300


class Resolver:
    def __init__(self, guard: Guard, timeout: float) -> None:
        self._guard, self._timeout = guard, timeout
        self._known: LocalCache[str, tuple[float, list[str]]] = LocalCache(10_000)
        self._proxied_until: LocalCache[str, float] = LocalCache(10_000)

    async def check(self, url: str, is_proxied: bool = False) -> None:
        """Raises Refused for a private address."""
        host = host_of(url)
        if not is_proxied:
            await self.addresses(host)
        elif time.monotonic() >= self._proxied_until.get(host, 0):
            try:
                await asyncio.wait_for(asyncio.to_thread(self._guard.check_proxied, host), self._timeout)
            except TimeoutError:
                self._guard.check_proxied_name(host)
            self._proxied_until[host] = time.monotonic() + _NAME_SECONDS

    async def addresses(self, host: str) -> list[str]:
        expires, addresses = self._known.get(host, (0.0, []))
        if time.monotonic() >= expires:
            try:
                addresses = await asyncio.wait_for(asyncio.to_thread(self._guard.addresses, host), self._timeout)
            except OSError as error:
                raise CannotResolveHostError(f"{host}: {error}") from None
            self._known[host] = (time.monotonic() + _NAME_SECONDS, addresses)
        return addresses
