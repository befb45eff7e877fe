"""What a page in the browser may ask for. robots.txt and the address guard follow, as for any request."""

from urllib.parse import urlsplit

from topicspider.analysis.urls import host_of, is_asset
from topicspider.analysis.urls.scope import Scope
from topicspider.analysis.urls.signs import changes_data, signs_out
from topicspider.net.internals import split_domain
from topicspider.wording.messages import Message

_READING_METHODS = ("GET", "HEAD", "OPTIONS")


class BrowserRules:
    def __init__(self, scope: Scope, helper_sites: list[str], is_signed_in: bool) -> None:
        self._scope, self._is_signed_in = scope, is_signed_in
        sites = [site.strip().lower() for site in helper_sites if site.strip()]
        self._helpers = Scope(anywhere="*" in sites)
        self._helpers.add(urlsplit(site).hostname or "" if "://" in site else site.strip("*./") for site in sites)

    def objection(self, method: str, url: str, page_url: str) -> str | None:
        scope, is_helper = self._scope, self._helpers.covers(url)
        if not url.startswith(("http://", "https://")):
            return Message("not on the web")
        if not is_helper and not scope.covers(url):
            return Message("out of scope; -s TOPIC_RENDER_SITES={host} allows it", host=host_of(url))
        # The allow patterns choose pages, and were not written with scripts and data in mind.
        if objection := Scope(deny=scope.deny).objection(url):
            return objection
        # Many sites read their content by POST.
        may_post = method == "POST" and (is_helper or is_same_site(url, page_url))
        if method not in _READING_METHODS and not may_post:
            return Message("a {method} request, which may change data", method=method)
        if self._is_signed_in and not is_asset(url) and (signs_out(url) or changes_data(url)):
            return Message("it may sign the crawl out or change data")
        return None


def is_same_site(url: str, other: str) -> bool:
    return _registered(host_of(url)) == _registered(host_of(other))


def _registered(host: str) -> str:
    return split_domain(host).top_domain_under_public_suffix or host
