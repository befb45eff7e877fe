"""Puts a page's links on its item, and applies what its robots meta tags and X-Robots-Tag ask for."""

import re
from contextlib import suppress
from typing import Any

from scrapy.http import HtmlResponse, Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from topicspider.analysis.html.document import Unreadable
from topicspider.analysis.html.links import Link
from topicspider.analysis.urls import MAX_URL_LENGTH
from topicspider.engine.replies import reading_of
from topicspider.engine.run import Run
from topicspider.items import SKIPPED, PageItem
from topicspider.net.fetch_state import state_of
from topicspider.wording.reasons import Reason

_NAMES_ROBOTS = re.compile(rb"noindex|robots", re.IGNORECASE)
_ADDRESSED = re.compile(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:")


class FollowedLinks(BaseSpiderMiddleware):
    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        if not isinstance(item, PageItem) or not response:
            return item
        visit, reading = item.visit, item.visit.reading
        wishes = self._wishes(reading.outline.robots_tags if reading else _tags_of_error_page(response), response)
        if is_noindex := wishes & {"noindex", "none"}:
            visit.reply = None
        if not reading or item.verdict:
            return item
        outline = reading.outline
        links = {link.url: link for link in visit.links} | {url: cue.link for url, cue in reading.cues.items()}
        if Run.of(self.crawler).plan.render != "never":  # only a browser can tell such pages apart
            links |= {url: Link(url, anchor) for url, anchor in outline.routes.items()}
        if outline.onward and self.crawler.settings.getbool("METAREFRESH_ENABLED"):
            links.setdefault(outline.onward, Link(outline.onward))
        links.pop(item.url, None)
        item.link_count = len(links)
        visit.links = [link for url, link in links.items() if len(url) <= MAX_URL_LENGTH]
        visit.bad_links = outline.bad_links
        visit.sitemaps = [url for url in outline.sitemaps if len(url) <= MAX_URL_LENGTH]
        visit.may_follow = Run.of(self.crawler).plan.follows_links and not wishes & {"nofollow", "none"}
        if is_noindex:
            item.decide(SKIPPED, Reason("noindex")).forget_content()
        return item

    def _wishes(self, tags: list[tuple[str, str]], response: Response) -> set[str]:
        settings = self.crawler.settings
        # Pages behind a login say "noindex" to public search engines as a matter of course.
        is_private = response.url.startswith("file:") or state_of(response).is_signed_in
        if is_private or not settings.getbool("ROBOTSTXT_OBEY"):
            return set()
        agent = (settings["ROBOTSTXT_USER_AGENT"] or "").lower()
        wishes = [content for name, content in tags if name in ("robots", agent)]
        for value in response.headers.getlist("X-Robots-Tag"):
            text = value.decode("latin-1").lower()
            addressed = _ADDRESSED.match(text)
            if not addressed or addressed[1] == agent:
                wishes.append(text[addressed.end() :] if addressed else text)
        # In "max-image-preview: none", none is no wish of its own.
        return set(re.split(r"[\s,;]+", re.sub(r":\s+", ":", ",".join(wishes).lower())))


def _tags_of_error_page(response: Response) -> list[tuple[str, str]]:
    """It is not read as a page, but its reply would be stored."""
    if response.status >= 400 and isinstance(response, HtmlResponse) and _NAMES_ROBOTS.search(response.body):
        with suppress(Unreadable):
            return reading_of(response, response.url).outline.robots_tags
    return []
