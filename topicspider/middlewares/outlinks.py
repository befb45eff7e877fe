"""Puts a page's links on its item, and applies what its robots meta tags and X-Robots-Tag ask for."""

import re
from typing import Any

from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from topicspider.analysis.document import Document
from topicspider.analysis.links import Link
from topicspider.analysis.listings import announced_listings
from topicspider.analysis.urls import MAX_URL_LENGTH
from topicspider.items import SKIPPED, PageItem

_ADDRESSED = re.compile(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:")


class Outlinks(BaseSpiderMiddleware):
    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        if not isinstance(item, PageItem) or not (document := item.visit.document) or item.verdict or not response:
            return item
        visit = item.visit
        links = _distinct(document.links + visit.links, item.url)
        visit.links = [link for link in links if len(link.url) <= MAX_URL_LENGTH]
        visit.bad_links = document.bad_links
        visit.listings = [url for url in announced_listings(document) if len(url) <= MAX_URL_LENGTH]
        item.link_count, item.image_count = len(links), document.image_count
        wishes = self._wishes(document, response)
        visit.may_follow = getattr(self.crawler.spider, "follows_links", True) and not wishes & {"nofollow", "none"}
        if wishes & {"noindex", "none"}:
            item.decide(SKIPPED, "its robots meta tag or header says noindex")
        return item

    def _wishes(self, document: Document, response: Response) -> set[str]:
        settings = self.crawler.settings
        # Pages behind a login say "noindex" to public search engines as a matter of course.
        is_private = response.url.startswith("file:") or response.meta.get("is_signed_in")
        if is_private or not settings.getbool("ROBOTSTXT_OBEY"):
            return set()
        agent = (settings["ROBOTSTXT_USER_AGENT"] or "").lower()
        tags = document.tree.css("meta[name][content]")
        wishes = [tag.attrs["content"] or "" for tag in tags if (tag.attrs["name"] or "").lower() in ("robots", agent)]
        for value in response.headers.getlist("X-Robots-Tag"):
            text = value.decode("latin-1").lower()
            addressed = _ADDRESSED.match(text)
            if not addressed or addressed[1] == agent:
                wishes.append(text[addressed.end() :] if addressed else text)
        # In "max-image-preview: none", none is no wish of its own.
        return set(re.split(r"[\s,;]+", re.sub(r":\s+", ":", ",".join(wishes).lower())))


def _distinct(links: list[Link], own_url: str) -> list[Link]:
    """Each target once. Of several links to it, one in the text says more than one in a menu or without words."""
    best: dict[str, Link] = {}
    for link in links:
        rival = best.get(link.url)
        if rival is None or (link.anchor and (not rival.anchor or (rival.in_menu and not link.in_menu))):
            best[link.url] = link
    best.pop(own_url, None)
    return list(best.values())
