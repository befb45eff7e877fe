"""A person's corrections to a page. Each names the version that the person saw, and can be undone."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

from topicspider.items import KEPT
from topicspider.store.review.history import PAGE, EditConflict, Subject
from topicspider.wording.messages import Message

if TYPE_CHECKING:
    from topicspider.store import Store

FIELDS = ("title", "author", "published", "source", "language", "text")


@dataclass(frozen=True)
class PageEdit:
    """None leaves the crawl's value."""

    version: int = 0
    label: str | None = None
    deleted: int = 0
    title: str | None = None
    author: str | None = None
    published: str | None = None
    source: str | None = None
    language: str | None = None
    text: str | None = None
    crop: dict[str, bool] = field(default_factory=dict)  # `text` follows from this and from the rewrite
    rewrite: dict[str, str] = field(default_factory=dict)  # a row of `page_rewrites`


class PageEdits:
    def __init__(self, store: Store, url_id: int) -> None:
        self._store, self._db, self._id = store, store.db, url_id
        self._row = store.frontier.get(url_id)
        self.history = store.history(Subject(PAGE, self._row.url))

    def current(self) -> PageEdit:
        columns = ", ".join(("version", "label", "deleted", *FIELDS))
        rows = self._db.dicts(f"SELECT {columns} FROM edits WHERE url_id = ?", [self._id])
        if not rows:
            return PageEdit()
        crop = self._db.value("SELECT choices FROM page_crops WHERE url_id = ?", [self._id])
        rewrites = self._db.dicts("SELECT basis, written, markdown FROM page_rewrites WHERE url_id = ?", [self._id])
        return PageEdit(**rows[0], crop=json.loads(crop or "{}"), rewrite=rewrites[0] if rewrites else {})

    def change(self, version: int, action: str, **changes: Any) -> bool:
        """Returns whether that made a difference."""
        with self._db.transaction():
            earlier = self._as_seen(version)
            edit = replace(earlier, **changes)
            if edit != earlier:
                self.history.add(action, asdict(earlier))
                self._save(replace(edit, version=version + 1))
        return edit != earlier

    def undo(self, version: int) -> None:
        with self._db.transaction():
            self._as_seen(version)
            self._save(replace(PageEdit(**self.history.take_back()), version=version + 1))

    def follow_page(self, **changes: Any) -> None:
        """For an edited page whose blocks have changed. That is no edit of a person's, and leaves the version."""
        earlier = self.current()
        if (edit := replace(earlier, **changes)) != earlier:
            self._save(edit)

    def _as_seen(self, version: int) -> PageEdit:
        edit = self.current()
        if edit.version != version:
            raise EditConflict(Message("someone else has edited this page since you opened it, so nothing was changed"))
        return edit

    def _save(self, edit: PageEdit) -> None:
        columns, was_wanted = asdict(edit), self._store.pages.label(self._id) == KEPT
        if edit.rewrite.get("markdown") != self.current().rewrite.get("markdown"):
            self._store.passages.drop(self._id)  # its links or headings may differ where its text does not
        self._db.execute("DELETE FROM page_crops WHERE url_id = ?", [self._id])
        if crop := columns.pop("crop"):
            self._db.execute("INSERT INTO page_crops VALUES (?, ?)", [self._id, json.dumps(crop)])
        self._db.execute("DELETE FROM page_rewrites WHERE url_id = ?", [self._id])
        if rewrite := columns.pop("rewrite"):
            self._db.upsert("page_rewrites", "url_id", {"url_id": self._id, **rewrite})
        self._db.upsert("edits", "url_id", {"url_id": self._id, **columns})
        if was_wanted != (edit.label == KEPT):
            self._store.rescoring.follow_label(self._id, not was_wanted)
        self._store.pages.refresh(self._id)
