"""Holds a subclass's own requests to the crawl's rules, and gives its callbacks only what they can read."""

import logging
from collections import Counter
from dataclasses import replace
from typing import Any

from scrapy import Request, signals
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response

from topicspider.analysis.urls.scope import Scope
from topicspider.analysis.urls.signs import changes_data, signs_out
from topicspider.engine.component import Component
from topicspider.engine.run import Run
from topicspider.errors import LoginRequired, Postponed, Refused, UserError
from topicspider.items import REDIRECT, Lease, LeaseKind, PageItem, Receipt
from topicspider.middlewares.downloader.login import Login
from topicspider.net.fetch_state import META_KEY, FetchState, Sender, state_of
from topicspider.net.responses import describe
from topicspider.store import Store
from topicspider.store.commit.outcome import Outcome
from topicspider.store.frontier.urls import PART_PRIORITY
from topicspider.wording.reasons import Reason

logger = logging.getLogger("topicspider")

_BUILT_IN = ("topicspider.spiders.topic", "topicspider.spiders.task")


class OwnRequests(Component):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._spider = self.crawler.spider
        self._has_callbacks = type(self._spider).__module__ not in _BUILT_IN
        self._refusals: Counter[str] = Counter()
        if self._has_callbacks:
            run.deciders.append(self._pass_callback_on)
        self.crawler.signals.connect(self._mark, signals.request_scheduled)
        self.crawler.signals.connect(self._report, signals.spider_closed)

    def process_request(self, request: Request) -> None:
        state = state_of(request)
        if state.lease and self._has_callbacks:
            self._restore_callback(request, state, state.lease)
        elif state.sender == Sender.SPIDER:
            self._check(request)

    def process_response(self, request: Request, response: Response) -> Response:
        lease = state_of(request).lease
        if lease and self._has_callbacks and not self._is_for_callback(request, lease, response):
            request.callback = _no_output  # the URL still gets its record
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if state_of(request).sender != Sender.SPIDER:
            return
        if isinstance(exception, UserError):
            self.run.fail(exception)
        elif self.run.plan.is_trial and not request.meta.get("depth"):
            cause = Reason("login_required") if isinstance(exception, LoginRequired) else str(exception)
            is_refusal = isinstance(exception, Refused | Postponed | LoginRequired | IgnoreRequest)
            logger.error("cannot fetch %s: %s", request.url, cause if is_refusal else describe(exception))
        elif isinstance(exception, Refused | Postponed | LoginRequired):
            self._refusals[str(exception) or Reason("login_required")] += 1
        else:
            return
        raise IgnoreRequest(str(exception))

    def _mark(self, request: Request) -> None:
        """What components fetch for themselves is never scheduled."""
        state = state_of(request)
        if state.sender == Sender.OTHER:
            state.sender, state.own_keys = Sender.SPIDER, frozenset(request.meta) - {META_KEY}
            if self.run.plan.is_trial and not request.meta.get("depth"):  # the user has typed it
                self.run.guard.trust(request.url)
                self.run.add_sites([request.url])

    def _restore_callback(self, request: Request, state: FetchState, lease: Lease) -> None:
        callback = self.run.store.callbacks.of(lease.url_id)
        if callback and hasattr(self._spider, callback.name):
            if not lease.is_seed:
                self._check_deny_patterns(request.url)
            request.callback = getattr(self._spider, callback.name)
            request.cb_kwargs.update(callback.arguments)
            request.meta.update(callback.meta)
            state.lease, state.own_keys = replace(lease, kind=LeaseKind.SOURCE), frozenset(callback.meta)

    def _is_for_callback(self, request: Request, lease: Lease, response: Response) -> bool:
        if not 200 <= response.status < 300:
            usual = getattr(self._spider, "handle_httpstatus_list", self.settings.getlist("HTTPERROR_ALLOWED_CODES"))
            wants_all = self.settings.getbool("HTTPERROR_ALLOW_ALL") or (
                "handle_httpstatus_all" in state_of(request).own_keys
            )
            handled = map(int, request.meta.get("handle_httpstatus_list", usual))
            return response.status in handled or (wants_all and response.status >= 400)
        if request.callback:
            return True
        return isinstance(response, HtmlResponse) or (lease.is_seed and not state_of(request).sitemap)

    def _pass_callback_on(self, item: PageItem, outcome: Outcome) -> Outcome:
        """A redirect's target gets the callback of its source."""

        def write(store: Store, receipt: Receipt) -> None:
            if receipt.verdict == REDIRECT and receipt.same_as and (callback := store.callbacks.of(receipt.url_id)):
                place = (PART_PRIORITY, outcome.depth, receipt.url_id)
                store.callbacks.queue(receipt.same_as, callback, *place, self.run.scope)

        return outcome.with_write(write)

    def _check(self, request: Request) -> None:
        """Runs for each hop of a redirect too."""
        depth = request.meta.get("depth", 0)
        if depth or not self.run.plan.is_trial:
            if not self.run.scope.admits(request.url, depth):
                raise Refused(Reason("out_of_scope"))
            self._check_deny_patterns(request.url)
        if self.crawler.get_downloader_middleware(Login) is None:
            return
        if signs_out(request.url):
            raise Refused(Reason("logout_link"))
        if depth and request.method == "GET" and changes_data(request.url):
            raise Refused(Reason("changes_data"))

    def _check_deny_patterns(self, url: str) -> None:
        if objection := Scope(deny=self.run.scope.deny).objection(url):
            raise Refused(objection)

    def _report(self) -> None:
        for reason, count in self._refusals.most_common(5):
            logger.warning("%s of the spider's own requests went unanswered: %s", f"{count:,}", reason)


class OwnRequestBudget(Component):
    """Comes after the rules, so that only a request that is sent costs a page."""

    def process_request(self, request: Request) -> None:
        state = state_of(request)
        if state.sender == Sender.SPIDER and not state.is_counted:
            if not self.run.budget.spend_page():
                raise Refused(Reason("budget_spent"))
            state.is_counted = True


def _no_output(response: Response, **arguments: Any) -> None:
    return None
