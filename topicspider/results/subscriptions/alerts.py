"""What a subscription says about a change: as data, as plain text and as HTML."""

import uuid
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

from topicspider.analysis.changes.edits import Edit
from topicspider.analysis.text.snippets import snippet
from topicspider.results.changes import bracketed, marked_lines, sides, timestamp, with_pages
from topicspider.store import Store
from topicspider.store.subscriptions import Subscription
from topicspider.store.watching.changes import CHANGED, NEW, Change
from topicspider.wording.terminal import plain

_MOST_EDITS, _MOST_CHARACTERS = 30, 8000  # of one page's difference

Alert = dict[str, Any]


def alerts(store: Store, subscription: Subscription, changes: Sequence[Change]) -> Iterator[Alert]:
    """An id stands for one change of one page."""
    phrases = store.index.parse(subscription.query).phrases
    for change, page in with_pages(store, changes):
        edits = _first(change.edits)
        added, removed = sides(edits)
        yield {
            "id": stable_id(subscription, f"page {change.id}"),
            "change": change.kind,
            "url": page["url"],
            "title": page["title"],
            "snippet": snippet("\n".join(added or removed) or page["text"], phrases, page["language"]).text,
            "changed_at": timestamp(change.noticed_at),
            "reason": page["reason"] and str(page["reason"]),
            "is_back": change.is_back,
            "added": added,
            "removed": removed,
            "edits": [edit._asdict() for edit in edits],
            "more_edits": len(change.edits) - len(edits),
        } | {name: page[name] for name in ("author", "published", "source", "language", "score")}


def stable_id(subscription: Subscription, name: str) -> str:
    return str(uuid.uuid5(uuid.UUID(subscription.uid), name))


def heading(alert: Alert) -> str:
    """A new page's title stands alone."""
    title = alert["title"] or alert["url"]
    return title if alert["change"] == NEW else f"{title} ({alert['change']})"


def as_text(alert: Alert) -> str:
    lines = [plain(bracketed(*line)) for line in marked_lines(_edits(alert))] or [plain(alert["snippet"])]
    return "\n".join([*lines, *map(plain, _remarks(alert))])


def as_html(alert: Alert) -> str:
    lines = []
    for sign, pieces in marked_lines(_edits(alert)):
        tag = "del" if sign == "-" else "ins"
        words = "".join(f"<b>{escape(text)}</b>" if is_marked else escape(text) for text, is_marked in pieces)
        lines.append(f"{sign} <{tag}>{words}</{tag}>")
    lines = (lines or [escape(alert["snippet"])]) + [f"<i>{escape(remark)}</i>" for remark in _remarks(alert)]
    return "".join(f"<p>{line}</p>" for line in lines)


def _edits(alert: Alert) -> list[Edit]:
    return [Edit(**edit) for edit in alert.get("edits", [])]  # a delivery may wait from before there were any


def _remarks(alert: Alert) -> Iterator[str]:
    if alert.get("is_back"):
        yield "Back as it was, after it had gone"
    if more := alert.get("more_edits"):
        yield f"Further paragraphs that changed: {more:,}"
    if reason := alert.get("reason"):
        yield f"{'No longer kept' if alert['change'] == CHANGED else 'Gone'}: {reason}"


def _first(edits: list[Edit]) -> list[Edit]:
    first, room = [], _MOST_CHARACTERS
    for edit in edits[:_MOST_EDITS]:
        if room > 0:
            first.append(Edit(*(side and side[:_MOST_CHARACTERS] for side in edit)))
        room -= sum(len(side or "") for side in edit)
    return first
