"""Redirects. That of a leased URL becomes a record, and its target passes every rule as any other URL does."""

from __future__ import annotations

from typing import Any

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from topicspider.analysis.urls import join, origin_of, resolve
from topicspider.engine.component import Component
from topicspider.engine.replies import REDIRECT_CODES, location
from topicspider.items import FAILED, REDIRECT, PageItem, RetryableFailure

_MAX_SELF_REDIRECTS = 2
_HARMLESS_HEADERS = (b"Accept", b"Accept-Encoding", b"Accept-Language", b"User-Agent")


class HttpRedirects(Component):
    def process_response(self, request: Request, response: Response) -> Request | Response:
        if (
            response.status not in REDIRECT_CODES
            or "Location" not in response.headers
            or request.meta.get("dont_redirect")
        ):
            return response
        try:
            target = resolve(location(response), request.url)
        except ValueError:
            return response
        if target is None or target.startswith("file:"):
            return response
        response.headers.pop("Content-Encoding", None)  # nobody reads a redirect's body, which often belies it
        hops = request.meta.get("redirect_times", 0)
        if lease := request.meta.get("lease"):
            # A page may redirect to itself to set a cookie, or to add a session id to its address.
            is_followed = target == lease.url and hops < _MAX_SELF_REDIRECTS
            return _next_request(request, response) if is_followed else response
        if hops >= self.settings.getint("REDIRECT_MAX_TIMES"):
            raise IgnoreRequest("too many redirects")
        return _next_request(request, response)


class SoftRedirects(BaseSpiderMiddleware):
    """Meta refresh, the Refresh header, and stubs that only run a script."""

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        if not isinstance(item, PageItem) or not item.visit.reading or item.verdict or not response:
            return item
        outline, lease = item.visit.reading.outline, item.visit.lease
        if outline.redirect and outline.redirect != item.url:
            item.decide(REDIRECT, "a stub page that sends its readers on").same_as = outline.redirect
        elif outline.reloads and "Set-Cookie" in response.headers and lease and not lease.attempts:
            item.decide(FAILED, "a gate that sets a cookie and reloads").visit.setback = RetryableFailure(
                1, blames_host=False
            )
        return item


def _next_request(request: Request, response: Response) -> Request:
    """Another site gets neither the body nor the headers that were meant for this one."""
    url = join(location(response), request.url)
    meta = {name: value for name, value in request.meta.items() if name not in ("download_slot", "crawl_delay")}
    meta["redirect_times"] = meta.get("redirect_times", 0) + 1
    meta["redirect_urls"] = [*meta.get("redirect_urls", []), request.url]
    following = request.replace(url=url, meta=meta, cookies={}, cls=Request)
    following.headers.pop("Cookie", None)
    is_same_site = origin_of(url) in (origin_of(request.url), origin_of(request.url).replace("http:", "https:", 1))
    if not is_same_site:
        following = following.replace(
            headers={name: request.headers[name] for name in _HARMLESS_HEADERS if name in request.headers}
        )
    keeps_body = is_same_site and response.status in (307, 308) and meta["redirect_times"] == 1  # no loop of logins
    if request.method != "HEAD" and not keeps_body:
        following = following.replace(method="GET", body=b"")
        following.headers.pop("Content-Type", None)
    return following
