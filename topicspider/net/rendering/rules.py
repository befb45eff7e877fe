"""What a page in the browser may ask for. robots.txt and the address guard follow, as for any request."""

from __future__ import annotations

from urllib.parse import urlsplit

from scrapy.crawler import Crawler
from tldextract import TLDExtract

from topicspider.analysis.urls import host_of, is_asset
from topicspider.analysis.urls.scope import Scope
from topicspider.analysis.urls.signs import changes_data, signs_out
from topicspider.engine.component import Component
from topicspider.middlewares.downloader.login import Login

_READING_METHODS = ("GET", "HEAD", "OPTIONS")
_split_domain = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


class BrowserRules(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        sites = [site.strip().lower() for site in self.settings.getlist("TOPIC_RENDER_SITES") if site.strip()]
        self._helpers = Scope(anywhere="*" in sites)
        self._helpers.add(urlsplit(site).hostname or "" if "://" in site else site.strip("*./") for site in sites)

    def objection(self, method: str, url: str, page_url: str) -> str | None:
        scope, is_helper = self.spider.recorder.scope, self._helpers.covers(url)
        if not url.startswith(("http://", "https://")):
            return "not on the web"
        if not is_helper and not scope.covers(url):
            return f"out of scope; -s TOPIC_RENDER_SITES={host_of(url)} allows it"
        # The allow patterns choose pages, and were not written with scripts and data in mind.
        if objection := Scope(deny=scope.deny).objection(url):
            return objection
        # Many sites read their content by POST.
        may_post = method == "POST" and (is_helper or is_same_site(url, page_url))
        if method not in _READING_METHODS and not may_post:
            return f"a {method} request, which may change data"
        is_signed_in = self.crawler.get_downloader_middleware(Login) is not None
        if is_signed_in and not is_asset(url) and (signs_out(url) or changes_data(url)):
            return "it may sign the crawl out or change data"
        return None


def is_same_site(url: str, other: str) -> bool:
    return _registered(host_of(url)) == _registered(host_of(other))


def _registered(host: str) -> str:
    return _split_domain(host).top_domain_under_public_suffix or host
