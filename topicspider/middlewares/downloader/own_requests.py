"""Holds a subclass's own requests to the crawl's rules, and gives its callbacks only what they can read."""

from __future__ import annotations

import logging
from collections import Counter
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response

from topicspider.analysis.urls.scope import Scope
from topicspider.analysis.urls.signs import signs_out
from topicspider.engine.component import Component
from topicspider.errors import LoginRequired, Postponed, Refused, UserError
from topicspider.items import REDIRECT, Lease, PageItem
from topicspider.middlewares.downloader.login import Login
from topicspider.store.frontier.callbacks import Callbacks

logger = logging.getLogger("topicspider")

_BUILT_IN = ("topicspider.spiders.topic", "topicspider.spiders.task")


class OwnRequests(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._callbacks: Callbacks | None = None
        self._refusals: Counter[str] = Counter()
        crawler.signals.connect(self._open, signals.spider_opened)
        crawler.signals.connect(self._mark, signals.request_scheduled)
        crawler.signals.connect(self._report, signals.spider_closed)

    def process_request(self, request: Request) -> None:
        if lease := request.meta.get("lease"):
            self._restore_callback(request, lease)
        elif "is_spiders_own" in request.meta:
            self._check(request)

    def process_response(self, request: Request, response: Response) -> Response:
        lease = request.meta.get("lease")
        if lease and self._callbacks and not self._is_for_callback(request, lease, response):
            request.callback = _no_output  # the URL still gets its record
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if "is_spiders_own" not in request.meta:
            return
        if isinstance(exception, UserError):
            self.spider.fail(str(exception))
        elif isinstance(exception, Refused | Postponed | LoginRequired):
            self._refusals[str(exception) or "it asks for a login"] += 1
        else:
            return
        raise IgnoreRequest(str(exception))

    def _open(self) -> None:
        if type(self.spider).__module__ not in _BUILT_IN:
            self._callbacks = Callbacks(self.spider.store, self.spider.recorder.scope)
            self.spider.recorder.hooks.append(self._pass_callback_on)

    def _mark(self, request: Request) -> None:
        """What components fetch for themselves is never scheduled."""
        if "lease" not in request.meta:
            request.meta["is_spiders_own"] = True

    def _restore_callback(self, request: Request, lease: Lease) -> None:
        callback = self._callbacks.of(lease.url_id) if self._callbacks else None
        if callback and hasattr(self.spider, callback.name):
            if not lease.is_seed:
                self._check_deny_patterns(request.url)
            request.callback = getattr(self.spider, callback.name)
            request.cb_kwargs.update(callback.arguments)
            request.meta.update(callback.meta, any_type=True)

    def _is_for_callback(self, request: Request, lease: Lease, response: Response) -> bool:
        handled = request.meta.get("handle_httpstatus_list", getattr(self.spider, "handle_httpstatus_list", ()))
        if not 200 <= response.status < 300:
            return response.status in handled
        if request.callback:
            return True
        return isinstance(response, HtmlResponse) or (lease.is_seed and "listing" not in request.meta)

    def _pass_callback_on(self, item: PageItem) -> None:
        assert self._callbacks
        if item.verdict == REDIRECT and item.same_as and (callback := self._callbacks.of(item.visit.url_id)):
            self._callbacks.queue(item.same_as, callback, item.depth, item.visit.url_id)

    def _check(self, request: Request) -> None:
        """Runs for each hop of a redirect too."""
        if not self.spider.recorder.scope.admits(request.url, request.meta.get("depth", 0)):
            raise Refused("beyond the scope or the depth")
        self._check_deny_patterns(request.url)
        if signs_out(request.url) and self.crawler.get_downloader_middleware(Login) is not None:
            raise Refused("a logout link")

    def _check_deny_patterns(self, url: str) -> None:
        if objection := Scope(deny=self.spider.recorder.scope.deny).objection(url):
            raise Refused(objection)

    def _report(self) -> None:
        for reason, count in self._refusals.most_common(5):
            logger.warning("%s of the spider's own requests went unanswered: %s", f"{count:,}", reason)


class OwnRequestBudget(Component):
    """Comes after the rules, so that only a request that is sent costs a page."""

    def process_request(self, request: Request) -> None:
        if "is_spiders_own" in request.meta and "is_counted" not in request.meta:
            if not self.spider.scheduler.spend_page():
                raise Refused("max_pages was reached")
            request.meta["is_counted"] = True


def _no_output(response: Response, **arguments: Any) -> None:
    return None
