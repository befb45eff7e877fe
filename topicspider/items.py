"""What a spider yields for each fetch."""

from __future__ import annotations

from dataclasses import InitVar, dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from itemadapter import ItemAdapter

from topicspider.wording.reasons import Reason

if TYPE_CHECKING:
    from topicspider.analysis.body.main_text import Body
    from topicspider.analysis.html.document import Document
    from topicspider.analysis.html.links import Link
    from topicspider.analysis.reading import Reading
    from topicspider.analysis.text.fingerprint import Fingerprint

KEPT = "kept"
IRRELEVANT = "irrelevant"
DUPLICATE = "duplicate"
REDIRECT = "redirect"
SKIPPED = "skipped"
FAILED = "failed"
MERGED = "merged"
VERDICTS = (KEPT, IRRELEVANT, DUPLICATE, MERGED, REDIRECT, SKIPPED, FAILED)
CONTENT_FIELDS = ("title", "author", "published", "source", "language", "images")


class LeaseKind(StrEnum):
    """What a URL is fetched as."""

    PAGE = "page"
    SITEMAP = "sitemap"  # or a feed; it was announced as one, and is still read as what it proves to be
    SOURCE = "source"  # for a user's selectors or callback, which get the reply unconverted
    FILE = "file"  # a task's download


@dataclass(frozen=True, slots=True)
class Lease:
    """A frontier row that this worker alone may fetch, for as long as its token holds."""

    token: int
    url_id: int
    url: str
    host_id: int
    depth: int
    priority: float
    parent: str | None = None
    anchor: str | None = None
    evidence: bytes | None = None
    is_seed: bool = False
    is_suspect: bool = False  # only pages with nothing new on them link here
    hops: int = 0  # redirects or nested sitemaps that led here
    attempts: int = 0
    etag: str | None = None
    last_modified: str | None = None
    is_revisit: bool = False
    has_failed: bool = False  # for a passing reason, in this run or an earlier one
    kind: LeaseKind = LeaseKind.PAGE

    @property
    def wants_page(self) -> bool:
        return self.kind in (LeaseKind.PAGE, LeaseKind.SITEMAP)


@dataclass(frozen=True, slots=True)
class RetryableFailure:
    """A failure that may pass, so that the URL is tried again."""

    retries: int  # further tries in this run; the next run always tries again
    wait: float = 0  # what the host asked for, in seconds
    blames_host: bool = True


class Reply(NamedTuple):
    """What a server sent, without its cookies and credentials."""

    status: int
    headers: list[tuple[str, str]]
    body: bytes | None  # None if it was not read


@dataclass(frozen=True, slots=True)
class Receipt:
    """What the commit made of a fetch. Only there can a page prove a duplicate, or part of an article."""

    url_id: int
    verdict: str
    reason: Reason | None = None
    same_as: str | None = None
    article_id: int | None = None  # the first page of the article that this one is part of
    is_retried: bool = False  # the URL is back in the queue, so this outcome is not its last


@dataclass(slots=True)
class Visit:
    """The working data of one fetch. It goes through the pipelines with its item, but into no feed."""

    lease: Lease | None = None
    status: int | None = None
    was_sent: bool = True  # false where a rule refused the URL before any request
    is_unchanged: bool = False  # the reply was 304
    is_permanent: bool = False  # of a redirect
    sets_cookie: bool = False
    is_sitemap: bool = False  # a sitemap or a feed
    is_barren: bool = False  # nothing on the page is new to the crawl
    may_be_wall: bool = False  # later replies of its host will tell
    failure: RetryableFailure | None = None
    etag: str | None = None
    last_modified: str | None = None
    reply: Reply | None = None  # None if there was none, or it must not be stored
    secrets: frozenset[bytes] = field(default=frozenset(), repr=False)  # what is starred out of the stored reply
    content: bytes = b""  # the reply's body, or the HTML that was made of it
    content_type: str = ""
    encoding: str = "utf-8"
    reading: Reading | None = None  # None if the reply is no page
    body: Body | None = None
    cropped_text: str | None = None  # what the crop rules made of the body
    detail: Any = None  # which keywords scored where
    profile: tuple[str, bytes] | None = None  # what `about` judges the page by, after the name of its model
    fingerprint: Fingerprint | None = None
    next_part: str | None = None
    links: list[Link] = field(default_factory=list)
    bad_links: list[str] = field(default_factory=list)
    urgent_links: list[str] = field(default_factory=list)  # parts of this page, fetched ahead of ranked links
    sitemaps: list[str] = field(default_factory=list)
    may_follow: bool = True
    receipt: Receipt | None = None

    @property
    def document(self) -> Document | None:
        """The parsed page. If another process read it, this parses it a second time."""
        return self.reading.document if self.reading else None

    def __deepcopy__(self, memo: object) -> Visit:
        return self  # a copy of an item is still that of the same fetch


@dataclass
class PageItem:
    """One URL's outcome. `verdict` stays None until a component has one; the commit has the last word."""

    url: str
    verdict: str | None = None
    reason: str | None = None
    same_as: str | None = None
    score: float | None = None
    matched: list[str] | None = None
    title: str | None = None
    text: str | None = None
    author: str | None = None
    published: str | None = None
    source: str | None = None
    language: str | None = None
    keywords: list[str] | None = None
    images: list[str] | None = None
    parent: str | None = None
    depth: int = 0
    link_count: int | None = None
    image_count: int | None = None
    extra: dict[str, Any] = field(default_factory=dict)  # fields that a site's own spider adds
    lease: InitVar[Lease | None] = None

    def __post_init__(self, lease: Lease | None) -> None:
        self.visit = Visit(lease)
        if lease:
            self.parent, self.depth = lease.parent, lease.depth

    def decide(self, verdict: str, reason: str | None = None) -> PageItem:
        self.verdict, self.reason = verdict, reason
        return self

    def take_over(self, other: Any) -> PageItem:
        """Takes the values of a copy or a dict that a user's component has made, without the lease and links."""
        if other is not self and ItemAdapter.is_item(other):
            values = dict(ItemAdapter(other))
            for name in ItemAdapter(self).field_names():
                setattr(self, name, values.pop(name, getattr(self, name)))
            self.extra = (self.extra or {}) | values
        return self

    def forget_content(self) -> PageItem:
        """For a page that is not to be stored, or that only stands for another."""
        for name in (*CONTENT_FIELDS, "text", "keywords"):
            setattr(self, name, None)
        self.extra, self.visit.body = {}, None
        return self
