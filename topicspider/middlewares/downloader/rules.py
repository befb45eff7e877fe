"""Refuses URLs before any request: the user's patterns, files that are no pages, traps and private addresses."""

import re

from scrapy import Request

from topicspider.analysis.urls import MAX_URL_LENGTH, is_about_a_file, is_built_script
from topicspider.analysis.urls.traps import is_growing
from topicspider.engine.component import Component
from topicspider.errors import Postponed, Refused
from topicspider.items import LeaseKind
from topicspider.net.fetch_state import state_of
from topicspider.store.frontier.urls import LAST_PRIORITY
from topicspider.wording.reasons import Reason

_NO_PAGE = re.compile(
    r"[a-z]+://[^/]*/[^?]*\.(zip|rar|7z|tar|tgz|tar\.gz|bz2|xz|jar|exe|msi|dmg|iso|deb|rpm|apk|whl|mp[34g]|m4[av]|wav|ogg"
    r"|flac|avi|mov|mkv|webm|wmv|flv|swf|doc|xlsx?|pptx?|od[sp]|epub)(?:\?|$)",
    re.IGNORECASE,
)


class AddressRules(Component):
    def process_request(self, request: Request) -> None:
        lease = state_of(request).lease
        if lease and len(lease.url) > MAX_URL_LENGTH:  # the frontier has only its start
            raise Refused(Reason("address_too_long", limit=MAX_URL_LENGTH))
        if not lease or lease.is_seed or not lease.wants_page:
            return
        if objection := self.run.scope.objection(lease.url, lease.kind == LeaseKind.SITEMAP):
            raise Refused(objection)
        if (extension := _NO_PAGE.match(lease.url)) and not is_about_a_file(lease.url):
            raise Refused(Reason("file_ending", ending=extension[1].lower()))
        if is_built_script(lease.url):
            raise Refused(Reason("file_ending", ending=lease.url.partition("?")[0].rpartition(".")[2].lower()))
        if 0 < (limit := self.settings.getint("URLLENGTH_LIMIT")) < len(lease.url):
            raise Refused(Reason("address_too_long", limit=limit))
        if is_growing(lease.url, lease.is_suspect):
            raise Refused(Reason("growing_path"))
        if lease.is_suspect and self.run.store.families.is_exhausted(lease.url):
            # Until all else is done, the family may yet prove its worth.
            if lease.priority > LAST_PRIORITY:
                raise Postponed("it may be a trap", LAST_PRIORITY)
            raise Refused(Reason("barren_family"))


class AddressGuard(Component):
    """Refuses private addresses early, with a reason. The download handler then connects only to judged ones."""

    async def process_request(self, request: Request) -> None:
        await self.run.resolver.check(request.url, is_proxied=bool(request.meta.get("proxy")))
