"""Each URL's outcome, and the text of the pages that were judged."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from w3lib.encoding import to_unicode

from topicspider.analysis.formats.compression import decompress
from topicspider.items import KEPT, PageItem
from topicspider.store.db.database import Database, Row
from topicspider.store.frontier.urls import DONE, UNFOLLOWED, URLS_OF_HOST
from topicspider.store.index.words import Entry, WordIndex
from topicspider.wording.reasons import Reason, dump_reason, load_reason

# When a page that was not read gets another chance.
NEXT_RUN = "run"
NEW_RULES = "rules"
WHEN_SENT_THERE = "gate"  # a redirect that sets a cookie, which each run needs anew

_JSON_COLUMNS = ("matched", "keywords", "images", "extra", "detail")
_BATCH = 200


class Earlier(NamedTuple):
    """What the store held for a URL before its latest fetch."""

    verdict: str
    digest: str | None
    found_at: float
    changed_at: float
    change: str | None


class SavedHtml(NamedTuple):
    """What a page's text was taken from: its reply, or the HTML that was made of that."""

    body: bytes
    encoding: str

    @property
    def html(self) -> str:
        return to_unicode(self.body, self.encoding).removeprefix("\ufeff")


class Pages:
    def __init__(self, db: Database, index: WordIndex) -> None:
        self._db, self._index = db, index
        self._to_refresh: dict[int, Entry | None] | None = None

    def earlier(self, url_id: int) -> Earlier | None:
        row = self._db.row("SELECT verdict, digest, found_at, changed_at, change FROM pages WHERE url_id = ?", [url_id])
        return Earlier(*row) if row else None

    def save(self, url_id: int, verdict: str, reason: Reason | None, **columns: Any) -> None:
        """Writes an outcome in place of any earlier one."""
        times = dict.fromkeys(("found_at", "fetched_at", "changed_at"), self._db.now())
        row = {"url_id": url_id, "verdict": verdict, "reason": dump_reason(reason)}
        self._db.upsert("pages", "url_id", _BLANK_ROW | times | row | columns)

    def skip_unfollowed(self, urls: list[str], reason: Reason) -> None:
        """Ends those of these URLs that nothing has asked for."""
        chosen = f"url IN ? AND state = {UNFOLLOWED}"
        self._db.execute(
            "INSERT INTO pages (url_id, verdict, reason, found_at, fetched_at, changed_at)"
            f" SELECT id, 'skipped', ?, ?, ?, ? FROM urls WHERE {chosen} ON CONFLICT DO NOTHING",
            [dump_reason(reason), *[self._db.now()] * 3, urls],
        )
        self._db.execute(f"UPDATE urls SET state = {DONE} WHERE {chosen}", [urls])

    def amend(self, url_id: int, **columns: Any) -> None:
        if "reason" in columns:
            columns["reason"] = dump_reason(columns["reason"])
        assignments = ", ".join(f"{name} = ?" for name in columns)
        values = [_json(value) if name in _JSON_COLUMNS else value for name, value in columns.items()]
        self._db.execute(f"UPDATE pages SET {assignments} WHERE url_id = ?", [*values, url_id])

    def save_content(
        self, url_id: int, text: str, version: int, canonical: str | None = None, own_fields: Sequence[str] = ()
    ) -> None:
        row = {"url_id": url_id, "text": _storable(text), "version": version, "canonical": _storable(canonical)}
        self._db.upsert("contents", "url_id", row | {"own_fields": " ".join(own_fields) or None})

    def refresh(self, url_id: int, entry: Entry | None = None) -> None:
        """Must follow every change to a page's verdict, text, fields or edits, in the same transaction."""
        if self._to_refresh is None:
            self._index.reindex({url_id: entry})
        else:
            self._to_refresh[url_id] = entry

    def refresh_as_saved(self, url_id: int, url: str, verdict: str, text: str, columns: Mapping[str, Any]) -> None:
        """Like `refresh`, for a page that has just been saved like this. A new page's record is not read back."""
        if not self._index.is_untouched(url_id):
            self.refresh(url_id)
        elif verdict == KEPT:
            title, language, published = (columns.get(name) or None for name in ("title", "language", "published"))
            self.refresh(url_id, Entry(url, title, _storable(text), language, published))

    @contextmanager
    def refreshing_together(self) -> Iterator[None]:
        """Puts the refreshes off until the end of the block, where they share one query."""
        entries: dict[int, Entry | None] = {}
        outer, self._to_refresh = self._to_refresh, entries
        try:
            yield
        finally:
            self._to_refresh = outer
        self._index.reindex(entries)

    def text(self, url_id: int) -> str | None:
        """The text of any page that was judged, kept or not, without people's edits."""
        return self._db.value("SELECT text FROM contents WHERE url_id = ?", [url_id])

    def own_fields(self, url_id: int) -> list[str]:
        return (self._db.value("SELECT own_fields FROM contents WHERE url_id = ?", [url_id]) or "").split()

    def content(self, url_id: int) -> SavedHtml | None:
        row = self._db.row(
            "SELECT compressed, encoding FROM contents JOIN replies USING (url_id, version)"
            " JOIN blobs ON digest = coalesce(converted, body) WHERE url_id = ?",
            [url_id],
        )
        return SavedHtml(decompress(row[0]), row[1]) if row else None

    def saved(self, host_ids: list[int]) -> Iterator[tuple[int, SavedHtml]]:
        select = "SELECT url_id FROM contents JOIN urls ON id = url_id WHERE host_id IN ? ORDER BY 1"
        for url_id in self._db.column(select, [host_ids]) if host_ids else ():
            if content := self.content(url_id):
                yield url_id, content

    def label(self, url_id: int) -> str | None:
        return self._db.value("SELECT label FROM edits WHERE url_id = ?", [url_id])

    def record(self, url_id: int) -> dict[str, Any] | None:
        """One row of the view `records`: the page as users see it."""
        return next(map(decoded, self._db.dicts("SELECT * FROM records WHERE id = ?", [url_id])), None)

    def records(self, kept_only: bool = True) -> Iterator[dict[str, Any]]:
        """Streams the records in the order in which their URLs were found."""
        last_id = 0
        while ids := self._db.column("SELECT url_id FROM pages WHERE url_id > ? ORDER BY 1 LIMIT ?", [last_id, _BATCH]):
            for row in self._db.dicts("SELECT * FROM records WHERE id IN ? ORDER BY id", [ids]):
                if row["verdict"] == KEPT or not kept_only:
                    yield decoded(row)
            last_id = ids[-1]

    def best(self, count: int) -> list[dict[str, Any]]:
        best = "SELECT * FROM records WHERE crawl_verdict = 'kept' AND verdict = 'kept' ORDER BY score DESC LIMIT ?"
        return [decoded(row) for row in self._db.dicts(best, [count])]

    def counts(self) -> dict[str, int]:
        """Pages by verdict, with people's labels applied."""
        counts: dict[str, int] = dict(self._db.rows("SELECT verdict, count(*) FROM pages GROUP BY verdict"))
        edited = "SELECT crawl_verdict, verdict FROM records WHERE id IN (SELECT url_id FROM edits)"
        for by_crawl, shown in self._db.rows(edited):
            counts[by_crawl] -= 1
            counts[shown] = counts.get(shown, 0) + 1
        return counts

    def commonest_troubles(self, count: int) -> list[Row]:
        """The verdicts and reasons of pages that could not be read, each with how often it occurs."""
        rows = self._db.rows(
            "SELECT verdict, reason, count(*) FROM pages WHERE verdict IN ('skipped', 'failed')"
            " GROUP BY verdict, reason ORDER BY 3 DESC LIMIT ?",
            [count],
        )
        return [(verdict, load_reason(reason), pages) for verdict, reason, pages in rows]

    def any_was_scored(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM pages WHERE score IS NOT NULL LIMIT 1"))

    def hold_back(self, url_id: int) -> None:
        self._db.execute("INSERT INTO held_back VALUES (?) ON CONFLICT DO NOTHING", [url_id])

    def release_held_back(self) -> Iterator[dict[str, Any]]:
        """The records of those that are still kept. Each is forgotten when the next is asked for."""
        for url_id in self._db.column("SELECT url_id FROM held_back ORDER BY 1"):
            if (record := self.record(url_id)) and record["verdict"] == KEPT:
                yield record
            self._db.execute("DELETE FROM held_back WHERE url_id = ?", [url_id])

    def to_retry(self, when: str) -> list[int]:
        return self._db.column("SELECT url_id FROM pages WHERE retry = ?", [when])

    def refused_at(self, origin: str) -> list[int]:
        host_id = self._db.value("SELECT id FROM hosts WHERE origin = ?", [origin])
        select = f"SELECT url_id FROM pages WHERE url_id IN ({URLS_OF_HOST}) AND coalesce(retry, '') = ?"
        return self._db.column(select, [host_id, host_id, NEW_RULES])

    def gate_passed_at(self, url_id: int) -> float | None:
        return self._db.value("SELECT fetched_at FROM pages WHERE url_id = ? AND retry = ?", [url_id, WHEN_SENT_THERE])

    def retry_forbidden(self, host_id: int, since: float) -> None:
        self._db.execute(
            "UPDATE pages SET retry = ? WHERE status = 403 AND (fetched_at >= ? OR change = 'gone')"
            f" AND url_id IN ({URLS_OF_HOST})",
            [NEXT_RUN, since, host_id, host_id],
        )

    def turned_away(self, host_ids: list[int]) -> list[int]:
        """The URLs whose answer may have meant "sign in first"."""
        return self._db.column(
            "SELECT url_id FROM pages JOIN urls ON id = url_id WHERE host_id IN ?"
            " AND (status IN (302, 303, 307, 401, 402, 403) OR reason IN ?)",
            [host_ids, ["asks_for_login", "noindex", "short_notice", "stub_redirect"]],
        )

    def with_verdicts(self, verdicts: list[str]) -> list[int]:
        """A kept page that is gone counts as what its address now gives, too."""
        now = "CASE WHEN same_as_id IS NOT NULL THEN 'redirect' WHEN status >= 400 THEN 'failed' ELSE 'skipped' END"
        return self._db.column(
            f"SELECT url_id FROM pages WHERE (verdict IN ? OR (change = 'gone' AND {now} IN ?))"
            " AND coalesce(reason, '') <> 'malformed_link' ORDER BY fetched_at",
            [verdicts, verdicts],
        )

    def standing_for(self, url_id: int, verdict: str) -> list[int]:
        """The duplicates of a page, the redirects that end at it, or its later parts."""
        return self._db.column("SELECT url_id FROM pages WHERE same_as_id = ? AND verdict = ?", [url_id, verdict])

    def redirect_end(self, url_id: int) -> int | None:
        return self._db.value(
            "SELECT same_as_id FROM pages WHERE url_id = ? AND (verdict = 'redirect' OR change = 'gone')", [url_id]
        )


def page_columns(item: PageItem) -> dict[str, Any]:
    """Those columns of `pages` that an item gives, apart from its verdict."""
    visit = item.visit
    row = {name: getattr(item, name) for name in ("score", "link_count", "image_count")}
    row |= {name: getattr(visit, name) for name in ("status", "etag", "last_modified")}
    row |= {name: _storable(getattr(item, name)) for name in ("title", "author", "published", "source", "language")}
    row |= {name: _json(getattr(item, name)) for name in ("matched", "keywords", "images")}
    return row | {"detail": _json(visit.detail), "extra": _json(item.extra or None)}


def decoded(row: dict[str, Any]) -> dict[str, Any]:
    """`row` with its JSON columns as lists and dicts, its reason as a Reason, and its address whole."""
    row = row | {name: json.loads(row[name]) for name in _JSON_COLUMNS if row.get(name)}
    if whole_url := row.pop("whole_url", None):
        row["url"] = whole_url
    return row | {"reason": load_reason(row["reason"])} if "reason" in row else row


def _json(value: Any) -> str | None:
    return None if value is None else _storable(json.dumps(value, ensure_ascii=False, default=str))


def _storable(text: object) -> str | None:
    """Half a surrogate pair, which a page's JSON can spell, is refused by every database."""
    return None if text is None else str(text).encode(errors="replace").decode()


_BLANK_ROW = dict.fromkeys([*page_columns(PageItem("")), "same_as_id", "retry", "change", "digest"])
