"""All that is to be written for one fetch. It is decided outside any transaction, and never changes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from topicspider.analysis.formats.compression import compress
from topicspider.analysis.html.links import Link
from topicspider.analysis.text.fingerprint import Fingerprint
from topicspider.items import KEPT, SKIPPED, Lease, PageItem, Receipt, RetryableFailure
from topicspider.store.pages.records import PageSource, page_columns
from topicspider.wording.reasons import Reason, as_reason

if TYPE_CHECKING:
    from topicspider.store import Store

# Runs in the fetch's transaction, perhaps again after a rollback, so it changes nothing but the store that it is given.
Write = Callable[["Store", Receipt], None]


@dataclass(frozen=True, slots=True)
class Outcome:
    """The fields are explained where they come from, in PageItem and Visit."""

    url: str
    verdict: str
    reason: Reason | None = None
    same_as: str | None = None
    lease: Lease | None = None
    parent: str | None = None
    depth: int = 0
    # The reply
    status: int | None = None
    was_sent: bool = True
    is_unchanged: bool = False
    is_permanent: bool = False
    sets_cookie: bool = False
    is_sitemap: bool = False
    failure: RetryableFailure | None = None
    # The page
    is_page: bool = False
    is_barren: bool = False
    title: str | None = None
    text: str | None = None
    columns: Mapping[str, Any] = field(default_factory=dict)  # of `pages`, ready to be written
    source: PageSource | None = None
    fingerprint: Fingerprint | None = None
    canonical: str | None = None
    next_part: str | None = None
    # Its links
    may_follow: bool = True
    links: tuple[Link, ...] = ()
    bad_links: tuple[str, ...] = ()
    urgent_links: frozenset[str] = frozenset()
    sitemaps: tuple[str, ...] = ()
    ranks: Mapping[str, tuple[float, bytes | None]] = field(default_factory=dict)  # a priority, and its evidence

    writes: tuple[Write, ...] = ()

    @classmethod
    def of(cls, item: PageItem) -> Outcome:
        visit, reading, source = item.visit, item.visit.reading, None
        if item.text:
            source = PageSource(
                reading.compressed if reading else compress(visit.content), visit.content_type, visit.encoding
            )
        reason = None if item.reason is None else as_reason(item.reason)
        is_empty = item.verdict is None and not item.text
        return cls(
            item.url,
            SKIPPED if is_empty else item.verdict or KEPT,
            Reason("no_text") if is_empty else reason,
            **{name: getattr(item, name) for name in ("same_as", "parent", "depth", "title", "text")},
            **{name: getattr(visit, name) for name in _FROM_VISIT},
            is_page=reading is not None,
            columns=page_columns(item),
            source=source,
            canonical=reading.outline.canonical if reading else None,
            links=tuple(visit.links),
            bad_links=tuple(visit.bad_links),
            urgent_links=frozenset(visit.urgent_links),
            sitemaps=tuple(visit.sitemaps),
        )

    def judged(self, verdict: str, reason: Reason | None = None, same_as: str | None = None) -> Outcome:
        return replace(self, verdict=verdict, reason=reason, same_as=same_as)

    def with_write(self, write: Write) -> Outcome:
        return replace(self, writes=(*self.writes, write))

    def receipt(self, url_id: int, is_retried: bool = False) -> Receipt:
        return Receipt(url_id, self.verdict, self.reason, self.same_as, is_retried=is_retried)


_FROM_VISIT = (
    *("lease", "status", "was_sent", "is_unchanged", "is_permanent", "sets_cookie", "is_sitemap", "failure"),
    *("is_barren", "fingerprint", "next_part", "may_follow"),
)
