"""Each URL's history of revisits, and the dates that sitemaps and feeds give for it."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from topicspider.store.db.database import Database
from topicspider.store.frontier.hosts import Hosts
from topicspider.store.frontier.urls import DONE, NEWS_PRIORITY, REVISIT_PRIORITY

FADING = 0.95  # what is left of a history after one more visit
_MOST_FALSE_ALARMS = 2
_LISTED_PRIORITY = 1.25
_BATCH = 5000
_LAST_SEEN = "CASE WHEN visited_at > fetched_at THEN visited_at ELSE fetched_at END"


class Candidate(NamedTuple):
    """A URL that could be fetched again."""

    id: int
    url: str
    host_id: int
    is_queued: bool
    is_seed: bool
    is_sitemap: bool
    verdict: str  # or "gone"
    seen_at: float
    changes: float
    changed_time: float
    quiet_time: float
    is_listed_as_changed: bool | None  # None if no sitemap or feed that is believed gives a date
    kept_links: int  # the kept pages that were first found on it
    yielded_at: float | None  # when a revisit of it last led to one


class Visits:
    def __init__(self, db: Database, hosts: Hosts) -> None:
        self._db, self._hosts = db, hosts

    def candidates(self) -> list[Candidate]:
        """Also begins the history of those that have none."""
        with self._db.transaction():
            self._db.execute(
                "INSERT INTO visits (url_id, visited_at, last_known_id) SELECT url_id, fetched_at, ? FROM pages p"
                " WHERE NOT EXISTS (SELECT 1 FROM visits v WHERE v.url_id = p.url_id)",
                [self._db.next_id("urls") - 1],
            )
        yields = {
            parent_id: rest
            for parent_id, *rest in self._db.rows(
                "SELECT parent_id, count(*), max(CASE WHEN u.id > last_known_id THEN found_at END) FROM pages p"
                " JOIN urls u ON u.id = p.url_id JOIN visits v ON v.url_id = parent_id WHERE verdict = 'kept'"
                " GROUP BY parent_id"
            )
        }
        rows = self._db.rows(
            "SELECT id, url, host_id, state = 0, seed > 0, coalesce(reason, '') LIKE ?,"
            f" CASE WHEN change = 'gone' THEN change ELSE verdict END, {_LAST_SEEN}, changes, changed_time, quiet_time,"
            " CASE WHEN false_alarms < ? THEN is_due END"
            " FROM pages JOIN visits USING (url_id) LEFT JOIN listings USING (url_id) JOIN urls ON id = url_id"
            f" WHERE state IN (0, {DONE}) AND moved_to IS NULL AND coalesce(kind, 'page') IN ('page', 'sitemap')"
            " AND host_id NOT IN (SELECT h.id FROM hosts h WHERE parked IS NOT NULL)"
            " AND (status IS NOT NULL OR verdict = 'failed' OR retry IS NOT NULL) ORDER BY id",
            ["sitemap%", _MOST_FALSE_ALARMS],
        )
        return [Candidate._make((*row, *yields.get(row[0], (0, None)))) for row in rows]

    def unfetched_count(self, at_most: int) -> int:
        """Of the queued URLs."""
        return self._db.value(
            "SELECT count(*) FROM (SELECT 1 FROM urls WHERE state = 0"
            " AND NOT EXISTS (SELECT 1 FROM pages WHERE url_id = id) LIMIT ?) unfetched",
            [at_most],
        )

    def put_behind_links(self) -> None:
        """For the revisits that an earlier run did not get to, before the next ones are chosen."""
        left_over = "state = 0 AND seed = 0 AND priority >= ? AND priority < ?"
        band = [REVISIT_PRIORITY, NEWS_PRIORITY]
        hosts = self._db.column(f"SELECT DISTINCT host_id FROM urls WHERE {left_over}", band)
        self._db.execute(f"UPDATE urls SET priority = 0 WHERE {left_over}", band)
        self._hosts.refresh_best(hosts)

    def streaks(self, url_id: int) -> dict[str, int]:
        return json.loads(self._db.value("SELECT streaks FROM visits WHERE url_id = ?", [url_id]) or "{}")

    def note(self, url_id: int, has_changed: bool, streaks: Mapping[str, int]) -> None:
        now, changed = self._db.now(), float(has_changed)
        self._db.execute(
            f"UPDATE visits SET changes = changes * {FADING} + ?,"
            f" changed_time = changed_time * {FADING} + ? * abs(? - visited_at),"
            f" quiet_time = quiet_time * {FADING} + ? * abs(? - visited_at), visited_at = ?, streaks = ?"
            " WHERE url_id = ?",
            [changed, changed, now, 1 - changed, now, now, json.dumps(streaks) if streaks else None, url_id],
        )
        alarms = "0" if has_changed else "false_alarms + 1"
        self._db.execute(
            f"UPDATE listings SET is_due = 0, false_alarms = {alarms} WHERE url_id = ? AND is_due = 1", [url_id]
        )

    def note_dates(self, dates: Mapping[str, float]) -> None:
        """`dates` are by URL. A page is due if its date has moved on, or if its first lies after its last visit."""
        urls = list(dates)
        for start in range(0, len(urls), _BATCH):
            rows = self._db.rows(
                "SELECT id, url, modified_at, fetched_at FROM urls LEFT JOIN listings l ON l.url_id = id"
                " LEFT JOIN pages p ON p.url_id = id WHERE url IN ?",
                [urls[start : start + _BATCH]],
            )
            self._db.execute_many(
                "INSERT INTO listings (url_id, modified_at, is_due) VALUES (?, ?, ?) ON CONFLICT (url_id)"
                " DO UPDATE SET modified_at = excluded.modified_at, is_due = excluded.is_due",
                [
                    (url_id, dates[url], int(fetched_at is not None and (known is not None or dates[url] > fetched_at)))
                    for url_id, url, known, fetched_at in rows
                    if known is None or dates[url] > known
                ],
            )

    def queue_listed(self, seen_before: float, most: int) -> None:
        """Puts the pages that are due by their dates ahead of other revisits, until `most` are waiting there."""
        self._db.end_optimism()  # the dates have just been noted
        due = self._db.rows(
            "SELECT id, host_id FROM listings JOIN pages USING (url_id) JOIN visits USING (url_id)"
            f" JOIN urls ON id = url_id WHERE is_due = 1 AND false_alarms < ? AND {_LAST_SEEN} <= ?"
            f" AND state IN (0, {DONE}) AND moved_to IS NULL AND coalesce(kind, 'page') = 'page'"
            " ORDER BY verdict <> 'kept', modified_at DESC LIMIT ?",
            [_MOST_FALSE_ALARMS, seen_before, most],
        )
        if due:
            self._db.execute(
                "UPDATE urls SET state = 0, attempts = 0, priority = ? WHERE id IN ?"
                f" AND (state = {DONE} OR (state = 0 AND priority < ?))",
                [_LISTED_PRIORITY, [url_id for url_id, _ in due], _LISTED_PRIORITY],
            )
            self._hosts.refresh_best({host_id for _, host_id in due})
