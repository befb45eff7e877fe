"""Writes what a new extraction has made of a stored reply."""

from typing import Any

from topicspider.analysis.text.fingerprint import fingerprint
from topicspider.items import IRRELEVANT, KEPT, SKIPPED
from topicspider.store import Store
from topicspider.store.pages.records import decoded
from topicspider.store.pages.replies import Version
from topicspider.wording.reasons import Reason

_GAVE_NO_TEXT = ("no_text", "other_type", "mislabelled", "no_content_type", "pdf_", "document_")


class Rereading:
    def __init__(self, store: Store) -> None:
        self._store, self._db, self._pages = store, store.db, store.pages

    def candidates(self) -> list[tuple[int, str]]:
        """The id and URL of each page that was judged, or whose reply gave no text when it was fetched."""
        rows = self._db.rows(
            "SELECT id, url, verdict, reason, EXISTS (SELECT 1 FROM contents WHERE url_id = id) FROM pages"
            " JOIN urls ON id = url_id WHERE verdict NOT IN ('redirect', 'failed')"
            " AND EXISTS (SELECT 1 FROM replies WHERE url_id = id AND body IS NOT NULL) ORDER BY id"
        )
        is_topic_crawl = self._store.state.get("run", {}).get("spider", "topic") == "topic"
        return [
            (url_id, url)
            for url_id, url, verdict, reason, has_text in rows
            if (
                has_text
                if verdict != SKIPPED
                else is_topic_crawl and not has_text and (reason or "").startswith(_GAVE_NO_TEXT)
            )
        ]

    def save(self, version: Version, text: str | None, fields: dict[str, Any]) -> int | None:
        """Returns the id of the record that has changed, if one has. With no `text`, the stored one stays."""
        url_id, articles = version.url_id, self._store.articles
        [page] = map(decoded, self._db.dicts("SELECT * FROM pages WHERE url_id = ?", [url_id]))
        old_text = self._store.replies.text(version)
        text = text or old_text or ""
        if text == old_text and all(page[name] == value for name, value in fields.items()):
            return None
        if page["verdict"] == SKIPPED:
            self._pages.save_content(url_id, text, version.number)
            self._pages.amend(url_id, verdict=IRRELEVANT, reason=Reason("awaits_rescore"))
        for table in ("contents", "parts"):
            self._db.execute(f"UPDATE {table} SET text = ? WHERE url_id = ?", [text, url_id])
        mark, title = fingerprint(text), fields.get("title", page["title"])
        digest = self._store.duplicates.register(url_id, title, mark) if page["verdict"] == KEPT else mark.digest
        self._pages.amend(url_id, digest=digest, **fields)  # or the next visit would find the page changed
        head = url_id if articles.own_text(url_id) is None else articles.join(url_id)[0]
        self._pages.refresh(head)
        return head
