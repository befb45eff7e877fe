"""Refuses URLs by their looks, before any request: the user's patterns, files that are no pages, and traps."""

import re

from scrapy import Request

from topicspider.analysis.urls.traps import is_growing
from topicspider.engine.component import Component
from topicspider.errors import Postponed, Refused
from topicspider.store.commit.outlinks import SITEMAP_PRIORITY
from topicspider.store.frontier.urls import LAST_PRIORITY

_NO_PAGE = re.compile(
    r"[a-z]+://[^/]*/[^?]*\.(zip|rar|7z|tar|tgz|tar\.gz|bz2|xz|jar|exe|msi|dmg|iso|deb|rpm|apk|whl|mp[34g]|m4[av]|wav|ogg"
    r"|flac|avi|mov|mkv|webm|wmv|flv|swf|docx?|xlsx?|pptx?|od[tsp]|epub)(?:\?|$)",
    re.IGNORECASE,
)


class UrlRules(Component):
    def process_request(self, request: Request) -> None:
        lease = request.meta.get("lease")
        if not lease or lease.is_seed or request.meta.get("any_type"):
            return
        if objection := self.spider.recorder.scope.objection(lease.url, lease.priority == SITEMAP_PRIORITY):
            raise Refused(objection)
        if extension := _NO_PAGE.match(lease.url):
            raise Refused(f"not a page: a .{extension[1].lower()} file")
        if 0 < (limit := self.settings.getint("URLLENGTH_LIMIT")) < len(lease.url):
            raise Refused(f"the address is longer than {limit} characters")
        if is_growing(lease.url, lease.is_suspect):
            raise Refused("a trap: its path keeps growing")
        if lease.is_suspect and self.spider.recorder.families.is_exhausted(lease.url):
            # Until all else is done, the family may yet prove its worth.
            if lease.priority > LAST_PRIORITY:
                raise Postponed("it may be a trap", LAST_PRIORITY)
            raise Refused("a trap: many addresses like it had nothing new")
