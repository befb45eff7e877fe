"""Turns what the downloader returns, a response or an error, into a page item."""

from __future__ import annotations

import time
from email.utils import parsedate_to_datetime
from http.client import responses as status_names
from typing import Any

from scrapy import exceptions
from scrapy.http import HtmlResponse, Response
from scrapy.settings import BaseSettings
from twisted.internet.error import ConnectError, ConnectionLost

from topicspider.analysis.html.document import Unreadable
from topicspider.analysis.reading import Reading
from topicspider.analysis.urls import normalise, resolve
from topicspider.errors import LoginRequired, Refused
from topicspider.items import FAILED, REDIRECT, SKIPPED, PageItem, RetryableFailure

REDIRECT_CODES = (301, 302, 303, 307, 308)
_HOST_TROUBLE_CODES = (408, 429, 502, 503, 504, 520, 521, 522, 523, 524)
_LONGEST_RETRY_AFTER = 86400
_NETWORK_ERRORS: dict[type[BaseException], str] = {
    exceptions.CannotResolveHostError: "the host's name is unknown",
    exceptions.DownloadConnectionRefusedError: "connection refused",
    exceptions.DownloadTimeoutError: "timed out",
    exceptions.ResponseDataLossError: "the reply broke off",
    exceptions.DownloadFailedError: "the connection broke",
    ConnectionLost: "the connection broke",
    ConnectError: "cannot connect",
}


def read_response(response: Response, settings: BaseSettings) -> PageItem:
    """An item with the parsed page, or with a verdict if the response is not a page."""
    lease = response.meta.get("lease")
    item = PageItem(lease.url if lease else normalise(response.url), lease=lease)
    if not lease:
        item.parent, item.depth = response.meta.get("parent"), response.meta.get("depth", 0)
    visit = item.visit
    visit.status = response.status
    if response.status == 304 and lease and (lease.etag or lease.last_modified):
        visit.is_unchanged = True
        return item.decide(SKIPPED, "not changed")
    if response.status in REDIRECT_CODES and "Location" in response.headers:
        return _redirect(item, response)
    if not 200 <= response.status < 300:
        return _http_error(item, response, settings)
    visit.etag, visit.last_modified = header(response, "ETag"), header(response, "Last-Modified")
    visit.content, visit.content_type = response.body, header(response, "Content-Type") or ""
    if listing := response.meta.get("listing"):
        visit.is_sitemap, visit.links, visit.sitemaps = True, listing.pages, listing.sitemaps
        return item.decide(SKIPPED, f"a sitemap or feed that lists {len(listing.pages) + len(listing.sitemaps)} URLs")
    if "not_a_page" in response.meta or not isinstance(response, HtmlResponse):
        return item.decide(SKIPPED, response.meta.get("not_a_page", "not a page"))
    reading = response.meta.pop("reading", None)
    if not reading or reading.source is not response.body:
        reading = reading_of(response, item.url)
    try:
        item.image_count = reading.outline.image_count
        visit.reading, visit.encoding = reading, reading.encoding
    except Unreadable as error:
        item.decide(SKIPPED, str(error))
    return item


def reading_of(response: HtmlResponse, url: str) -> Reading:
    return Reading(response.body, response.encoding, url, header(response, "Refresh"))


def read_error(item: PageItem, error: BaseException, meta: dict[str, Any], settings: BaseSettings) -> PageItem:
    """Gives `item` the outcome of a download that raised `error`."""
    is_answered = "download_latency" in meta  # the headers had come
    if isinstance(error, Refused):
        item.visit.was_sent = False
        return item.decide(SKIPPED, str(error))
    if isinstance(error, LoginRequired):
        item.visit.setback = RetryableFailure(retries=0, blames_host=False)
        return item.decide(FAILED, "it asks for a login, even after signing in")
    if isinstance(error, exceptions.DownloadCancelledError) or "DOWNLOAD_MAXSIZE" in str(error):
        limit = meta.get("download_maxsize", settings.getint("DOWNLOAD_MAXSIZE"))
        return item.decide(SKIPPED, f"larger than the limit of {limit / 2**20:g} MB")
    if isinstance(error, exceptions.IgnoreRequest):
        return item.decide(SKIPPED, str(error) or "ignored by a middleware")
    reason = describe(error)
    if isinstance(error, exceptions.DownloadTimeoutError):  # each try costs the whole time limit
        retries = min(_retries(settings), int(not is_answered))
    else:
        retries = _retries(settings) if reason in _NETWORK_ERRORS.values() else 0
    item.visit.setback = RetryableFailure(retries, blames_host=not is_answered)
    return item.decide(FAILED, reason)


def describe(error: BaseException) -> str:
    details = f"{error} {error.__cause__!r} {getattr(error.__cause__, 'reasons', '')}"
    if "certificate" in details.lower() or "VerificationError" in details:
        return "its TLS certificate is not valid"
    if "SSL" in details:
        return "the TLS handshake failed"
    known = (words for kind, words in _NETWORK_ERRORS.items() if isinstance(error, kind))
    return next(known, f"{type(error).__name__}: {error}"[:300])


def header(response: Response, name: str) -> str | None:
    value = response.headers.get(name)
    return value.decode("latin-1") if value else None


def location(response: Response) -> str:
    """The Location header, with raw bytes in it escaped as they are: their encoding is the server's business."""
    raw = response.headers.get("Location") or b""
    return "".join(chr(byte) if byte < 128 else f"%{byte:02X}" for byte in raw)


def retry_after(response: Response) -> float:
    """The seconds that the host asks for, given as a number or as a date."""
    value = (header(response, "Retry-After") or "").strip()
    try:
        if value.replace(".", "", 1).isdecimal():
            seconds = float(value)
        else:
            sent = header(response, "Date")  # the host's clock may differ from ours
            now = parsedate_to_datetime(sent).timestamp() if sent else time.time()
            seconds = parsedate_to_datetime(value).timestamp() - now
    except (ValueError, OverflowError):
        return 0
    return min(max(seconds, 0), _LONGEST_RETRY_AFTER)


def _redirect(item: PageItem, response: Response) -> PageItem:
    try:
        item.same_as = resolve(location(response), response.url)
    except ValueError:
        return item.decide(FAILED, "redirects to a malformed address")
    if item.same_as is None:
        return item.decide(SKIPPED, "redirects to an address that is not on the web")
    item.visit.sets_cookie = "Set-Cookie" in response.headers
    item.visit.is_permanent = response.status in (301, 308)
    return item.decide(REDIRECT, f"HTTP {response.status}")


def _http_error(item: PageItem, response: Response, settings: BaseSettings) -> PageItem:
    status = response.status
    if status >= 500 or status in _HOST_TROUBLE_CODES or retry_after(response):
        item.visit.setback = RetryableFailure(_retries(settings), retry_after(response), status in _HOST_TROUBLE_CODES)
    return item.decide(FAILED, f"HTTP {status} {status_names.get(status, '')}".strip())


def _retries(settings: BaseSettings) -> int:
    return settings.getint("RETRY_TIMES") if settings.getbool("RETRY_ENABLED") else 0
