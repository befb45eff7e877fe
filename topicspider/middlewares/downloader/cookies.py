"""Scrapy's cookies, without the download of a public suffix list, and for a bounded number of hosts."""

import contextlib
from collections import OrderedDict

from scrapy import Request
from scrapy.downloadermiddlewares import cookies
from tldextract import TLDExtract

from topicspider.analysis.urls import host_of
from topicspider.analysis.urls.scope import site_of

MAX_HOSTS = 10_000

# Scrapy has no setting for this. The list that comes with tldextract does as well.
cookies._split_domain = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


class Cookies(cookies.CookiesMiddleware):
    def __init__(self, debug: bool = False) -> None:
        super().__init__(debug)
        self._recent: OrderedDict[str, str] = OrderedDict()  # each host's site

    def process_request(self, request: Request) -> None:  # type: ignore[override]
        if not request.meta.get("is_signed_in") and not request.meta.get("is_plumbing"):  # a login is never forgotten
            self._note(request.url)
        super().process_request(request)

    def _note(self, url: str) -> None:
        self._recent[host := host_of(url)] = site_of(url)
        self._recent.move_to_end(host)
        if len(self._recent) > MAX_HOSTS:
            host, site = self._recent.popitem(last=False)
            for domain in (host, f".{host}", f".{site}"):
                with contextlib.suppress(KeyError):
                    self.jars[None].clear(domain)
