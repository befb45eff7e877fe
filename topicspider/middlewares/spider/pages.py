"""Pages that stand for something else: stubs that redirect, shells that the browser could not fill, and framesets."""

import logging
from typing import Any

from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from topicspider.items import FAILED, REDIRECT, SKIPPED, PageItem, RetryableFailure
from topicspider.net.fetch_state import state_of
from topicspider.wording.reasons import Reason
from topicspider.wording.terminal import plain

logger = logging.getLogger("topicspider")

_MAX_WARNINGS = 3


class SoftRedirects(BaseSpiderMiddleware):
    """Meta refresh, the Refresh header, and stubs that only run a script."""

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        if not isinstance(item, PageItem) or not item.visit.reading or item.verdict or not response:
            return item
        outline, lease = item.visit.reading.outline, item.visit.lease
        if outline.redirect and outline.redirect != item.url and self.crawler.settings.getbool("METAREFRESH_ENABLED"):
            item.decide(REDIRECT, Reason("stub_redirect")).forget_content().same_as = outline.redirect
        elif outline.reloads and "Set-Cookie" in response.headers and lease and not lease.attempts:
            item.decide(FAILED, Reason("cookie_gate")).visit.failure = RetryableFailure(1, blames_host=False)
        return item


class Frames(BaseSpiderMiddleware):
    """A page made of frames has its content in them, so they are fetched ahead of its links."""

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        if isinstance(item, PageItem) and item.visit.reading:
            item.visit.urgent_links += item.visit.reading.outline.content_frames
        return item


class UnbuiltPages(BaseSpiderMiddleware):
    """Says why a page's scripts added nothing to it."""

    _warnings = 0

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        rendering = state_of(response).unbuilt if response else None
        if not rendering or not isinstance(item, PageItem) or item.verdict or not item.visit.document:
            return item
        trouble = rendering.trouble
        reason = Reason("browser_trouble", trouble=trouble) if trouble else Reason("empty_in_browser")
        if rendering.may_pass:  # so the text of an earlier fetch stands, and the next run tries again
            item.decide(FAILED, reason).visit.failure = RetryableFailure(retries=0, blames_host=False)
        elif not item.visit.document.blocks and not item.text:
            item.decide(SKIPPED, reason)
        if trouble and self._warnings < _MAX_WARNINGS:
            self._warnings += 1
            logger.warning("The scripts of %s added nothing to it: %s", item.url, plain(trouble))
        return item
