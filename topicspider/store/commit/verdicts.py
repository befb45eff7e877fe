"""Writes a fetch's verdict and text over whatever the store held for its URL."""

from typing import Any

from topicspider.analysis.changes.difference import paragraphs_of
from topicspider.analysis.changes.edits import Edit
from topicspider.analysis.html.notices import is_rewrite
from topicspider.items import DUPLICATE, IRRELEVANT, KEPT, MERGED, Receipt
from topicspider.store import Store
from topicspider.store.commit.outcome import Outcome
from topicspider.store.pages.records import NEW_RULES, NEXT_RUN, WHEN_SENT_THERE, Earlier
from topicspider.store.watching.changes import CHANGED, GONE
from topicspider.store.watching.comparing import compare
from topicspider.wording.reasons import Reason

_MAX_NOTICE = 600


class Verdicts:
    def __init__(self, store: Store, run_began: float) -> None:
        self._store, self._pages = store, store.pages
        self._duplicates, self._articles = store.duplicates, store.articles
        self._began = run_began

    def preview(self, url_id: int, outcome: Outcome) -> None:
        """Makes the queries that saving a new page begins with, so that they can be read ahead."""
        self._pages.earlier(url_id)
        if outcome.verdict == IRRELEVANT:
            self._pages.label(url_id)
        elif outcome.verdict == KEPT and outcome.fingerprint:
            self._store.index.is_untouched(url_id)
            self._duplicates.original_of(
                url_id, outcome.title, outcome.text or "", outcome.fingerprint, outcome.canonical
            )

    def has_dwindled(self, url_id: int, outcome: Outcome) -> bool:
        """Whether a kept page has become a short notice, as of maintenance or a block, which must not replace it."""
        length = len(outcome.text or "")
        if length > _MAX_NOTICE:
            return False
        record = self._pages.record(url_id) or {}
        earlier_text = self._articles.own_text(url_id) or record.get("text") or ""
        if 3 * length >= len(earlier_text) or (outcome.difference and not outcome.difference.edits):
            return False
        return not outcome.text or not is_rewrite(record["title"], earlier_text, outcome.title, outcome.text)

    def save_unchanged(self, url_id: int, outcome: Outcome) -> Receipt:
        self._pages.amend(url_id, fetched_at=self._store.db.now(), retry=None, change=None)
        return outcome.receipt(url_id)

    def save_unread(self, url_id: int, outcome: Outcome, redirect_end: int | None = None) -> Receipt:
        """For a redirect, a failure or a refusal. None of them costs the text that an earlier fetch brought."""
        earlier = self._pages.earlier(url_id)
        retry = NEXT_RUN if outcome.failure else None if outcome.was_sent else NEW_RULES
        if redirect_end:
            self._articles.follow_redirect(url_id, redirect_end)
        if earlier and earlier.digest and retry:
            self._pages.amend(url_id, retry=retry)
        elif earlier and earlier.verdict in (KEPT, MERGED):
            gone: dict[str, Any] = dict.fromkeys(("retry", "etag", "last_modified"))
            gone |= {"change": GONE, "reason": outcome.reason, "status": outcome.status}
            if earlier.verdict == KEPT:
                gone["same_as_id"] = redirect_end
            self._pages.amend(url_id, **gone)
            if earlier.change != GONE:
                self._store.changes.add(url_id, GONE)
        else:
            is_gate = redirect_end and outcome.sets_cookie and not outcome.is_permanent
            self._save(url_id, outcome, same_as_id=redirect_end, retry=WHEN_SENT_THERE if is_gate else retry)
        return outcome.receipt(url_id)

    def save_read(self, url_id: int, outcome: Outcome, version: int) -> Receipt:
        """For a page with text. Settles its verdict: it may yet prove a duplicate, or part of an article."""
        assert outcome.text
        text = outcome.text
        if outcome.verdict == IRRELEVANT and self._pages.label(url_id) == KEPT:
            outcome = outcome.judged(KEPT)
        earlier = self._pages.earlier(url_id)
        edits = self._edits(url_id, outcome, earlier)
        columns = self._history(url_id, outcome, earlier, bool(edits))
        next_row = self._store.frontier.find(outcome.next_part) if outcome.next_part else None
        next_id = (next_row.moved_to or next_row.id) if next_row else None
        is_later_part = self._articles.continues(url_id, outcome.title)
        original = None if is_later_part else self._original_of(url_id, outcome, next_id)
        is_part = is_later_part or bool(next_id and not original)
        if original:
            outcome = outcome.judged(DUPLICATE, Reason("duplicate"), self._store.frontier.get(original).url)
        elif outcome.verdict == KEPT and outcome.fingerprint:
            columns["digest"] = self._duplicates.register(url_id, outcome.title, outcome.fingerprint)
        if earlier:
            self._store.replies.supersede(url_id, version)
        self._save(url_id, outcome, same_as_id=original, **columns)
        self._pages.save_content(url_id, text, version, outcome.canonical, outcome.own_fields)
        if earlier and (edits or earlier.change == GONE):
            self._announce(url_id, earlier, outcome, edits)
        elif is_later_part and not earlier:
            self._announce_part(url_id, text)
        receipt = outcome.receipt(url_id)
        if is_part:
            self._articles.add_part(url_id, next_id, outcome.verdict == KEPT, text)
            receipt = self._join(url_id, columns)
        elif earlier:
            self._articles.forget(url_id)
        if earlier and (columns["change"] or receipt.verdict not in (KEPT, MERGED)):
            # Its copies were dropped for a text that is no longer kept.
            self._store.frontier.queue_again(self._pages.standing_for(url_id, DUPLICATE))
        if is_part:
            self._pages.refresh(url_id)
        elif earlier or receipt.verdict == KEPT:
            self._pages.refresh_as_saved(url_id, outcome.url, receipt.verdict, text, outcome.columns)
        return receipt

    def _save(self, url_id: int, outcome: Outcome, **columns: Any) -> None:
        self._pages.save(url_id, outcome.verdict, outcome.reason, **outcome.columns, **columns)

    def _edits(self, url_id: int, outcome: Outcome, earlier: Earlier | None) -> list[Edit]:
        if not earlier or not earlier.digest:
            return []
        if difference := outcome.difference or compare(self._store, url_id, outcome):
            return difference.edits
        is_same = outcome.fingerprint and earlier.digest.partition("/")[0] == outcome.fingerprint.digest
        return [] if is_same else [Edit(None, line) for line in paragraphs_of(outcome.text)]  # its text was pruned

    def _announce(self, url_id: int, earlier: Earlier, outcome: Outcome, edits: list[Edit]) -> None:
        """An article's changes are its first page's. A page that was never kept has none: it may be new."""
        head = self._articles.chain(url_id)[0]
        is_of_collection = earlier.verdict in (KEPT, MERGED) or outcome.verdict == KEPT
        if is_of_collection and (edits or head == url_id) and self._store.changes.knows(head):
            self._store.changes.add(head, CHANGED, edits)

    def _announce_part(self, url_id: int, text: str) -> None:
        """For an article that a revisit has found to go on."""
        head = self._pages.record(self._articles.chain(url_id)[0])
        if head and head["verdict"] == KEPT and head["found_at"] < self._began <= head["fetched_at"]:
            self._store.changes.add(head["id"], CHANGED, [Edit(None, line) for line in paragraphs_of(text)])

    def _history(self, url_id: int, outcome: Outcome, earlier: Earlier | None, has_changed: bool) -> dict[str, Any]:
        digest = outcome.fingerprint.digest if outcome.fingerprint else None
        if not earlier or not earlier.digest:
            return {"digest": digest, "change": None}
        if not has_changed:
            part_text = self._articles.own_text(url_id)
            # A later page of its article may have been found changed earlier in this run.
            change = "changed" if part_text and earlier.found_at < self._began < earlier.changed_at else None
            return {"digest": digest, "change": change, "found_at": earlier.found_at, "changed_at": earlier.changed_at}
        return {"digest": digest, "change": "changed", "found_at": earlier.found_at}

    def _original_of(self, url_id: int, outcome: Outcome, next_id: int | None) -> int | None:
        title, text = outcome.title, outcome.text or ""
        if next_id:  # a first page is compared with other pages once its article has been joined
            return self._articles.twin_of(url_id, title, text, next_id)
        if outcome.verdict != KEPT or not outcome.fingerprint:
            return None
        original = self._duplicates.original_of(url_id, title, text, outcome.fingerprint, outcome.canonical)
        if original and self._duplicates.hand_over(original, url_id, outcome.canonical):
            self._store.changes.note_move(original, url_id, self._began)
            self._pages.refresh(original)
            return None
        return original

    def _join(self, url_id: int, columns: dict[str, Any]) -> Receipt:
        head = self._articles.join(url_id)[0]
        if "changed_at" not in columns:
            self._pages.amend(head, changed_at=self._store.db.now())
        if columns["change"]:
            self._pages.amend(head, change=columns["change"])
        self._pages.hold_back(head)
        record = self._pages.record(url_id)
        assert record
        return Receipt(url_id, record["crawl_verdict"], record["reason"], record["same_as"], article_id=head)
