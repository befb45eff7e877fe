"""Compares a fetched page with the stored one, like with like."""

from __future__ import annotations

from typing import TYPE_CHECKING

from topicspider.analysis.body.cropping import apply_rules
from topicspider.analysis.changes.difference import Difference, Text, difference
from topicspider.analysis.extraction import extract_document
from topicspider.analysis.markdown import render_text
from topicspider.store.review.crops import stored_document

if TYPE_CHECKING:
    from topicspider.store import Store
    from topicspider.store.commit.outcome import Outcome


def preview(store: Store, url_id: int) -> None:
    """Makes the queries that `compare` begins with, so that they can be read ahead."""
    store.replies.preview(url_id)
    store.visits.streaks(url_id)


def compare(store: Store, url_id: int, outcome: Outcome) -> Difference | None:
    """None if no text is stored. What a newer extractor or a crop rule makes of the same page is no difference."""
    versions = store.replies.versions(url_id)
    current = next((version for version in versions if version.is_current), None)
    if not current or not outcome.text:
        return None
    stored, fetched = Text(current.title, store.replies.text(current) or ""), Text(outcome.title, outcome.text)
    if stored == fetched or (outcome.reply and store.replies.is_same_page(url_id, outcome.reply)):
        return Difference([], {})
    if outcome.reply and store.replies.lacks_original(url_id, outcome.reply):
        return Difference([], {})  # comparisons start from this reply
    streaks = store.visits.streaks(url_id)
    found = difference(stored, fetched, streaks)
    own = outcome.own_fields  # not the stored ones: format 1 does not say which a site's spider had set
    if not found.edits or not outcome.is_page or "text" in own or not (document := stored_document(store, url_id)):
        return found
    page, rules = extract_document(document), list(store.crop_rules.of(outcome.url).values())
    text = render_text(document, apply_rules(document, page.body.blocks, rules)) if rules else page.text
    today = Text(stored.title if "title" in own else page.title, text)
    return found if today == stored else difference(today, fetched, streaks)
