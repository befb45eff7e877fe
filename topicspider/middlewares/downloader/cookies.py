"""Scrapy's cookies, for a bounded number of hosts."""

import contextlib
from collections import OrderedDict

from scrapy import Request
from scrapy.http import Response

from topicspider.analysis.urls import host_of
from topicspider.analysis.urls.scope import site_of
from topicspider.net.fetch_state import Sender, state_of
from topicspider.net.internals import OfflineCookies
from topicspider.net.login.session_ids import visitor_ids

MAX_HOSTS = 10_000


class Cookies(OfflineCookies):
    def __init__(self, debug: bool = False) -> None:
        super().__init__(debug)
        self._recent: OrderedDict[str, str] = OrderedDict()  # each host's site

    def process_request(self, request: Request) -> None:  # type: ignore[override]
        state = state_of(request)
        if not state.is_signed_in and state.sender != Sender.PLUMBING:  # a login is never forgotten
            self._note(request.url)
        super().process_request(request)

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        # A spider or a header may have signed in without our knowing, so any session id may be a credential.
        state_of(request).session_ids |= visitor_ids(request, response)
        return super().process_response(request, response)

    def _note(self, url: str) -> None:
        self._recent[host := host_of(url)] = site_of(url)
        self._recent.move_to_end(host)
        if len(self._recent) > MAX_HOSTS:
            host, site = self._recent.popitem(last=False)
            for domain in (host, f".{host}", f".{site}"):
                with contextlib.suppress(KeyError):
                    self.jars[None].clear(domain)
