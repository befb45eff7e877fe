"""What is new, changed and gone in a crawl, as the command, the console and the MCP server tell it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from topicspider.analysis.changes.difference import paragraphs_of
from topicspider.analysis.changes.edits import Edit, Pieces
from topicspider.analysis.fields.dates import parse_date
from topicspider.analysis.urls import normalise
from topicspider.errors import UserError
from topicspider.store import Store
from topicspider.store.pages.replies import Version
from topicspider.store.watching.changes import CHANGED, GONE, KINDS, NEW, Change
from topicspider.wording.messages import Message
from topicspider.wording.reasons import load_reason

_BATCH = 200
_AGE = re.compile(r"(\d{1,6}) ?(m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?)(?: ago)?")
_SECONDS = {"m": 60, "h": 3600, "d": 86400, "w": 604800}
_CONTEXT = 80  # characters on each side of the changed words


def find_changes(store: Store, since: str | None = None) -> list[Change]:
    """One for each page, from the latest run or from a typed date or age on: changed pages, gone ones, new ones."""
    times = (parse_since(since, store.db.now()),) if since else store.changes.latest_run()
    found = store.changes.by_page(*store.changes.span(*times))
    return sorted(found, key=lambda change: (CHANGED, GONE, NEW).index(change.kind))


def parse_since(typed: str, now: float) -> float:
    """A date without a zone is the machine's."""
    if age := _AGE.fullmatch(typed.strip().lower()):
        return now - int(age[1]) * _SECONDS[age[2][0]]
    if not (moment := parse_date(typed)):
        raise UserError(Message("{value!r} is neither a date such as 2026-05-17 nor an age such as 7d", value=typed))
    return datetime.fromisoformat(moment).timestamp()


def counts_of(changes: Sequence[Change]) -> dict[str, int]:
    counts = Counter(change.kind for change in changes)
    return {kind: counts[kind] for kind in KINDS}


def tally(changes: Sequence[Change]) -> Message:
    return Message("{new:,} new, {changed:,} changed, {gone:,} gone", **counts_of(changes))


def with_pages(store: Store, changes: Sequence[Change]) -> Iterator[tuple[Change, dict[str, Any]]]:
    """A page's `reason` says why it is gone, or why it is no longer kept."""
    for start in range(0, len(changes), _BATCH):
        batch = changes[start : start + _BATCH]
        pages = store.changes.pages(batch)
        for change in batch:
            page = pages[change.url_id]
            is_told = change.kind == GONE or page["verdict"] != "kept"
            yield change, page | {"reason": load_reason(page["reason"]) if is_told else None}


def as_json(change: Change, page: dict[str, Any]) -> dict[str, Any]:
    """All of a new page counts as added, and all of a gone one as removed."""
    added, removed = sides(change.edits)
    return {
        "url": page["url"],
        "change": change.kind,
        "title": page["title"],
        "changed_at": timestamp(change.noticed_at),
        "reason": page["reason"] and str(page["reason"]),
        "added": paragraphs_of(page["text"]) if change.kind == NEW else added,
        "removed": paragraphs_of(page["text"]) if change.kind == GONE else removed,
    }


def sides(edits: Sequence[Edit]) -> tuple[list[str], list[str]]:
    """The added paragraphs, and the removed ones."""
    return [edit.added for edit in edits if edit.added], [edit.removed for edit in edits if edit.removed]


def marked_lines(edits: Sequence[Edit]) -> Iterator[tuple[str, Pieces]]:
    """Each paragraph after its sign, - or +. A long one is cut down to what stands around its changed words."""
    for edit in edits:
        for sign, pieces in zip("-+", edit.marked(), strict=True):
            if pieces:
                yield sign, _shortened(pieces) if any(is_marked for _, is_marked in pieces) else pieces


def bracketed(sign: str, pieces: Pieces) -> str:
    """In the notation of wdiff, for where there is no colour."""
    opening, closing = ("[-", "-]") if sign == "-" else ("{+", "+}")
    return f"{sign} " + "".join(f"{opening}{text}{closing}" if is_marked else text for text, is_marked in pieces)


def versions_of(store: Store, url: str) -> list[Version]:
    """Those that have a text, oldest first."""
    try:
        row = store.frontier.find(normalise(url.strip()))
    except ValueError:
        row = None
    versions = [version for version in store.replies.versions(row.id) if version.has_text] if row else []
    if not versions:
        raise UserError(Message("{crawl} holds no text of {url}", crawl=store.name, url=url))
    return versions


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def _shortened(pieces: Pieces) -> Pieces:
    shortened = []
    for place, (text, is_marked) in enumerate(pieces):
        if not is_marked and len(text) > 3 * _CONTEXT:
            head = re.sub(r" \S{1,20}$", " ", text[:_CONTEXT]) if place else ""
            tail = re.sub(r"^\S{1,20} ", " ", text[-_CONTEXT:]) if place < len(pieces) - 1 else ""
            text = f"{head}…{tail}"
        shortened.append((text, is_marked))
    return shortened
