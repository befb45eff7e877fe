"""HTTP outside a crawl: for single pages, search engines, scrapyd nodes and webhooks."""

import socket
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass

import urllib3
from ada_url import URL
from urllib3 import exceptions

from topicspider import __version__
from topicspider.analysis.urls import host_of, normalise
from topicspider.authorities import tls_context
from topicspider.errors import Refused
from topicspider.guard import Guard
from topicspider.net.deadline import Deadline
from topicspider.wording.messages import Message
from topicspider.wording.reasons import Reason, as_reason

# A crawl has these defaults too.
DOWNLOAD_DEFAULTS: dict[str, Any] = {
    "USER_AGENT": f"topicspider/{__version__} (a focused crawler that obeys robots.txt)",
    "DEFAULT_REQUEST_HEADERS": {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"},
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "DOWNLOAD_MAXSIZE": 10 * 2**20,
    "DOWNLOAD_TIMEOUT": 30,
    "TOPIC_ALLOW_NETWORKS": [],
}

_CONNECT_SECONDS = 30  # even where an answer may take longer

# The first that fits names the failure. A library's own words may quote a key or a password.
_FAILURES = (
    (socket.gaierror, "unknown_host"),
    (ConnectionRefusedError, "connection_refused"),
    (ssl.SSLCertVerificationError, "bad_certificate"),
    (TimeoutError, "timed_out"),
    (ssl.SSLError, "tls_failed"),
    ((exceptions.NewConnectionError, exceptions.ProxyError, exceptions.ProxySchemeUnknown), "cannot_connect"),
    ((exceptions.IncompleteRead, exceptions.InvalidChunkLength, exceptions.DecodeError), "reply_broke_off"),
)


class RequestFailed(Exception):
    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass(frozen=True)
class Reply:
    status: int
    headers: urllib3.HTTPHeaderDict
    body: bytes
    location: str | None  # where it redirects to


@dataclass(frozen=True)
class Client:
    """Connects only to an address that the guard has judged, and follows no redirect."""

    guard: Guard | None = None  # without one, the user is taken to have named the host
    timeout: float = DOWNLOAD_DEFAULTS["DOWNLOAD_TIMEOUT"]
    max_size: int = DOWNLOAD_DEFAULTS["DOWNLOAD_MAXSIZE"]  # after decompression; 0 is no limit
    verifies: bool = True

    def send(
        self, url: str, headers: Mapping[str, str] = {}, body: bytes | None = None, *, wants_body: bool = True
    ) -> Reply:
        """A GET, or with a `body` a POST. A login in `url` is sent as basic authentication. Raises RequestFailed."""
        deadline = Deadline(self.timeout)
        try:
            with self._open(URL(url), headers, body) as response:
                location = response.get_redirect_location() or None
                content = self._read(response, deadline) if wants_body and not location else b""
                return Reply(response.status, response.headers, content, location)
        except Refused as refusal:
            raise RequestFailed(as_reason(refusal)) from None
        except (exceptions.HTTPError, OSError, ValueError) as error:
            raise RequestFailed(_reason_for(error)) from None

    @contextmanager
    def _open(self, url: URL, given: Mapping[str, str], body: bytes | None) -> Iterator[urllib3.BaseHTTPResponse]:
        if url.protocol not in ("http:", "https:"):
            raise Refused(Reason("malformed_link"))
        headers = urllib3.HTTPHeaderDict({"Host": url.host, "User-Agent": f"topicspider/{__version__}"})
        headers.update({**given, **_login(url, "basic_auth")})
        routes = self._routes(url)
        for route in routes:
            manager, origin = route
            with manager:
                try:
                    response = manager.urlopen(
                        "GET" if body is None else "POST",
                        origin + url.pathname + url.search,
                        body=body,
                        headers=headers,
                        redirect=False,
                        retries=False,
                        timeout=urllib3.Timeout(connect=min(self.timeout, _CONNECT_SECONDS), read=self.timeout),
                        preload_content=False,
                    )
                except exceptions.NewConnectionError:
                    if route is routes[-1]:
                        raise
                    continue
                with response:
                    yield response
                return

    def _routes(self, url: URL) -> list[tuple[urllib3.PoolManager, str]]:
        """The ways to reach `url`, each with the origin to ask for."""
        named = normalise(url.href)
        host, proxy = host_of(named), None if proxy_bypass(url.host) else getproxies().get(url.protocol[:-1])
        guard, tls = self.guard or Guard([named]), self._tls() if url.protocol == "https:" else {}
        if proxy:
            guard.check_proxied(host)
            via = URL(proxy if "://" in proxy else f"http://{proxy}")
            login = _login(via, "proxy_basic_auth")
            return [(urllib3.ProxyManager(f"{via.protocol}//{via.host}", proxy_headers=login, **tls), url.origin)]
        port = f":{url.port}" if url.port else ""
        literals = [f"[{address}]" if ":" in address else address for address in guard.addresses(host)]
        return [(urllib3.PoolManager(server_hostname=host, **tls), f"{url.protocol}//{one}{port}") for one in literals]

    def _tls(self) -> dict[str, Any]:
        context = tls_context()
        if not self.verifies:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return {"ssl_context": context, "cert_reqs": context.verify_mode}

    def _read(self, response: urllib3.BaseHTTPResponse, deadline: Deadline) -> bytes:
        body = bytearray()
        while chunk := response.read1(2**16, decode_content=True):
            body += chunk
            if 0 < self.max_size < len(body):
                raise Refused(Reason("too_large", megabytes=self.max_size / 2**20))
            deadline.extend(len(chunk))
            if deadline.seconds_left < 0:
                raise TimeoutError
        return bytes(body)


def _login(url: URL, kind: str) -> dict[str, str]:
    login: dict[str, Any] = {kind: f"{unquote(url.username, 'latin-1')}:{unquote(url.password, 'latin-1')}"}
    return urllib3.make_headers(**login) if url.username or url.password else {}


def _reason_for(error: BaseException) -> Reason:
    causes = [error]
    while cause := causes[-1].__cause__ or causes[-1].__context__:
        causes.append(cause)
    fitting = (code for kind, code in _FAILURES if any(isinstance(cause, kind) for cause in causes))
    if code := next(fitting, None):
        return Reason(code)
    return (
        as_reason(Message("the address, a header or a limit is malformed"))
        if isinstance(error, ValueError)
        else Reason("connection_broke")
    )
