"""All that our components note on a request, as one value in its `meta`."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.http import Response

from topicspider.items import Lease, PageItem, Reply
from topicspider.wording.reasons import Reason

if TYPE_CHECKING:
    from topicspider.analysis.formats.sitemaps import Sitemap
    from topicspider.analysis.reading import Reading
    from topicspider.net.rendering.tab import Rendering

META_KEY = "topicspider_fetch"


class Sender(Enum):
    FRONTIER = auto()
    SPIDER = auto()  # a subclass's own request, which lives in memory
    PLUMBING = auto()  # robots.txt, a login form, or a page's request to another site: it is never signed in
    OTHER = auto()  # the browser, or a user's component


@dataclass(slots=True)
class FetchState:
    """A request's retries and redirects share it."""

    sender: Sender = Sender.OTHER
    lease: Lease | None = None
    crawl_delay: float = 0
    # A subclass's requests
    parent: str | None = None
    is_counted: bool = False  # against max_pages
    own_keys: frozenset[str] = frozenset()  # those of `meta` that the spider set
    added_meta: dict[str, Any] = field(default_factory=dict)  # the rest, as the callback got it
    # Logins
    is_signed_in: bool = False
    generations: list[int] | None = None  # of each session, when the request left
    refused_by: int | None = None  # the session whose site asked for a login
    session_ids: frozenset[bytes] = field(default=frozenset(), repr=False)
    renewals: int = 0
    refetches: int = 0
    # What the reply proved to be
    reply: Reply | None = None  # before it was converted or rendered
    sitemap: Sitemap | None = None
    unreadable: Reason | None = None
    unbuilt: Rendering | None = None  # its scripts added nothing
    reading: Reading | None = None
    page: PageItem | None = None

    def as_meta(self) -> dict[str, Any]:
        return {META_KEY: self}

    @property
    def may_be_page(self) -> bool:
        return self.sitemap is None and self.unreadable is None


def state_of(fetch: Request | Response) -> FetchState:
    if META_KEY not in fetch.meta:
        fetch.meta[META_KEY] = FetchState()
    return fetch.meta[META_KEY]
