"""Hands pages that need their scripts to a browser, and remembers those that went without."""

from __future__ import annotations

import logging
import re
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from topicspider.analysis.html.document import Document, Unreadable
from topicspider.analysis.html.stubs import needs_scripts, redirect_target
from topicspider.engine.arguments import choice
from topicspider.engine.component import Component
from topicspider.engine.replies import header
from topicspider.errors import UserError
from topicspider.items import FAILED, SKIPPED, PageItem, RetryableFailure
from topicspider.wording.terminal import plain

if TYPE_CHECKING:
    from topicspider.net.rendering.renderer import Renderer
    from topicspider.net.rendering.tab import Rendering

logger = logging.getLogger("topicspider")

MODES = ("never", "auto", "always")
_HAS_SCRIPT = re.compile(r"<script|\sonload\s*=", re.IGNORECASE)
_SETTINGS = ("TOPIC_RENDER_SITES", "TOPIC_RENDER_TIMEOUT", "TOPIC_ALLOW_NETWORKS", "ROBOTSTXT_OBEY", "DOWNLOAD_MAXSIZE")
_MAX_WARNINGS = 3


class Render(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._renderer: Renderer | None = None
        if self.spider.render is not None:
            self._adopt(self.spider.render)
        crawler.signals.connect(self._open, signals.spider_opened)
        crawler.signals.connect(self._close, signals.spider_closed)

    async def process_response(self, request: Request, response: Response) -> Response:
        if not self._renderer or not isinstance(response, HtmlResponse) or not _is_page(request, response):
            return response
        try:
            document = Document(response.text, response.url, response.encoding)
        except Unreadable:
            return response
        is_wanted = self.spider.render == "always" or needs_scripts(document)
        if not is_wanted or redirect_target(document, header(response, "Refresh")):
            return response
        return await self._renderer.render(request, response, document)

    def _adopt(self, mode: object) -> None:
        try:
            self.spider.render = choice(mode, MODES)
        except UserError as error:
            raise UserError(f"render: {error}") from None
        if self.spider.render == "never":
            return
        if not find_spec("scrapy_playwright"):
            raise UserError("render needs an extra: pip install 'topicspider[render]'")
        from topicspider.net.rendering.renderer import Renderer

        self._renderer = Renderer(self.crawler)

    def _open(self) -> None:
        spider, store = self.spider, self.spider.store
        self._shells = store.shells
        self._conditions = repr([spider.plan.rules, *(self.settings[name] for name in _SETTINGS)])
        spider.recorder.hooks.append(self._note_shell)
        with spider.minding_the_store():
            earlier = store.state.get("render", "never")
            if spider.render is None:  # or a revisit would put empty shells in the place of rendered pages
                self._go_on_with(earlier)
            elif spider.render != earlier:
                store.state.put("render", spider.render)
            if self._renderer:
                store.frontier.queue_again(self._shells.not_tried_under(self._conditions))

    def _go_on_with(self, mode: str) -> None:
        try:
            self._adopt(mode)
        except UserError as error:
            self.spider.fail(f"{error} (this crawl renders; -a render=never turns that off)")

    def _note_shell(self, item: PageItem) -> None:
        visit = item.visit
        if visit.reading and item.url.startswith("http") and visit.reading.outline.needs_scripts:
            self._shells.note(visit.url_id, self._conditions if self._renderer else "")
        elif self._renderer and not visit.setback:
            self._shells.forget(visit.url_id)

    async def _close(self) -> None:
        if self._renderer:
            await self._renderer.close()


class UnbuiltPages(BaseSpiderMiddleware):
    """Says why a page's scripts added nothing to it."""

    _warnings = 0

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        rendering: Rendering | None = response.meta.get("unbuilt") if response else None
        if not rendering or not isinstance(item, PageItem) or item.verdict or not item.visit.document:
            return item
        reason = f"empty in the browser too: {rendering.trouble}" if rendering.trouble else "empty in the browser too"
        if rendering.may_pass:  # so the text of an earlier fetch stands, and the next run tries again
            item.decide(FAILED, reason).visit.setback = RetryableFailure(retries=0, blames_host=False)
        elif not item.visit.document.blocks and not item.text:
            item.decide(SKIPPED, reason)
        if rendering.trouble and self._warnings < _MAX_WARNINGS:
            self._warnings += 1
            logger.warning("The scripts of %s added nothing to it: %s", item.url, plain(rendering.trouble))
        return item


def _is_page(request: Request, response: HtmlResponse) -> bool:
    """Whether this is a page of the crawl that has scripts, and not a file or something that a component asked for."""
    meta = request.meta
    is_own = ("lease" in meta or "is_spiders_own" in meta) and "download_maxsize" not in meta
    is_html = response.status == 200 and "not_a_page" not in meta and "listing" not in meta
    return is_own and is_html and response.url.startswith("http") and bool(_HAS_SCRIPT.search(response.text))
