"""Writes a fetch's outcome over whatever the store held for its URL."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from topicspider.items import DUPLICATE, IRRELEVANT, KEPT, MERGED, PageItem
from topicspider.store.pages.records import NEW_RULES, NEXT_RUN, WHEN_SENT_THERE, Earlier

if TYPE_CHECKING:
    from topicspider.store import Store

_MAX_NOTICE = 600


class Outcomes:
    def __init__(self, store: Store, run_began: float) -> None:
        self._store, self._pages = store, store.pages
        self._duplicates, self._articles = store.duplicates, store.articles
        self._began = run_began

    def has_dwindled(self, item: PageItem) -> bool:
        """Whether a kept page has become a short notice, as of maintenance or a block, which must not replace it."""
        length, url_id = len(item.text or ""), item.visit.url_id
        if length > _MAX_NOTICE:
            return False
        earlier_text = self._articles.own_text(url_id) or (self._pages.record(url_id) or {}).get("text") or ""
        return 3 * length < len(earlier_text)

    def save_unchanged(self, item: PageItem) -> None:
        self._pages.amend(item.visit.url_id, fetched_at=self._store.db.now(), retry=None, change=None)

    def save_unread(self, item: PageItem, redirect_end: int | None = None) -> None:
        """For a redirect, a failure or a refusal. None of them costs the text that an earlier fetch brought."""
        visit, url_id = item.visit, item.visit.url_id
        earlier = self._pages.earlier(url_id)
        retry = NEXT_RUN if visit.setback else None if visit.was_sent else NEW_RULES
        if redirect_end:
            self._articles.follow_redirect(url_id, redirect_end)
        if earlier and earlier.digest and retry:
            self._pages.amend(url_id, retry=retry)
        elif earlier and earlier.verdict in (KEPT, MERGED):
            gone = {
                "change": "gone",
                "reason": item.reason,
                "status": visit.status,
                "etag": None,
                "last_modified": None,
            }
            if earlier.verdict == KEPT:
                gone["same_as_id"] = redirect_end
            self._pages.amend(url_id, fetched_at=self._store.db.now(), retry=None, **gone)
        else:
            is_gate = redirect_end and visit.sets_cookie and not visit.is_permanent
            self._pages.save(item, same_as_id=redirect_end, retry=WHEN_SENT_THERE if is_gate else retry)

    def save_read(self, item: PageItem) -> None:
        """For a page with text. Settles its verdict: it may yet prove a duplicate, or part of an article."""
        visit, url_id = item.visit, item.visit.url_id
        if item.verdict == IRRELEVANT and self._pages.label(url_id) == KEPT:
            item.decide(KEPT)
        earlier = self._pages.earlier(url_id)
        columns = self._history(item, earlier)
        next_row = self._store.frontier.find(visit.next_part) if visit.next_part else None
        next_id = (next_row.moved_to or next_row.id) if next_row else None
        is_later_part = self._articles.part_before(url_id) is not None
        original = None if is_later_part else self._original_of(item, next_id)
        is_part = is_later_part or bool(next_id and not original)
        if original:
            item.decide(DUPLICATE, "the same text as another page").same_as = self._store.frontier.get(original).url
        elif item.verdict == KEPT and visit.fingerprint:
            columns["digest"] = self._duplicates.register(url_id, item.title, visit.fingerprint)
        self._pages.save(item, same_as_id=original, **columns)
        if item.verdict == KEPT or is_part:
            self._pages.save_content(item)
        elif earlier:
            self._pages.drop_content(url_id)
        if is_part:
            self._join(item, next_id, columns)
        elif earlier:
            self._articles.forget(url_id)
        if earlier and (columns["change"] or item.verdict not in (KEPT, MERGED)):
            # Its copies were dropped for a text that is no longer kept.
            self._store.frontier.queue_again(self._pages.standing_for(url_id, DUPLICATE))
        if earlier or item.verdict == KEPT:
            self._pages.refresh(url_id)

    def _history(self, item: PageItem, earlier: Earlier | None) -> dict[str, Any]:
        digest = item.visit.fingerprint.digest if item.visit.fingerprint else None
        if not earlier or not earlier.digest:
            return {"digest": digest, "change": None}
        part_text = self._articles.own_text(item.visit.url_id)
        is_same = earlier.digest.partition("/")[0] == digest if part_text is None else part_text == item.text
        if is_same:
            # A later page of its article may have been found changed earlier in this run.
            change = "changed" if part_text and earlier.found_at < self._began < earlier.changed_at else None
            return {"digest": digest, "change": change, "found_at": earlier.found_at, "changed_at": earlier.changed_at}
        return {"digest": digest, "change": "changed", "found_at": earlier.found_at}

    def _original_of(self, item: PageItem, next_id: int | None) -> int | None:
        visit = item.visit
        if next_id:  # a first page is compared with other pages once its article has been joined
            return self._articles.twin_of(item, next_id)
        if item.verdict != KEPT or not visit.fingerprint:
            return None
        canonical = visit.reading.outline.canonical if visit.reading else None
        original = self._duplicates.original_of(visit.url_id, item.title, item.text or "", visit.fingerprint, canonical)
        if original and self._duplicates.hand_over(original, visit.url_id):
            self._pages.drop_content(original)
            self._pages.refresh(original)
            return None
        return original

    def _join(self, item: PageItem, next_id: int | None, columns: dict[str, Any]) -> None:
        self._articles.add_part(item, next_id)
        head = item.visit.article_id = self._articles.join(item.visit.url_id)[0]
        if "changed_at" not in columns:
            self._pages.amend(head, changed_at=self._store.db.now())
        if columns["change"]:
            self._pages.amend(head, change=columns["change"])
        record = self._pages.record(item.visit.url_id)
        assert record
        item.decide(record["crawl_verdict"], record["reason"]).same_as = record["same_as"]
