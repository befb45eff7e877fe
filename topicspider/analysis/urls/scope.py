"""Which URLs a crawl may follow."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from topicspider.analysis.urls import host_of
from topicspider.analysis.urls.patterns import PatternTooSlow, first_match
from topicspider.wording.reasons import Reason

_IP_ADDRESS = re.compile(r"[\d.]+|.*:.*")


def site_of(url: str) -> str:
    """The host without `www.`, or the folder of a saved page."""
    if url.startswith("file:"):
        return url[: url.rindex("/") + 1]
    host = host_of(url).rstrip(".")
    return host.removeprefix("www.") if host.count(".") > 1 else host


@dataclass
class Scope:
    anywhere: bool = False
    max_depth: int | None = None
    allow: list[str] = field(default_factory=list)
    deny: list[str] = field(default_factory=list)
    sites: set[str] = field(default_factory=set)
    folders: tuple[str, ...] = ()

    def add(self, sites: Iterable[str]) -> None:
        for site in sites:
            if not site.startswith("file:"):
                self.sites.add(site)
            elif site not in self.folders:
                self.folders += (site,)

    def admits(self, url: str, depth: int) -> bool:
        return (self.max_depth is None or depth <= self.max_depth) and self.covers(url)

    def covers(self, url: str) -> bool:
        if url.startswith("file:"):
            return url.startswith(self.folders)
        if self.anywhere:
            return True
        host = host_of(url).rstrip(".")
        while host not in self.sites:
            if "." not in host or _IP_ADDRESS.fullmatch(host):
                return False
            host = host.partition(".")[2]
        return True

    def objection(self, url: str, is_sitemap: bool = False) -> Reason | None:
        """What the user's patterns have against `url`. A sitemap need not look like the pages that it lists."""
        try:
            if pattern := first_match(self.deny, url):
                return Reason("denied", pattern=pattern)
            if self.allow and not is_sitemap and not first_match(self.allow, url):
                return Reason("not_allowed")
        except PatternTooSlow as error:
            return error.reason
        return None
