"""Every URL that the crawl has seen, and which of them wait to be fetched."""

import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from topicspider.analysis.urls import MAX_URL_LENGTH, origin_of
from topicspider.store.db.database import Database, Row
from topicspider.store.frontier.hosts import Hosts

# A URL's state. Queries spell QUEUED as 0, or the partial index on it is not used.
QUEUED = 0
LEASED = 1
DONE = 2
HELD = 3  # beyond the scope or the depth limit
UNFOLLOWED = 4  # only pages that say "nofollow" link to it

# Ranked links lie between 0 and 1.
LAST_PRIORITY = -1.0
SITEMAP_PRIORITY = -0.5  # sitemaps and feeds are read when the links run out
REVISIT_PRIORITY = 1.1  # up to 1.2, for the likeliest to have changed; 1.25 if a sitemap says that it has
NEWS_PRIORITY = 1.3  # a link that has appeared since a page's last visit
PART_PRIORITY = 1.5
SEED_PRIORITY = 2.0
REDIRECT_PRIORITY = 3.0

FOUND_SEED = 1
NAMED_SEED = 2

# The ids among which a host's pages are, through two partial indexes. It takes the host's id twice.
URLS_OF_HOST = (
    "SELECT id FROM urls WHERE host_id = ? AND state IN (1, 2)"
    " UNION ALL SELECT id FROM urls WHERE host_id = ? AND state = 0"
)

_BATCH = 5000
_CUT = re.compile(r"\.{3}[0-9a-f]{16}")


@dataclass(slots=True)
class UrlRow:
    id: int
    url: str
    host_id: int = 0
    state: int = HELD
    priority: float = 0.0
    depth: int = 0
    parent_id: int | None = None
    seed: int = 0
    suspect: int = 0
    hops: int = 0
    attempts: int = 0
    moved_to: int | None = None
    anchor: str | None = None
    evidence: bytes | None = None
    kind: str | None = None  # see items.LeaseKind; None is a page

    @property
    def is_unfetched(self) -> bool:
        return self.state not in (LEASED, DONE)

    def copy(self) -> "UrlRow":
        return UrlRow(*_all_values(self))


_COLUMNS, _all_values = ", ".join(UrlRow.__match_args__), attrgetter(*UrlRow.__match_args__)
_CHANGING = ("state", "priority", "depth", "parent_id", "seed", "suspect", "hops", "attempts", "evidence", "kind")
_INSERT = f"INSERT INTO urls ({_COLUMNS}) VALUES ({', '.join('?' * len(UrlRow.__match_args__))})"
# Another worker may have leased a row since it was read.
_UPDATE = f"UPDATE urls SET {' = ?, '.join(_CHANGING)} = ? WHERE id = ? AND state <> {LEASED}"
_FORGET_VALIDATORS = "UPDATE pages SET etag = NULL, last_modified = NULL WHERE url_id IN"
_MERGED = {"url": "TEXT", "origin": "TEXT", "state": "INTEGER", "priority": "real", "depth": "INTEGER"}
_MERGED |= {"parent_id": "BIGINT", "suspect": "INTEGER", "anchor": "TEXT", "evidence": "bytes"}
_IS_NEARER = f"excluded.state <> {UNFOLLOWED} AND excluded.depth < urls.depth"
_MERGE = f"""
(id, url, host_id, state, priority, depth, parent_id, suspect, anchor, evidence)
SELECT new_id, url, (SELECT id FROM hosts WHERE origin = given.origin),
    state, priority, depth, parent_id, suspect, anchor, evidence FROM given WHERE true
ON CONFLICT (url) DO UPDATE SET
    state = CASE WHEN excluded.state < urls.state THEN excluded.state ELSE urls.state END,
    priority = CASE WHEN excluded.state = 0 AND (urls.priority <= 1 OR urls.priority < excluded.priority)
        THEN excluded.priority ELSE urls.priority END,
    depth = CASE WHEN {_IS_NEARER} THEN excluded.depth ELSE urls.depth END,
    parent_id = CASE WHEN {_IS_NEARER} THEN excluded.parent_id ELSE urls.parent_id END,
    suspect = urls.suspect & excluded.suspect,
    evidence = coalesce(excluded.evidence, urls.evidence)
WHERE urls.state NOT IN ({LEASED}, {DONE})"""


class Queued(NamedTuple):
    id: int
    url: str
    anchor: str | None
    evidence: bytes | None
    priority: float


def storable_url(url: str) -> str:
    """An index cannot hold a very long address. One past the limit is never fetched, so its start will do."""
    if len(url) <= MAX_URL_LENGTH:
        return url
    return url if _CUT.fullmatch(url, MAX_URL_LENGTH) else f"{url[:MAX_URL_LENGTH]}...{_digest(url)}"


def _digest(url: str) -> str:
    return hashlib.sha256(url.encode(errors="replace")).hexdigest()[:16]


class Frontier:
    def __init__(self, db: Database, hosts: Hosts) -> None:
        self._db, self._hosts = db, hosts

    def find(self, url: str) -> UrlRow | None:
        return self.find_all([url]).get(url)

    def find_all(self, urls: list[str]) -> dict[str, UrlRow]:
        asked = {storable_url(url): url for url in urls}
        rows = self._db.rows(f"SELECT {_COLUMNS} FROM urls WHERE url IN ?", [list(asked)])
        return {asked[row[1]]: UrlRow(*row) for row in rows}

    def get(self, url_id: int) -> UrlRow:
        [row] = self._db.rows(f"SELECT {_COLUMNS} FROM urls WHERE id = ?", [url_id])
        return UrlRow(*row)

    def get_all(self, url_ids: list[int]) -> list[UrlRow]:
        return [UrlRow(*row) for row in self._db.rows(f"SELECT {_COLUMNS} FROM urls WHERE id IN ?", [url_ids])]

    def save(self, rows: Iterable[UrlRow]) -> None:
        """Inserts the rows whose id is 0, giving them one, and updates the others."""
        rows = list(rows)
        with self._db.transaction():
            known = [row for row in rows if row.id]
            self._insert([row for row in rows if not row.id])
            self._update(known)
            self._hosts.refresh_best({row.host_id for row in rows if row.state == QUEUED})

    def merge(self, rows: Iterable[UrlRow]) -> None:
        """Adds what links have shown of these URLs to what is known of them by now. It reads nothing, and gives no ids.

        The rows may be out of date: of two states, depths or urgent priorities the better stays. Fetched URLs are
        left alone, and so is any URL by a row that is UNFOLLOWED and suspect.
        """
        merged = {storable_url(row.url): row for row in sorted(rows, key=lambda row: row.id > 0)}  # no gaps in the ids
        origins = {url: origin_of(url) for url in merged}
        values = attrgetter("depth", "parent_id", "suspect", "anchor", "evidence")
        given = [(url, origins[url], row.state, float(row.priority), *values(row)) for url, row in merged.items()]
        with self._db.transaction():
            self._hosts.add(origins[url] for url, row in merged.items() if not row.id)
            self._db.insert_from("urls", _MERGE, _MERGED, given)
            self._hosts.refresh_best_of({origins[url] for url, row in merged.items() if row.state == QUEUED})

    def fetched_deeper(self, urls: list[str], depth: int) -> list[Row]:
        """The ids and addresses of those that are fetched or in flight, and lie deeper than `depth`."""
        select = f"SELECT id, url FROM urls WHERE url IN ? AND depth > ? AND state IN ({LEASED}, {DONE})"
        return self._db.rows(select, [urls, depth])

    def depths(self, url_ids: list[int]) -> dict[int, int]:
        return dict(self._db.rows("SELECT id, depth FROM urls WHERE id IN ?", [url_ids]))

    def queue(
        self,
        url: str,
        priority: float = SEED_PRIORITY,
        depth: int = 0,
        parent_id: int | None = None,
        hops: int = 0,
        again: bool = False,
        kind: str | None = None,
    ) -> int:
        """Queues one normalised URL whatever the scope, and returns its id."""
        self.queue_all([url], priority, depth, parent_id, hops, again, kind)
        return int(self._db.value("SELECT id FROM urls WHERE url = ?", [storable_url(url)]))

    def queue_all(
        self,
        urls: list[str],
        priority: float,
        depth: int,
        parent_id: int | None,
        hops: int = 0,
        again: bool = False,
        kind: str | None = None,
    ) -> None:
        """One that was already fetched is queued only if `again`; one in flight is left alone. It reads nothing."""
        urls = list(map(storable_url, urls))
        with self._db.transaction():
            self.merge(UrlRow(0, url, 0, UNFOLLOWED, priority, depth, parent_id, suspect=1) for url in urls)
            self._db.execute(
                "UPDATE urls SET state = 0, priority = CASE WHEN priority < ? THEN ? ELSE priority END,"
                " parent_id = CASE WHEN depth > ? THEN ? ELSE parent_id END,"
                " depth = CASE WHEN depth > ? THEN ? ELSE depth END, hops = ?, attempts = 0, suspect = 0,"
                " kind = coalesce(?, kind) WHERE url IN ? AND state NOT IN ?",
                [priority, priority, depth, parent_id, depth, depth, hops, kind, urls, [LEASED, *[DONE] * (not again)]],
            )
            self._hosts.refresh_best_of({origin_of(url) for url in urls})
            if again:
                self._db.execute(f"{_FORGET_VALIDATORS} (SELECT id FROM urls WHERE url IN ?)", [urls])

    def add_seeds(self, urls: Sequence[str], kind: int = FOUND_SEED) -> int:
        """Makes `urls` roots of the crawl, and returns how many of them are newly queued."""
        added = 0
        for start in range(0, len(urls), _BATCH):
            batch = list(dict.fromkeys(urls[start : start + _BATCH]))
            with self._db.transaction():
                known = self.find_all(batch)
                rows = [known.get(url) or UrlRow(0, url) for url in batch]
                rows = [row for row in rows if row.seed < kind]
                for row in rows:
                    row.seed, row.depth, row.parent_id, row.suspect = kind, 0, None, 0
                    if row.is_unfetched:
                        row.state, row.priority = QUEUED, SEED_PRIORITY
                        added += 1
                self.save(rows)
        return added

    def seeds(self, least_kind: int = FOUND_SEED) -> list[str]:
        return self._db.column("SELECT url FROM urls WHERE seed > 0 AND seed >= ? ORDER BY seed, id", [least_kind])

    def set_parent(self, url_id: int, parent_id: int, depth: int) -> None:
        self._db.execute("UPDATE urls SET parent_id = ?, depth = ? WHERE id = ?", [parent_id, depth, url_id])

    def move(self, url_id: int, new_id: int | None) -> None:
        """Notes that a URL has moved for good or, with None, that it has not."""
        if new_id is None:
            self._db.execute("UPDATE urls SET moved_to = NULL WHERE id = ? AND moved_to IS NOT NULL", [url_id])
        else:
            self._db.execute("UPDATE urls SET moved_to = ? WHERE id = ? OR moved_to = ?", [new_id, url_id, url_id])

    def queue_again(self, url_ids: list[int], conditional: bool = False) -> None:
        """Queues fetched URLs once more. Unless `conditional`, they are read in full even if they have not changed."""
        with self._db.transaction():
            if not conditional:
                self._forget_validators(url_ids)
            fetched = f"state = {DONE} AND id IN ?"
            hosts = self._db.column(f"SELECT DISTINCT host_id FROM urls WHERE {fetched}", [url_ids])
            self._db.execute(f"UPDATE urls SET state = 0, attempts = 0 WHERE {fetched}", [url_ids])
            self._hosts.refresh_best(hosts)

    def queue_revisits(self, url_ids: list[int]) -> None:
        """In this order, but seeds first."""
        step = 0.1 / (len(url_ids) + 1)
        with self._db.transaction():
            self._db.execute_many(
                "UPDATE urls SET priority = CASE WHEN seed > 0 THEN 1 + ? ELSE ? END"
                f" WHERE id = ? AND state IN (0, {DONE})",
                ((REVISIT_PRIORITY + step * n,) * 2 + (url_id,) for n, url_id in enumerate(reversed(url_ids))),
            )
            self.queue_again(url_ids, conditional=True)

    def retry(self, url_ids: list[int]) -> None:
        """Queues fetched URLs ahead of links, as if nothing were known against them: no move, and no trap."""
        with self._db.transaction():
            self.forget_moves(url_ids)
            self._db.execute("UPDATE urls SET suspect = 0 WHERE id IN ?", [url_ids])
            self._forget_validators(url_ids)
            self.queue_revisits(url_ids)

    def forget_moves(self, url_ids: list[int]) -> None:
        self._db.execute(  # links to an address that had moved were counted for its target
            "INSERT INTO edges SELECT parent_id, id FROM urls"
            " WHERE id IN ? AND moved_to IS NOT NULL AND parent_id IS NOT NULL ON CONFLICT DO NOTHING",
            [url_ids],
        )
        self._db.execute("UPDATE urls SET moved_to = NULL WHERE id IN ?", [url_ids])

    def apply_scope(self, admits: Callable[[str, int], bool], only_wider: bool = False) -> int:
        """Queues or holds every unfetched URL as `admits(url, depth)` says. Returns how many were queued."""
        last_id = admitted = 0
        states = f"{HELD}" if only_wider else f"0, {HELD}"
        page = f"SELECT {_COLUMNS} FROM urls WHERE id > ? AND state IN ({states}) AND seed = 0 ORDER BY id LIMIT ?"
        while True:
            with self._db.transaction():
                rows = [UrlRow(*row) for row in self._db.rows(page, [last_id, _BATCH])]
                changed = [row for row in rows if admits(row.url, row.depth) != (row.state == QUEUED)]
                for row in changed:
                    row.state = HELD if row.state == QUEUED else QUEUED
                    admitted += row.state == QUEUED
                self.save(changed)
                self._hosts.refresh_best({row.host_id for row in changed})
            if not rows:
                return admitted
            last_id = rows[-1].id

    def head(self, count: int) -> list[Queued]:
        """The best ranked links in the queue, at a cost that does not depend on its length."""
        best_hosts = "SELECT id, best FROM hosts WHERE best IS NOT NULL AND parked IS NULL ORDER BY best DESC LIMIT ?"
        best_of_host = (
            "SELECT id, url, anchor, evidence, priority FROM urls"
            " WHERE host_id = ? AND state = 0 AND priority <= 1 AND priority >= ? ORDER BY priority DESC, id LIMIT ?"
        )
        head: list[Queued] = []
        hosts, at_once = self._db.rows(best_hosts, [count]), 1
        while hosts:
            floor = head[-1].priority if len(head) == count else 0.0
            asked = [[host_id, floor, count] for host_id, best in hosts[:at_once] if best >= floor]
            if not asked:
                break
            head += (Queued._make(row) for rows in self._db.rows_of_each(best_of_host, asked) for row in rows)
            head = sorted(head, key=lambda row: -row.priority)[:count]
            hosts, at_once = hosts[at_once:], at_once * 8 if self._db.is_remote else 1
        return head

    def sweep(self, below: int, count: int) -> tuple[list[Queued], int]:
        """The ranked links among the `count` URLs before an id, and where to go on. It begins anew after the oldest."""
        end = below if below > 1 else self._db.next_id("urls")
        columns = "id, url, anchor, evidence, priority, state"
        rows = self._db.rows(f"SELECT {columns} FROM urls WHERE id >= ? AND id < ?", [end - count, end])
        return [Queued._make(row) for *row, state in rows if state == QUEUED and 0 <= row[-1] <= 1], end - count

    def reprioritise(self, rows: Sequence[Queued]) -> None:
        """Stores the priority and the evidence of those of `rows` that are still queued, and not being written."""
        free_row = f"SELECT id FROM urls WHERE id = ? AND state = 0 AND priority <= 1{self._db.skip_locked}"
        with self._db.transaction(exclusive=False):
            self._db.prefer_indexes()
            self._db.execute_many(
                f"UPDATE urls SET priority = ?, evidence = ? WHERE id = ({free_row})",
                [(row.priority, row.evidence, row.id) for row in rows],
            )
            self._hosts.reorder([row.id for row in rows])

    def queued_count(self, at_most: int = 2**62) -> int:
        return self._db.value("SELECT count(*) FROM (SELECT 1 FROM urls WHERE state = 0 LIMIT ?) queued", [at_most])

    def _forget_validators(self, url_ids: list[int]) -> None:
        self._db.execute(f"{_FORGET_VALIDATORS} ?", [url_ids])

    def _insert(self, rows: list[UrlRow]) -> None:
        if not rows:
            return
        for row in rows:
            row.url = storable_url(row.url)
        origins = [origin_of(row.url) for row in rows]
        last_id = self._db.execute("SELECT coalesce(max(id), 0) FROM urls")  # it travels with the hosts' query
        host_ids = self._hosts.ids(origins)
        for number, (row, origin) in enumerate(zip(rows, origins, strict=True), last_id.fetchall()[0][0] + 1):
            row.id, row.host_id = number, host_ids[origin]
        self._db.execute_many(_INSERT, map(_all_values, rows))

    def _update(self, rows: list[UrlRow]) -> None:
        self._db.execute_many(_UPDATE, map(attrgetter(*_CHANGING, "id"), rows))
