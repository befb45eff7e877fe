"""Makes the text of stored pages follow their site's crop rules and their own crop."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from topicspider.analysis.body.cropping import Rule, apply_choices, apply_rules, touches
from topicspider.analysis.body.main_text import find_body
from topicspider.analysis.body.paging import join_parts
from topicspider.analysis.html.document import Document, Unreadable
from topicspider.analysis.markdown import render_text
from topicspider.analysis.markdown.merging import outlasts_crop
from topicspider.analysis.text.fingerprint import fingerprint
from topicspider.items import KEPT
from topicspider.store.pages.formatting import markdown_from_page
from topicspider.store.review.crop_rules import NOTICE_SECONDS
from topicspider.store.review.rewrites import begin_rewrite, follow_rewrite, plain_rewrite

if TYPE_CHECKING:
    from topicspider.store import Store


@dataclass(frozen=True)
class Part:
    """A stored page, which may be one of an article's several."""

    url_id: int
    document: Document
    by_rules: set[int]  # the blocks of its text before any crop of its own

    def chosen(self, crop: Mapping[str, bool]) -> set[int]:
        return apply_choices(self.document, self.by_rules, crop)

    def left_out(self, crop: Mapping[str, bool]) -> list[str]:
        chosen = self.chosen(crop)
        return [block.text for at, block in enumerate(self.document.blocks) if at not in chosen]


def parts_of(store: Store, url_id: int) -> list[Part]:
    """Empty if the page's HTML is not stored."""
    parts = []
    for part_id in store.articles.chain(url_id):
        if document := stored_document(store, part_id):
            parts.append(_part(store, part_id, document))
    return parts


def cropped_text(parts: Sequence[Part], crop: Mapping[str, bool]) -> str:
    texts = [render_text(part.document, part.chosen(crop)) for part in parts]
    return texts[0] if len(texts) == 1 else join_parts(dict.fromkeys(texts))


def follow_own_crop(store: Store, url_id: int) -> None:
    """For a page whose HTML or rules have changed since a person cropped or corrected it."""
    if store.db.value("SELECT 1 FROM edits WHERE url_id = ? AND text IS NOT NULL", [url_id]):
        edits = store.edits(url_id)
        changes = with_crop(store, url_id, parts_of(store, url_id), edits.current().crop)
        if changes["text"]:
            edits.follow_page(**changes)


def with_crop(store: Store, url_id: int, parts: list[Part], crop: dict[str, bool]) -> dict[str, Any]:
    """The changes to the page's edit that give it this crop. What a person wrote stays, but for cropped blocks."""
    edit, cropped = store.edits(url_id).current(), _beneath_corrections(store, url_id, parts, crop)
    if edit.text is None or (edit.crop and not edit.rewrite):
        return {"crop": crop, "text": cropped if crop else None}
    if not parts or not cropped:
        return {"crop": crop, "text": edit.text}
    rewrite = edit.rewrite or plain_rewrite(store, url_id, parts, edit.text)
    left_out = [text for part in parts for text in part.left_out(crop)]
    followed = follow_rewrite(store, url_id, left_out, cropped, rewrite)
    return {"crop": crop} | ({"text": edit.text} if followed["rewrite"] == rewrite and crop == edit.crop else followed)


def with_markdown(store: Store, url_id: int, written: str) -> dict[str, Any]:
    """The changes to the page's edit that give it this text. Its crop stays."""
    edit = store.edits(url_id).current()
    cropped = _beneath_corrections(store, url_id, parts_of(store, url_id) if edit.crop else [], edit.crop)
    return begin_rewrite(store, url_id, cropped, written, edit.rewrite)


def keeps_own_words(store: Store, url_id: int) -> bool:
    """Whether a person wrote something in the place of a cropped block, which no crop removes."""
    edit = store.edits(url_id).current()
    if not edit.rewrite or not (parts := parts_of(store, url_id)):
        return False
    now = markdown_from_page(store, url_id, cropped_text(parts, edit.crop))
    left_out = [text for part in parts for text in part.left_out(edit.crop)]
    return outlasts_crop(edit.rewrite["basis"], edit.rewrite["written"], now, left_out)


def may_have_spiders_text(store: Store) -> bool:
    return store.state.get("run", {}).get("spider", "topic") not in ("topic", "task")


def _beneath_corrections(store: Store, url_id: int, parts: list[Part], crop: Mapping[str, bool]) -> str:
    return cropped_text(parts, crop) if crop else store.pages.text(url_id) or ""


def apply_pending_rules(store: Store) -> None:
    """Each page is a transaction of its own, and an interrupted call is simply made again."""
    rules = store.crop_rules
    while site := rules.pending_site():
        added, withdrawn = rules.pending(site, withdrawn=False), rules.pending(site, withdrawn=True)
        for url_id in _pages_under_old_rules(store, site):
            _crop_again(store, url_id, [*added.values(), *withdrawn.values()])
        rules.settle(list(added), list(withdrawn))


def _pages_under_old_rules(store: Store, site: str) -> Iterator[int]:
    """Those that a crawl has in hand may have been cropped already, so they follow once they are stored."""
    rules = store.crop_rules
    if store.db.is_remote and store.runs.live_count():
        time.sleep(NOTICE_SECONDS)
    in_flight = rules.in_flight(site)
    yield from rules.stored_pages(site)
    while in_flight.keys() & rules.in_flight(site).keys():
        time.sleep(NOTICE_SECONDS)
    yield from in_flight.values()


def stored_document(store: Store, url_id: int) -> Document | None:
    if content := store.pages.content(url_id):
        with suppress(Unreadable):
            return Document(content.html, store.frontier.get(url_id).url, content.encoding)
    return None


def _part(store: Store, url_id: int, document: Document) -> Part:
    rules = store.crop_rules.of(document.url or "")
    return Part(url_id, document, apply_rules(document, find_body(document).blocks, list(rules.values())))


def _is_spiders_own(store: Store, url_id: int, document: Document) -> bool:
    """Whether a site's own spider supplied the stored text, which could not be made again from the page."""
    if not may_have_spiders_text(store):
        return False
    stored = store.articles.own_text(url_id) or store.pages.text(url_id)
    blocks = find_body(document).blocks
    stages = ([], *store.crop_rules.stages(document.url or ""))
    return all(stored != render_text(document, apply_rules(document, blocks, rules)) for rules in stages)


def _crop_again(store: Store, url_id: int, changed: Sequence[Rule]) -> None:
    before = store.pages.earlier(url_id)
    document = stored_document(store, url_id)
    if not before or not document or not touches(document, changed) or _is_spiders_own(store, url_id, document):
        return
    text = render_text(document, _part(store, url_id, document).by_rules)
    with store.db.transaction():
        if store.pages.earlier(url_id) != before:  # fetched meanwhile: under the new rules, or it comes up again
            return
        store.db.execute("UPDATE contents SET text = ? WHERE url_id = ?", [text, url_id])
        store.db.execute("UPDATE parts SET text = ? WHERE url_id = ?", [text, url_id])
        if before.verdict == KEPT:  # or the next visit would take the crop for a change of the page
            title = store.db.value("SELECT title FROM pages WHERE url_id = ?", [url_id])
            store.pages.amend(url_id, digest=store.duplicates.register(url_id, title, fingerprint(text)))
        articles = store.articles
        head = url_id if articles.own_text(url_id) is None else articles.join(url_id)[0]
        follow_own_crop(store, head)
        store.pages.refresh(head)
