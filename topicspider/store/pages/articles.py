"""Joins the pages of one article into the record of its first, in whatever order they arrive."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from topicspider.analysis.body.paging import join_parts, share_a_title
from topicspider.analysis.text.fingerprint import fingerprint, is_near_duplicate
from topicspider.analysis.urls.page_numbers import MAX_PARTS
from topicspider.items import DUPLICATE, IRRELEVANT, KEPT, MERGED
from topicspider.wording.reasons import Reason

if TYPE_CHECKING:
    from topicspider.store import Store


class Articles:
    def __init__(self, store: Store) -> None:
        self._store, self._db = store, store.db
        self._duplicates = store.duplicates

    def part_before(self, url_id: int) -> int | None:
        return self._db.value("SELECT url_id FROM parts WHERE next_id = ?", [url_id])

    def continues(self, url_id: int, title: str | None) -> bool:
        """Whether a page is the part that another announced. One with a title of its own is cut loose."""
        if (before := self.part_before(url_id)) is None:
            return False
        self._db.end_optimism()
        if share_a_title(self._title(before), title):
            return True
        self._db.execute("UPDATE parts SET next_id = NULL WHERE url_id = ?", [before])
        if self.own_text(url_id) is not None:  # it may have been joined on an earlier visit
            self._db.execute("UPDATE contents SET text = ? WHERE url_id = ?", [self.own_text(before), before])
            self._store.pages.refresh(self.join(before)[0])
        return False

    def own_text(self, url_id: int) -> str | None:
        return self._db.value("SELECT text FROM parts WHERE url_id = ?", [url_id])

    def twin_of(self, url_id: int, title: str | None, text: str, next_id: int) -> int | None:
        """The article that already has this page as a part, under another address such as `?page=1`."""
        rival = self.part_before(next_id)
        if rival is None or rival == url_id:
            return None
        same = is_near_duplicate(title, text, title, self.own_text(rival) or "")
        return self.chain(rival)[0] if same else None

    def is_twin(self, url_id: int, article_id: int) -> bool:
        """Whether a stored page repeats one part of an article."""
        text = self._store.pages.text(url_id) or ""
        parts = filter(None, map(self.own_text, self.chain(article_id)))
        return any(is_near_duplicate(None, text, None, part) for part in parts)

    def add_part(self, url_id: int, next_id: int | None, is_relevant: bool, text: str) -> None:
        if next_id and (self.part_before(next_id) not in (None, url_id) or self._would_not_fit(url_id, next_id)):
            next_id = None
        if next_id and not share_a_title(self._title(url_id), self._title(next_id)):
            if self.part_before(next_id):  # it was merged on an earlier visit
                self._store.frontier.queue_again([next_id])
            next_id = None
        self._save_part(url_id, next_id, is_relevant, text)
        if next_id and self.own_text(next_id) is None:
            self._adopt(next_id)

    def forget(self, url_id: int) -> None:
        """For a page that no longer continues: its former parts are judged anew, each by itself."""
        later = self.chain(url_id)[1:]
        self._db.execute("DELETE FROM parts WHERE url_id IN ?", [[url_id, *later]])
        self._store.frontier.queue_again(later)

    def follow_redirect(self, old_id: int, new_id: int) -> None:
        if self.part_before(new_id) is None:
            self._db.execute("UPDATE parts SET next_id = ? WHERE next_id = ? AND url_id <> ?", [new_id, old_id, new_id])

    def chain(self, url_id: int) -> list[int]:
        """The ids of the fetched parts of the article that `url_id` belongs to, in reading order."""
        chain = [url_id]
        while (before := self.part_before(chain[0])) and before not in chain:
            chain.insert(0, before)
        following = "SELECT b.url_id FROM parts a JOIN parts b ON b.url_id = a.next_id WHERE a.url_id = ?"
        while (after := self._db.value(following, [chain[-1]])) and after not in chain:
            chain.append(after)
        return chain

    def join(self, url_id: int) -> list[int]:
        """Rewrites the records of the article around `url_id`, and returns its chain.

        The article is kept if any of its parts is relevant.
        """
        head, *later = chain = self.chain(url_id)
        rows = self._db.dicts(
            "SELECT url_id, is_relevant, text, title, score, matched FROM parts JOIN pages USING (url_id)"
            " WHERE url_id IN ?",
            [chain],
        )
        parts = sorted(rows, key=lambda row: chain.index(row["url_id"]))
        if not later or not any(part["is_relevant"] for part in parts):
            return chain
        pages = self._store.pages
        for part_id in later:
            pages.amend(part_id, verdict=MERGED, reason=Reason("later_page"), same_as_id=head)
        text, title = join_parts(dict.fromkeys(part["text"] for part in parts)), parts[0]["title"]
        self._db.execute("UPDATE contents SET text = ? WHERE url_id = ?", [text, head])
        mark = fingerprint(text)
        original = self._duplicates.original_of(head, title, text, mark)
        pages.amend(
            head,
            verdict=DUPLICATE if original else KEPT,
            reason=Reason("duplicate") if original else None,
            same_as_id=original,
            digest=mark.digest if original else self._duplicates.register(head, title, mark),
            score=max(part["score"] or 0 for part in parts),
            matched=list(dict.fromkeys(word for part in parts for word in json.loads(part["matched"] or "[]"))),
        )
        for part_id in chain:
            pages.refresh(part_id)
        return chain

    def _title(self, url_id: int) -> str | None:
        return self._db.value("SELECT title FROM pages WHERE url_id = ?", [url_id])

    def _would_not_fit(self, url_id: int, next_id: int) -> bool:
        chain = self.chain(url_id)
        before = chain[: chain.index(url_id) + 1]
        return next_id in before or len(before) >= MAX_PARTS

    def _adopt(self, url_id: int) -> None:
        """Takes in a last page that was fetched before anything said that it is one."""
        earlier = self._store.pages.earlier(url_id)
        if not earlier or earlier.verdict not in (KEPT, IRRELEVANT, DUPLICATE):
            return
        if text := self._store.pages.text(url_id):
            self._save_part(url_id, None, earlier.verdict != IRRELEVANT, text)
        else:
            self._store.frontier.queue_again([url_id])

    def _save_part(self, url_id: int, next_id: int | None, is_relevant: bool, text: str) -> None:
        row = {"url_id": url_id, "next_id": next_id, "is_relevant": int(is_relevant), "text": text}
        self._db.upsert("parts", "url_id", row)
