"""Every use of a private name of Scrapy or Twisted. Nothing is patched, so other spiders in the process see none of it.

Scrapy's minor version is pinned for this module's sake, and its tests say what a new one must still do.
"""

from __future__ import annotations

import asyncio
import contextlib
import functools
from collections.abc import Awaitable, Callable, Hashable, Iterable
from contextvars import ContextVar
from http.cookiejar import Cookie
from types import ModuleType, SimpleNamespace
from typing import Any

from scrapy import Request
from scrapy.core.downloader.contextfactory import _ScrapyClientContextFactory
from scrapy.core.downloader.handlers import http11
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import Response, TextResponse
from scrapy.utils._compression import _DecompressionMaxSizeExceeded
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from tldextract import TLDExtract
from twisted.internet.defer import Deferred
from twisted.internet.endpoints import TCP4ClientEndpoint, TCP6ClientEndpoint, wrapClientTLS
from twisted.internet.error import ConnectError
from twisted.web.client import HTTPConnectionPool

from topicspider.analysis.urls import host_of
from topicspider.net.sockets import most_connections
from topicspider.net.tls import VerifyingPolicy

split_domain = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)

# The signal that a `request` has been written to its connection. On a busy machine that is well after it was let go.
request_written = object()
_on_connected: ContextVar[Callable[[], object]] = ContextVar("on_connected")


def wake_engine(crawler: Crawler) -> None:
    """Has the engine ask the scheduler for requests. Left idle, it would ask only every 5 s."""
    if slot := crawler.engine._slot:
        slot.nextcall.schedule()


def is_stopping(crawler: Crawler) -> bool:
    engine = crawler.engine
    return not engine.running or bool(engine._slot and engine._slot.closing)


def is_trial(crawler: Crawler) -> bool:
    """Whether `shell`, `fetch`, `parse` or `check` runs the spider. The first has no crawl; the rest swap `start`."""
    return not crawler.crawling or crawler.spidercls.start.__module__.startswith("scrapy.commands.")


def declares_encoding(response: TextResponse) -> bool:
    return bool(response._declared_encoding())


def is_compression_bomb(error: BaseException) -> bool:
    return isinstance(error.__cause__, _DecompressionMaxSizeExceeded)


def import_spider_file(path: str) -> ModuleType:
    from scrapy.commands.runspider import _import_file

    return _import_file(path)


class OfflineCookies(CookiesMiddleware):
    """Judges a cookie's domain by the suffix list that comes with tldextract. Scrapy's own would download one."""

    def _process_cookies(self, cookies: Iterable[Cookie], *, jar: Any, request: Request) -> None:
        for cookie in cookies:
            domain = cookie.domain.removeprefix(".")
            if domain and not split_domain(domain).domain:  # a public suffix can set cookies for itself alone
                if domain != host_of(request.url):
                    continue
                cookie.domain = domain
            jar.set_cookie_if_ok(cookie, request)


class PinnedHandler(http11.HTTP11DownloadHandler):
    """Scrapy's HTTP handler, made to connect only to the addresses that `addresses_of` gives for a host."""

    def __init__(self, crawler: Crawler, addresses_of: Callable[[str], Awaitable[list[str]]]) -> None:
        super().__init__(crawler)
        self._addresses_of, self._timeout = addresses_of, crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._through_proxy = http11.HTTP11DownloadHandler(crawler)
        self._through_proxy._pool = _Pool(self._through_proxy._pool)
        self._pool = _PinningPool(self._pool, self._connect)
        usual: Any = self._contextFactory
        if type(usual) is _ScrapyClientContextFactory and usual._verify_certificates:
            policy: Any = VerifyingPolicy(usual._get_context)
            self._contextFactory = self._through_proxy._contextFactory = policy

    async def download_request(self, request: Request) -> Response:
        send = functools.partial(self._crawler.signals.send_catch_log, request_written, request=request)
        _on_connected.set(lambda: asyncio.get_running_loop().call_later(0, send))  # timers run after writing
        if request.meta.get("proxy"):
            policy: Any = self._contextFactory
            if request.url.startswith("https:") and isinstance(policy, VerifyingPolicy):
                policy.context()  # inside a tunnel, its error would be lost
            return await self._through_proxy.download_request(request)
        return await super().download_request(request)

    async def close(self) -> None:
        await self._through_proxy.close()
        await super().close()

    async def _connect(self, key: Any, factory: Any) -> Any:
        """Opens the connection that the pool knows as `key`. The name is not looked up a second time."""
        from twisted.internet import reactor

        scheme, host, port, bind_address = key
        *others, last = await self._addresses_of(host.decode().strip("[]"))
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


class _Pool(HTTPConnectionPool):
    """Keeps few idle connections, and not for long: a wide crawl would run out of file descriptors."""

    def __init__(self, model: HTTPConnectionPool) -> None:
        super().__init__(model._reactor, persistent=True)
        self.maxPersistentPerHost, self._factory = model.maxPersistentPerHost, _Factory
        self.cachedConnectionTimeout = 20

    def getConnection(self, key: Hashable, endpoint: Any) -> Deferred[Any]:
        on_connected = _on_connected.get()

        def tell(connection: Any) -> Any:
            on_connected()
            return connection

        return super().getConnection(key, endpoint).addCallback(tell)

    def _putConnection(self, key: Hashable, connection: Any) -> None:
        if len(self._timeouts) >= most_connections():
            oldest = next(iter(self._timeouts.values()))
            arguments = oldest.args
            oldest.cancel()
            self._removeConnection(*arguments)
        super()._putConnection(key, connection)

    def _removeConnection(self, key: Hashable, connection: Any) -> None:
        super()._removeConnection(key, connection)
        if not self._connections[key]:
            del self._connections[key]


class _PinningPool(_Pool):
    def __init__(self, model: HTTPConnectionPool, connect: Callable[[Any, Any], Any]) -> None:
        super().__init__(model)
        self._connect = connect

    def getConnection(self, key: Hashable, endpoint: Any) -> Deferred[Any]:
        pinned: Any = SimpleNamespace(connect=lambda factory: deferred_from_coro(self._connect(key, factory)))
        return super().getConnection(key, pinned)


class _Parser(http11._LenientHTTPClientParser):
    """Browsers read very long header lines and pass over misspelt ones, so sites send both."""

    MAX_LENGTH = 256 * 1024

    def headerReceived(self, name: bytes, value: bytes) -> None:
        with contextlib.suppress(ValueError):
            super().headerReceived(name.strip(), value)


class _Protocol(http11._LenientHTTP11ClientProtocol):
    def request(self, request: Any) -> Deferred[Any]:
        answer = super().request(request)
        self._parser.__class__ = _Parser  # Twisted offers no other way to choose it
        return answer


class _Factory(http11._LenientHTTP11ClientFactory):
    def buildProtocol(self, addr: Any) -> _Protocol:
        return _Protocol(self._quiescentCallback)
