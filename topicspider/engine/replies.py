"""Turns what the downloader returns, a response or an error, into a page item."""

from http.client import responses as status_names

from scrapy import Request, exceptions
from scrapy.http import HtmlResponse, Response
from scrapy.settings import BaseSettings

from topicspider.analysis.html.document import Unreadable
from topicspider.analysis.reading import Reading
from topicspider.analysis.urls import normalise, resolve
from topicspider.errors import LoginRequired, Refused
from topicspider.items import FAILED, REDIRECT, SKIPPED, LeaseKind, PageItem, Reply, RetryableFailure
from topicspider.net.fetch_state import state_of
from topicspider.net.internals import is_compression_bomb
from topicspider.net.responses import NETWORK_ERRORS, REDIRECT_CODES, describe, header, location, reply_of, retry_after
from topicspider.wording.reasons import Reason, as_reason

_HOST_TROUBLE_CODES = (408, 429, 502, 503, 504, 520, 521, 522, 523, 524)


def read_response(response: Response, settings: BaseSettings) -> PageItem:
    """An item with the parsed page, or with a verdict if the response is not a page."""
    state = state_of(response)
    lease = state.lease
    item = PageItem(lease.url if lease else normalise(response.url), lease=lease)
    if not lease:
        item.parent, item.depth = state.parent, response.meta.get("depth", 0)
    visit = item.visit
    visit.status = response.status
    if response.status == 304 and lease and (lease.etag or lease.last_modified):
        visit.is_unchanged = True
        return item.decide(SKIPPED, Reason("unchanged"))
    if not lease or lease.kind != LeaseKind.FILE:  # a task stores its downloads itself
        visit.reply, visit.secrets = state.reply or reply_of(response), state.session_ids
    if response.status in REDIRECT_CODES and "Location" in response.headers:
        _redirect(item, response, settings)
        if visit.reply and visit.reply.status in REDIRECT_CODES:
            visit.reply = _leading_to(item.same_as, visit.reply)
        return item
    if not 200 <= response.status < 300:
        return _http_error(item, response, settings)
    visit.etag, visit.last_modified = header(response, "ETag"), header(response, "Last-Modified")
    visit.content, visit.content_type = response.body, header(response, "Content-Type") or ""
    if sitemap := state.sitemap:
        visit.is_sitemap, visit.links, visit.sitemaps = True, sitemap.pages, sitemap.sitemaps
        return item.decide(SKIPPED, Reason("sitemap", count=len(sitemap.pages) + len(sitemap.sitemaps)))
    if state.unreadable or not isinstance(response, HtmlResponse):
        return item.decide(SKIPPED, state.unreadable or Reason("not_a_page"))
    reading, state.reading = state.reading, None
    if not reading or reading.source is not response.body:
        reading = reading_of(response, item.url)
    try:
        item.image_count = reading.outline.image_count
        visit.reading, visit.encoding = reading, reading.encoding
    except Unreadable as error:
        item.decide(SKIPPED, as_reason(error))
    return item


def reading_of(response: HtmlResponse, url: str) -> Reading:
    return Reading(response.body, response.encoding, url, header(response, "Refresh"))


def read_error(item: PageItem, error: BaseException, request: Request, settings: BaseSettings) -> PageItem:
    """Gives `item` the outcome of a download that raised `error`."""
    is_answered = "download_latency" in request.meta  # the headers had come
    if isinstance(error, LoginRequired):
        item.visit.failure = RetryableFailure(retries=0, blames_host=False)
        return item.decide(FAILED, Reason("login_required"))
    if isinstance(error, exceptions.DownloadCancelledError) or is_compression_bomb(error):
        limit = request.meta.get("download_maxsize", settings.getint("DOWNLOAD_MAXSIZE"))
        return item.decide(SKIPPED, Reason("too_large", megabytes=limit / 2**20))
    if isinstance(error, Refused | exceptions.IgnoreRequest):
        item.visit.was_sent = is_answered and not isinstance(error, Refused)
        return item.decide(SKIPPED, as_reason(error) or Reason("ignored"))
    reason = describe(error)
    if reason.code == "timed_out":  # each try costs the whole time limit
        retries = min(_retries(settings), int(not is_answered))
    else:
        retries = _retries(settings) if reason.code in NETWORK_ERRORS.values() else 0
    item.visit.failure = RetryableFailure(retries, blames_host=not is_answered)
    return item.decide(FAILED, reason)


def _redirect(item: PageItem, response: Response, settings: BaseSettings) -> PageItem:
    if not settings.getbool("REDIRECT_ENABLED"):
        return item.decide(SKIPPED, Reason("redirects_off"))
    try:
        item.same_as = resolve(location(response), response.url)
    except ValueError:
        return item.decide(FAILED, Reason("redirect_malformed"))
    if item.same_as is None:
        return item.decide(SKIPPED, Reason("redirect_off_web"))
    item.visit.sets_cookie = "Set-Cookie" in response.headers
    item.visit.is_permanent = response.status in (301, 308)
    return item.decide(REDIRECT, Reason("http_redirect", status=response.status))


def _leading_to(target: str | None, reply: Reply) -> Reply:
    """A redirect's Location may hold a password or a session id, which its body repeats and `target` has lost."""
    headers = [(name, value) for name, value in reply.headers if name != "Location"]
    return Reply(reply.status, [*headers, ("Location", target)] if target else headers, None)


def _http_error(item: PageItem, response: Response, settings: BaseSettings) -> PageItem:
    status, wait = response.status, retry_after(response)
    is_retried = status in map(int, settings.getlist("RETRY_HTTP_CODES"))
    if is_retried or wait or status >= 500 or status in _HOST_TROUBLE_CODES:  # then at least the next run tries again
        retries = _retries(settings) if is_retried or wait else 0
        item.visit.failure = RetryableFailure(retries, wait, status in _HOST_TROUBLE_CODES)
    return item.decide(FAILED, Reason("http_error", status=status, phrase=status_names.get(status, "")))


def _retries(settings: BaseSettings) -> int:
    return settings.getint("RETRY_TIMES") if settings.getbool("RETRY_ENABLED") else 0
