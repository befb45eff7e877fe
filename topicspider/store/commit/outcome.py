"""All that is to be written for one fetch. It is decided outside any transaction, and never changes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from topicspider.analysis.changes.difference import Difference
from topicspider.analysis.html.links import Link
from topicspider.analysis.text.fingerprint import Fingerprint
from topicspider.analysis.urls.sessions import starred
from topicspider.items import CONTENT_FIELDS, KEPT, SKIPPED, Lease, PageItem, Receipt, Reply, RetryableFailure
from topicspider.store.frontier.urls import UrlRow
from topicspider.store.pages.records import page_columns
from topicspider.store.pages.replies import Blob, PackedReply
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
    reply: PackedReply | None = None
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
    # What a user's spider or pipeline set, and so cannot be read from the reply again. "body" is the text that scored.
    own_fields: tuple[str, ...] = ()
    fingerprint: Fingerprint | None = None
    canonical: str | None = None
    next_part: str | None = None
    difference: Difference | None = None  # from the stored text, on a revisit
    # Its links
    may_follow: bool = True
    links: tuple[Link, ...] = ()
    bad_links: tuple[str, ...] = ()
    urgent_links: frozenset[str] = frozenset()
    sitemaps: tuple[str, ...] = ()
    ranks: Mapping[str, tuple[float, bytes | None]] = field(default_factory=dict)  # a priority, and its evidence
    known: Mapping[str, UrlRow] | None = None  # what `Outlinks.look_up` gave for them, if it has been asked

    writes: tuple[Write, ...] = ()

    @classmethod
    def of(cls, item: PageItem) -> Outcome:
        visit, reading = item.visit, item.visit.reading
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
            reply=_packed(item),
            own_fields=_own_fields(item),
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


def _packed(item: PageItem) -> PackedReply | None:
    visit, reading = item.visit, item.visit.reading
    # A page that a spider made up has no reply, but it may have text.
    reply = visit.reply or (Reply(visit.status or 200, [], visit.content or None) if item.text else None)
    if not reply:
        return None
    headers = [(name, value) for name, value in reply.headers if not _has_secret(value.encode(), visit.secrets)]
    html = _blob(reading.source, visit.secrets, reading.compressed) if reading else None
    body = html if reading and reading.source == reply.body else None
    if not body and reply.body is not None:
        body = _blob(reply.body, visit.secrets)
    converted = None if html and body and html.digest == body.digest else html
    return PackedReply(reply.status, headers, body, converted, visit.encoding if reading or item.text else None)


def _has_secret(data: bytes, secrets: frozenset[bytes]) -> bool:
    return any(secret in data for secret in secrets)


def _blob(data: bytes, secrets: frozenset[bytes], compressed: bytes | None = None) -> Blob:
    return Blob.of(starred(data, secrets)) if _has_secret(data, secrets) else Blob.of(data, compressed)


def _own_fields(item: PageItem) -> tuple[str, ...]:
    visit = item.visit
    if not item.text or not visit.reading:
        return ()
    content = visit.reading.content
    differs = {name: getattr(item, name) != getattr(content, name) for name in CONTENT_FIELDS}
    differs |= {"body": visit.body is not content.body, "text": item.text != (visit.cropped_text or content.body.text)}
    return tuple(name for name in differs if differs[name])


_FROM_VISIT = (
    *("lease", "status", "was_sent", "is_unchanged", "is_permanent", "sets_cookie", "is_sitemap", "failure"),
    *("is_barren", "fingerprint", "next_part", "may_follow"),
)
