"""Redirects. That of a leased URL becomes a record, and its target passes every rule as any other URL does."""

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from topicspider.analysis.urls import join, origin_of, resolve, try_resolve
from topicspider.analysis.urls.sessions import adds_session, starred
from topicspider.engine.component import Component
from topicspider.net.fetch_state import Sender, state_of
from topicspider.net.responses import REDIRECT_CODES, location
from topicspider.wording.reasons import Reason

_MAX_SELF_REDIRECTS = 2
_HARMLESS_HEADERS = (b"Accept", b"Accept-Encoding", b"Accept-Language", b"User-Agent", b"Proxy-Authorization")


class HttpRedirects(Component):
    def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status not in REDIRECT_CODES or "Location" not in response.headers or self._is_unwanted(request):
            return response
        try:
            target = resolve(location(response), request.url)
        except ValueError:
            return response
        if target is None or target.startswith("file:"):
            return response
        response.headers.pop("Content-Encoding", None)  # nobody reads a redirect's body, which often belies it
        hops = request.meta.get("redirect_times", 0)
        state = state_of(request)
        if lease := state.lease:
            # The target becomes a record, which must not hold the id of a login's session.
            hidden = starred(location(response).encode(), state.session_ids if state.is_signed_in else ()).decode()
            target = try_resolve(hidden, request.url) or target
            # A page may redirect to itself to set a cookie, or to add a session id to its address.
            is_followed = (target == lease.url or adds_session(lease.url, target)) and hops < _MAX_SELF_REDIRECTS
            if is_followed:
                return _next_request(request, response)
            if hidden != location(response):
                response.headers["Location"] = hidden
            return response
        if hops >= self.settings.getint("REDIRECT_MAX_TIMES"):
            raise IgnoreRequest(Reason("too_many_redirects"))
        return _next_request(request, response)

    def _is_unwanted(self, request: Request) -> bool:
        state = state_of(request)
        takes_all = state.sender == Sender.SPIDER and request.meta.get("handle_httpstatus_all")  # as --no-redirect does
        is_off = state.sender != Sender.PLUMBING and not self.settings.getbool("REDIRECT_ENABLED")
        return bool(takes_all or is_off or request.meta.get("dont_redirect"))


def _next_request(request: Request, response: Response) -> Request:
    """Another site gets neither the body nor the headers that were meant for this one."""
    url = join(location(response), request.url)
    meta = {name: value for name, value in request.meta.items() if name != "download_slot"}
    state_of(request).crawl_delay = 0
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
