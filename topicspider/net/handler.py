"""Scrapy's HTTP handler, made to connect only to addresses that the guard has judged."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Hashable
from typing import Any

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError
from scrapy.http import Response
from scrapy.utils.datatypes import LocalCache
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from twisted.internet.defer import Deferred
from twisted.internet.endpoints import TCP4ClientEndpoint, TCP6ClientEndpoint, wrapClientTLS
from twisted.internet.error import ConnectError
from twisted.web._newclient import HTTPClientParser
from twisted.web.client import HTTPConnectionPool

from topicspider.analysis.urls import host_of
from topicspider.guard import Guard

_NAME_SECONDS = 300

_header_received = HTTPClientParser.headerReceived


def _skip_bad_header(parser: HTTPClientParser, name: bytes, value: bytes) -> None:
    with contextlib.suppress(ValueError):
        _header_received(parser, name.strip(), value)


# Browsers read very long header lines and pass over misspelt ones, so sites send both. Twisted has no setting for it.
HTTPClientParser.MAX_LENGTH = 256 * 1024
HTTPClientParser.headerReceived = _skip_bad_header  # type: ignore[assignment, method-assign]


class Resolver:
    """Looks names up through the guard, off the event loop, and remembers the answers for a while."""

    def __init__(self, guard: Guard, timeout: float) -> None:
        self._guard, self._timeout = guard, timeout
        self._known: LocalCache[str, tuple[float, list[str]]] = LocalCache(10_000)

    async def check(self, url: str, must_resolve: bool = False) -> None:
        """Raises Refused for a private address. An unknown name may still be known to a proxy."""
        try:
            await self.addresses(host_of(url))
        except CannotResolveHostError:
            if must_resolve:
                raise

    async def addresses(self, host: str) -> list[str]:
        expires, addresses = self._known.get(host, (0.0, []))
        if time.monotonic() >= expires:
            try:
                addresses = await asyncio.wait_for(asyncio.to_thread(self._guard.addresses, host), self._timeout)
            except OSError as error:
                raise CannotResolveHostError(f"{host}: {error}") from None
            self._known[host] = (time.monotonic() + _NAME_SECONDS, addresses)
        return addresses


class GuardedHandler(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._through_proxy = HTTP11DownloadHandler(crawler)
        self._resolver: Resolver = crawler.spider.resolver  # type: ignore[union-attr]
        self._timeout = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._pool = _PinningPool(self._pool, self)

    async def download_request(self, request: Request) -> Response:
        if request.meta.get("proxy"):
            return await self._through_proxy.download_request(request)
        return await super().download_request(request)

    async def close(self) -> None:
        await self._through_proxy.close()
        await super().close()

    async def connect(self, key: Any, factory: Any) -> Any:
        """Opens the connection that the pool knows as `key`. The name is not looked up a second time."""
        from twisted.internet import reactor

        scheme, host, port, bind_address = key
        *others, last = await self._resolver.addresses(host.decode().strip("[]"))
        for address in [*others, last]:
            kind = TCP6ClientEndpoint if ":" in address else TCP4ClientEndpoint
            endpoint: Any = kind(reactor, address, port, self._timeout / (len(others) + 1), bind_address)
            if scheme == b"https":
                endpoint = wrapClientTLS(self._contextFactory.creatorForNetloc(host, port), endpoint)  # type: ignore[call-arg, misc]
            try:
                return await maybe_deferred_to_future(endpoint.connect(factory))
            except ConnectError:
                if address == last:
                    raise
        return None


class _PinningPool(HTTPConnectionPool):
    def __init__(self, model: HTTPConnectionPool, handler: GuardedHandler) -> None:
        super().__init__(model._reactor, persistent=True)
        self.maxPersistentPerHost, self._factory = model.maxPersistentPerHost, model._factory
        self.cachedConnectionTimeout = 20  # a wide crawl would run out of file descriptors
        self._handler = handler

    def getConnection(self, key: Hashable, endpoint: Any) -> Deferred[Any]:
        return super().getConnection(key, _Endpoint(self._handler, key))  # type: ignore[arg-type]


class _Endpoint:
    def __init__(self, handler: GuardedHandler, key: Hashable) -> None:
        self._handler, self._key = handler, key

    def connect(self, factory: Any) -> Deferred[Any]:
        return deferred_from_coro(self._handler.connect(self._key, factory))
