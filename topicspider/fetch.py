"""Fetches single pages outside a crawl, within the same limits and behind the same address guard."""

from __future__ import annotations

import http.client
import socket
import time
import urllib.error
import urllib.request
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from scrapy.http import HtmlResponse
from scrapy.utils.gz import gunzip

from topicspider.analysis.urls import host_of, normalise
from topicspider.engine.defaults import DEFAULTS
from topicspider.errors import Refused, UserError
from topicspider.guard import Guard


@dataclass(frozen=True)
class Fetched:
    url: str  # after redirects
    body: bytes
    content_type: str
    text: str
    encoding: str


def fetch(url: str, guard: Guard | None = None) -> Fetched:
    """GETs `url`, or raises UserError with the cause. Without a `guard`, the user is taken to have named its host."""
    opener = urllib.request.OpenerDirector()  # built by hand, so that it knows no file: or ftp:
    for handler in (
        urllib.request.ProxyHandler(),
        urllib.request.HTTPCookieProcessor(),
        GuardedOpener(guard or Guard([url])),
        urllib.request.HTTPRedirectHandler(),
        urllib.request.HTTPDefaultErrorHandler(),
        urllib.request.HTTPErrorProcessor(),
        urllib.request.UnknownHandler(),
    ):
        opener.add_handler(handler)
    opener.addheaders = [("User-Agent", DEFAULTS["USER_AGENT"])]
    try:
        with opener.open(url, timeout=DEFAULTS["DOWNLOAD_TIMEOUT"]) as reply:
            content_type = reply.headers.get("Content-Type", "")
            page = HtmlResponse(normalise(reply.url), body=_read(reply), headers={"Content-Type": content_type})
    except urllib.error.HTTPError as error:
        raise UserError(f"cannot fetch {url}: HTTP {error.code}") from None
    except (Refused, OSError, ValueError, http.client.HTTPException) as error:
        raise UserError(f"cannot fetch {url}: {getattr(error, 'reason', error)}") from None
    return Fetched(page.url, page.body, content_type, page.text, page.encoding)


def _read(reply: http.client.HTTPResponse) -> bytes:
    body, deadline = bytearray(), time.monotonic() + DEFAULTS["DOWNLOAD_TIMEOUT"]
    while chunk := reply.read1(2**16):
        body += chunk
        if len(body) > DEFAULTS["DOWNLOAD_MAXSIZE"]:
            raise Refused(f"larger than {DEFAULTS['DOWNLOAD_MAXSIZE'] // 2**20} MB")
        if time.monotonic() > deadline:
            raise Refused(f"took longer than {DEFAULTS['DOWNLOAD_TIMEOUT']} s")
    if reply.headers.get("Content-Encoding", "").lower() == "gzip":  # some servers compress without being asked
        return gunzip(bytes(body), max_size=DEFAULTS["DOWNLOAD_MAXSIZE"])
    return bytes(body)


class GuardedOpener(urllib.request.AbstractHTTPHandler):
    http_request = https_request = urllib.request.AbstractHTTPHandler.do_request_

    def __init__(self, guard: Guard) -> None:
        super().__init__()
        self._guard = guard

    def http_open(self, request: urllib.request.Request) -> http.client.HTTPResponse:
        return self._open(http.client.HTTPConnection, request)

    def https_open(self, request: urllib.request.Request) -> http.client.HTTPResponse:
        return self._open(http.client.HTTPSConnection, request)

    def _open(
        self, kind: type[http.client.HTTPConnection], request: urllib.request.Request
    ) -> http.client.HTTPResponse:
        is_proxied = request.host != urlsplit(request.full_url).netloc
        try:
            addresses = self._guard.addresses(host_of(normalise(request.full_url)))
        except OSError:
            if not is_proxied:  # a proxy may know names that this machine does not
                raise

        def connect(target: tuple[str, int], *options: Any) -> socket.socket:
            return socket.create_connection((addresses[0], target[1]), *options)

        def connection(host: str, **options: Any) -> http.client.HTTPConnection:
            made = kind(host, **options)
            if not is_proxied:
                made._create_connection = connect  # type: ignore[attr-defined]
            return made

        return self.do_open(connection, request)
