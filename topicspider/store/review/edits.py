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
    crop: dict[str, bool] = field(default_factory=dict)  # if there is one, `text` follows from it


class PageEdits:
    def __init__(self, store: Store, url_id: int) -> None:
        self._store, self._db, self._id = store, store.db, url_id
        self._row = store.frontier.get(url_id)
        self.history = store.history(Subject(PAGE, self._row.url))

    def current(self) -> PageEdit:
        columns = ", ".join(("version", "label", "deleted", *FIELDS))
        rows = self._db.dicts(f"SELECT {columns} FROM edits WHERE url_id = ?", [self._id])
        return PageEdit(**rows[0], crop=page_crop(self._store, self._id)) if rows else PageEdit()

    def change(self, version: int, action: str, **changes: Any) -> None:
        with self._db.transaction():
            earlier = self._as_seen(version)
            edit = replace(earlier, **changes)
            if edit != earlier:
                self.history.add(action, asdict(earlier))
                self._save(replace(edit, version=version + 1))

    def undo(self, version: int) -> None:
        with self._db.transaction():
            self._as_seen(version)
            self._save(replace(PageEdit(**self.history.take_back()), version=version + 1))

    def follow_crop(self, text: str) -> None:
        """For a cropped page whose blocks have changed. That is no edit of a person's, and leaves the version."""
        self._db.execute("UPDATE edits SET text = ? WHERE url_id = ?", [text, self._id])
        self._store.pages.refresh(self._id)

    def _as_seen(self, version: int) -> PageEdit:
        edit = self.current()
        if edit.version != version:
            raise EditConflict(Message("someone else has edited this page since you opened it, so nothing was changed"))
        return edit

    def _save(self, edit: PageEdit) -> None:
        columns, was_wanted = asdict(edit), self._store.pages.label(self._id) == KEPT
        self._db.execute("DELETE FROM page_crops WHERE url_id = ?", [self._id])
        if crop := columns.pop("crop"):
            self._db.execute("INSERT INTO page_crops VALUES (?, ?)", [self._id, json.dumps(crop)])
        self._db.upsert("edits", "url_id", {"url_id": self._id, **columns})
        if was_wanted != (edit.label == KEPT):
            self._store.rescoring.follow_label(self._id, not was_wanted)
        self._store.pages.refresh(self._id)


def page_crop(store: Store, url_id: int) -> dict[str, bool]:
    return json.loads(store.db.value("SELECT choices FROM page_crops WHERE url_id = ?", [url_id]) or "{}")
