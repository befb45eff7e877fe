"""Hands pages that need their scripts to a browser, and remembers those that went without."""

from __future__ import annotations

import re
from importlib.util import find_spec
from typing import TYPE_CHECKING

from scrapy import Request, signals
from scrapy.http import HtmlResponse, Response

from topicspider.analysis.html.document import Unreadable
from topicspider.analysis.urls import normalise
from topicspider.engine.component import Component
from topicspider.engine.replies import reading_of
from topicspider.engine.run import Run
from topicspider.errors import UserError
from topicspider.items import LeaseKind, PageItem
from topicspider.middlewares.downloader.cookies import Cookies
from topicspider.middlewares.downloader.readers import Readers
from topicspider.net.fetch_state import Sender, state_of
from topicspider.store.commit.outcome import Outcome
from topicspider.wording.messages import Message

if TYPE_CHECKING:
    from topicspider.net.rendering.renderer import Renderer

_HAS_SCRIPT = re.compile(r"<script|\sonload\s*=", re.IGNORECASE)
_SETTINGS = ("TOPIC_RENDER_SITES", "TOPIC_RENDER_TIMEOUT", "TOPIC_ALLOW_NETWORKS", "ROBOTSTXT_OBEY", "DOWNLOAD_MAXSIZE")


class Render(Component):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        try:
            self._renderer = None if run.plan.render == "never" else self._new_renderer()
        except UserError as error:
            if run.plan.given.render:
                raise
            raise UserError(
                Message("{cause} (this crawl renders; -a render=never turns that off)", cause=error)
            ) from None
        self._conditions = repr([run.plan.rules, *(self.settings[name] for name in _SETTINGS)])
        run.deciders.append(self._note_shell)
        if self._renderer:
            self.crawler.signals.connect(self._queue_shells, signals.spider_opened)
            self.crawler.signals.connect(self._close, signals.spider_closed)

    async def process_response(self, request: Request, response: Response) -> Response:
        if not self._renderer or not isinstance(response, HtmlResponse) or not _is_page(request, response):
            return response
        state = state_of(request)
        reading = state.reading = reading_of(response, state.lease.url if state.lease else normalise(response.url))
        is_wanted = self.run.plan.render == "always" or "#" in request.url
        if not is_wanted and (readers := self.crawler.get_downloader_middleware(Readers)):
            await readers.read(reading)
        try:
            if not (is_wanted or reading.outline.needs_scripts) or reading.outline.redirect:
                return response
        except Unreadable:
            return response
        if "#" in request.url:  # a route, which the downloader has cut off
            response = response.replace(url=request.url)
        cookies = self.crawler.get_downloader_middleware(Cookies)
        return await self._renderer.render(request, response, reading, cookies.jars[None] if cookies else None)

    def _new_renderer(self) -> Renderer:
        if not find_spec("scrapy_playwright"):
            raise UserError(Message("render needs an extra: pip install 'topicspider[render]'"))
        from topicspider.net.rendering.renderer import Renderer
        from topicspider.net.rendering.rules import BrowserRules

        given = self.run.plan.given
        is_signed_in = bool(given.username or given.logins or given.cookies)
        rules = BrowserRules(self.run.scope, self.settings.getlist("TOPIC_RENDER_SITES"), is_signed_in)
        return Renderer(self.crawler, rules)

    def _queue_shells(self) -> None:
        with self.run.handle_store_errors():
            self.run.store.frontier.queue_again(self.run.store.shells.not_tried_under(self._conditions))

    def _note_shell(self, item: PageItem, outcome: Outcome) -> Outcome:
        reading = item.visit.reading
        if reading and item.url.startswith("http") and reading.outline.needs_scripts:
            conditions = self._conditions if self._renderer else ""
            return outcome.with_write(lambda store, receipt: store.shells.note(receipt.url_id, conditions))
        if self._renderer and not outcome.failure:
            return outcome.with_write(lambda store, receipt: store.shells.forget(receipt.url_id))
        return outcome

    async def _close(self) -> None:
        assert self._renderer
        await self._renderer.close()


def _is_page(request: Request, response: HtmlResponse) -> bool:
    """Whether this is a page of the crawl that has scripts, and not a file or something that a component asked for."""
    state = state_of(request)
    is_wanted = state.lease.kind != LeaseKind.FILE if state.lease else state.sender == Sender.SPIDER
    is_html = response.status == 200 and state.may_be_page
    return is_wanted and is_html and response.url.startswith("http") and bool(_HAS_SCRIPT.search(response.text))
