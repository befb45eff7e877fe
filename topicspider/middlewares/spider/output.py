"""Lets a subclass's callbacks yield what they like, while every leased URL still gets its one page item."""

import json
import math
from collections.abc import AsyncIterator, Iterator
from typing import Any

from scrapy import Request
from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware
from scrapy.spidermiddlewares.depth import DepthMiddleware

from topicspider.analysis.html.links import Link
from topicspider.analysis.urls import resolve
from topicspider.engine.component import Component
from topicspider.engine.run import Run
from topicspider.items import CONTENT_FIELDS, Lease, PageItem
from topicspider.net.fetch_state import META_KEY, state_of
from topicspider.store.frontier.callbacks import Callback
from topicspider.store.frontier.urls import NAMED_SEED, PART_PRIORITY

_BOOKKEEPING_META = ("depth", "is_start_request")
_SECRET_META = ("proxy", "http_user", "http_pass")


class OnePageItem(Component):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._spider: Any = self.crawler.spider

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """A spider's start requests are seeds."""
        async for one in start:
            if isinstance(one, Request) and (url := _web_address(one)):
                self.run.guard.trust(url)
                self.run.add_sites([url])
                if self._queue(one.replace(dont_filter=False), url, None):
                    self.run.store.frontier.add_seeds([url], NAMED_SEED)
                    continue
            yield one

    def process_spider_input(self, response: Response) -> None:
        state = state_of(response)
        state.added_meta = {name: value for name, value in response.meta.items() if name not in state.own_keys}
        state.added_meta.pop(META_KEY, None)

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        output = [one async for one in result]
        lease = state_of(response).lease
        page = state_of(response).page = self._page_item(response, lease, output) if lease else None
        for one in self._unqueued(response, page, output):
            yield one
        if page:  # last, so that a crash before its commit repeats the rest instead of losing it
            yield page

    def _page_item(self, response: Response, lease: Lease, output: list[Any]) -> PageItem:
        pages = [one for one in output if isinstance(one, PageItem)]
        if page := next((one for one in pages if one.visit.lease == lease), None):
            return page
        read = self._spider.read(response)
        by_hand = next((one for one in pages if one.url in (lease.url, response.url)), None)
        if by_hand is None:
            return read
        by_hand.url, by_hand.visit, by_hand.parent, by_hand.depth = read.url, read.visit, read.parent, read.depth
        by_hand.extra = read.extra | by_hand.extra
        for name in (*CONTENT_FIELDS, "text", "keywords"):
            if getattr(by_hand, name) is None:
                setattr(by_hand, name, getattr(read, name))
        if read.verdict and not by_hand.verdict and not by_hand.text:
            by_hand.decide(read.verdict, read.reason)
        return by_hand

    def _unqueued(self, response: Response, page: PageItem | None, output: list[Any]) -> Iterator[Any]:
        """The output without the page item, and without the requests that the frontier has taken."""
        for one in output:
            if isinstance(one, Request):
                _drop_added_meta(one)
                if (url := _web_address(one)) and self._queue(one, url, response):
                    if page:
                        page.visit.links.append(Link(url))
                    continue
                state_of(one).parent = page.url if page else response.url
            if one is not page:
                yield one

    def _queue(self, request: Request, url: str, source: Response | None) -> bool:
        """Puts the request into the frontier, if that can hold all that it carries."""
        if self.run.plan.is_trial:
            return False
        meta = {name: value for name, value in request.meta.items() if name not in _BOOKKEEPING_META}
        callback = Callback(getattr(request.callback or self._spider.parse, "__name__", ""), request.cb_kwargs, meta)
        is_method = request.callback in (None, getattr(self._spider, callback.name, None))
        if not (is_method and _is_plain(request) and _survives_json(list(callback))):
            return False
        lease = state_of(source).lease if source else None
        depth = source.meta.get("depth", 0) + 1 if source else 0
        with self.run.handle_store_errors():
            is_link = callback == ("parse", {}, {})
            # A request's own priority orders it among its like, and leaves the frontier's bands as they are.
            priority = (0 if is_link and request.priority <= 0 else PART_PRIORITY) + math.atan(request.priority) / 20
            place = (priority, depth, lease.url_id if lease else None)
            return self.run.store.callbacks.queue(url, None if is_link else callback, *place, self.run.scope)
        return False


class CopiedPages(BaseSpiderMiddleware):
    """Comes last, and ties a copy that a user's middleware has made of the page item to its fetch again."""

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        page = state_of(response).page if response else None
        return page.take_over(item) if page and isinstance(item, PageItem) and item.url == page.url else item


class UnlimitedDepth(DepthMiddleware):
    """Only counts. The scope holds what is too deep, so that a later run with a higher limit can still fetch it."""

    def __init__(self, maxdepth: int, *rest: Any, **named: Any) -> None:
        super().__init__(0, *rest, **named)


def _drop_added_meta(request: Request) -> None:
    """With `meta=response.meta`, a callback passes on unawares what Scrapy and we noted for the earlier fetch."""
    if earlier := request.meta.pop(META_KEY, None):
        for name, value in earlier.added_meta.items():
            if name in request.meta and request.meta[name] is value:
                del request.meta[name]


def _web_address(request: Request) -> str | None:
    try:
        return resolve(request.url, request.url) if request.url.startswith("http") else None
    except ValueError:
        return None


def _is_plain(request: Request) -> bool:
    """Headers, cookies and the like may be secrets, which are never stored."""
    extras = (request.body, request.cookies, request.errback, request.dont_filter, set(request.headers) - {b"Referer"})
    has_secret = any(name in request.meta for name in _SECRET_META) or "@" in request.url.split("/")[2]
    return request.method == "GET" and not any(extras) and not has_secret


def _survives_json(value: Any) -> bool:
    try:
        return json.loads(json.dumps(value)) == value
    except (TypeError, ValueError):
        return False
