"""What each URL answered, visit after visit. A reply is a fact: no verdict changes or removes it."""

from __future__ import annotations

import hashlib
import json
from typing import NamedTuple

from topicspider.analysis.formats.compression import compress, decompress
from topicspider.items import Reply
from topicspider.store.db.database import Database, Row

_OWN_TEXT = "SELECT coalesce(parts.text, contents.text) FROM contents LEFT JOIN parts USING (url_id) WHERE url_id = ?"
_CURRENT_REPLY = "SELECT body, converted, headers FROM contents JOIN replies USING (url_id, version) WHERE url_id = ?"


class Blob(NamedTuple):
    digest: str
    compressed: bytes

    @classmethod
    def of(cls, data: bytes, compressed: bytes | None = None) -> Blob:
        return cls(hashlib.sha256(data).hexdigest()[:32], compressed or compress(data))


class PackedReply(NamedTuple):
    """A reply that is ready to be written."""

    status: int
    headers: list[tuple[str, str]]
    body: Blob | None
    converted: Blob | None
    encoding: str | None


class Version(NamedTuple):
    """One of a URL's replies. `Replies.sent`, `converted` and `text` give the rest of it."""

    url_id: int
    number: int
    fetched_at: float  # when it was first seen
    status: int
    title: str | None
    has_text: bool  # it was taken for the page, as an error, a redirect or a wall is not
    is_current: bool  # the page's record has its text


class Replies:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, url_id: int, reply: PackedReply) -> int:
        """Returns the version's number. If nothing but headers differ from the last one, that is the last one's."""
        blobs = (reply.body, reply.converted)
        digests = [blob and blob.digest for blob in blobs]
        number, headers, *essence = self.latest(url_id) or (0, "[]")
        if essence == [reply.status, *digests] and _location(json.loads(headers)) == _location(reply.headers):
            return number
        for blob in filter(None, blobs):
            self._save(blob)
        self._db.execute(
            "INSERT INTO replies VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL)",
            [url_id, number + 1, self._db.now(), reply.status, json.dumps(reply.headers), *digests, reply.encoding],
        )
        return number + 1

    def latest(self, url_id: int) -> Row | None:
        """Its number and headers, and what makes it differ from another."""
        select = (
            "SELECT version, headers, status, body, converted FROM replies WHERE url_id = ? ORDER BY 1 DESC LIMIT 1"
        )
        return self._db.row(select, [url_id])

    def preview(self, url_id: int) -> None:
        """Makes the queries on a page's current version, so that they can be read ahead."""
        self.versions(url_id)
        for select in (_OWN_TEXT, _CURRENT_REPLY):
            self._db.rows(select, [url_id])

    def is_same_page(self, url_id: int, reply: PackedReply) -> bool:
        """Whether `reply` has the current version's very HTML or, whatever was made of it, its very document."""
        body, converted, is_document = self._stored(url_id)
        html = reply.converted or reply.body
        if html and html.digest == (converted or body):
            return True
        return is_document and reply.body is not None and reply.body.digest == body

    def lacks_original(self, url_id: int, reply: PackedReply) -> bool:
        """Format 1 kept only the HTML that was made of a PDF or of plain text, so that cannot be converted again."""
        _, converted, is_document = self._stored(url_id)
        return is_document and not converted and reply.converted is not None

    def _stored(self, url_id: int) -> tuple[str | None, str | None, bool]:
        """The digests of the current body and of its conversion, and whether it is a document and no web page."""
        [(body, converted, headers)] = self._db.rows(_CURRENT_REPLY, [url_id])
        label = next((value for name, value in json.loads(headers) if name.lower() == "content-type"), "")
        return body, converted, bool(label) and "html" not in label.lower()

    def supersede(self, url_id: int, number: int) -> None:
        """Before a page gets the text of version `number`, leaves its present text with the version that gave it."""
        current = self._current(url_id)
        if current not in (None, number):
            self._save(text := Blob.of(self._db.value(_OWN_TEXT, [url_id]).encode()))
            self._db.execute(
                "UPDATE replies SET text = ?, title = (SELECT title FROM pages WHERE url_id = ?)"
                " WHERE url_id = ? AND version = ?",
                [text.digest, url_id, url_id, current],
            )

    def versions(self, url_id: int) -> list[Version]:
        """The oldest first."""
        current = self._current(url_id)
        rows = self._db.rows(
            "SELECT version, replies.fetched_at, replies.status, replies.title, pages.title, text"
            " FROM replies JOIN pages USING (url_id) WHERE url_id = ? ORDER BY version",
            [url_id],
        )
        return [
            Version(url_id, number, at, status, title, has_text=True, is_current=True)
            if number == current
            else Version(url_id, number, at, status, old_title, has_text=bool(text), is_current=False)
            for number, at, status, old_title, title, text in rows
        ]

    def text(self, version: Version) -> str | None:
        """As it was extracted. For a part of an article it is that part's alone."""
        if version.is_current:
            return self._db.value(_OWN_TEXT, [version.url_id])
        text = self._load("text", version)
        return None if text is None else text.decode()

    def sent(self, version: Version) -> Reply:
        select = "SELECT headers FROM replies WHERE url_id = ? AND version = ?"
        headers = json.loads(self._db.value(select, [version.url_id, version.number]))
        return Reply(version.status, [(name, value) for name, value in headers], self._load("body", version))

    def converted(self, version: Version) -> tuple[bytes, str] | None:
        """The HTML that was made of the reply, and its encoding."""
        if (html := self._load("converted", version)) is None:
            return None
        select = "SELECT encoding FROM replies WHERE url_id = ? AND version = ?"
        return html, self._db.value(select, [version.url_id, version.number])

    def set_html(self, version: Version, converted: bytes | None, encoding: str) -> None:
        """For a reply that has been converted or decoded anew."""
        blob = None if converted is None else Blob.of(converted)
        if blob:
            self._save(blob)
        self._db.execute(
            "UPDATE replies SET converted = ?, encoding = ? WHERE url_id = ? AND version = ?",
            [blob and blob.digest, encoding, version.url_id, version.number],
        )

    def _current(self, url_id: int) -> int | None:
        return self._db.value("SELECT version FROM contents WHERE url_id = ?", [url_id])

    def _save(self, blob: Blob) -> None:
        self._db.execute("INSERT INTO blobs VALUES (?, ?) ON CONFLICT DO NOTHING", blob)

    def _load(self, column: str, version: Version) -> bytes | None:
        select = f"SELECT compressed FROM replies JOIN blobs ON digest = {column} WHERE url_id = ? AND version = ?"
        compressed = self._db.value(select, [version.url_id, version.number])
        return None if compressed is None else decompress(compressed)


def _location(headers: list[tuple[str, str]]) -> str | None:
    return dict(headers).get("Location")
