"""Hands queued URLs to one worker, and takes them back when it finishes or dies."""

import math
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from topicspider.items import Lease, LeaseKind
from topicspider.store.db.database import Database
from topicspider.store.frontier.hosts import SILENCE_PENALTY, Hosts
from topicspider.store.frontier.urls import DONE, LEASED, QUEUED

LEASE_SECONDS = 30  # a living worker renews its leases long before


class Room(NamedTuple):
    """How many more URLs a worker may take from a host."""

    of_idle_host: int = 1
    by_host: Mapping[int, int] = {}
    of_silent_hosts: int = 1  # all together


class Leases:
    def __init__(self, db: Database, hosts: Hosts) -> None:
        self._db, self._hosts = db, hosts

    def take(
        self,
        count: int = 1,
        room: Room = Room(),  # noqa: B008
        within: float = 0,
        floor: float = -math.inf,
        longest_waiting: bool = False,
    ) -> list[tuple[Lease, bool]]:
        """Leases the best URLs of the hosts that are free `within` so many seconds, in two round trips.

        The hosts are those with the best URLs, or those that have waited longest. None is below the priority `floor`.
        With each lease comes whether its host is silent.
        """
        free_hosts = (
            "SELECT id, silent FROM hosts WHERE best IS NOT NULL AND parked IS NULL AND next_at <= ? AND id NOT IN ?"
            f" AND best >= ? ORDER BY {'leased_at' if longest_waiting else 'best DESC'} LIMIT ?"
        )
        if room.of_silent_hosts <= 0:
            floor = max(floor, -SILENCE_PENALTY / 2)
        now, busy = self._db.now(), [host_id for host_id, places in room.by_host.items() if places <= 0]
        with self._db.transaction(exclusive=False):
            self._db.prefer_indexes()
            hosts: dict[int, int] = dict(self._db.rows(free_hosts, [now + within, busy, floor, count]))
            for host_id in [host_id for host_id, silent in hosts.items() if silent][room.of_silent_hosts :]:
                del hosts[host_id]
            if not hosts:
                return []
            places = {one: 1 if hosts[one] else min(count, room.by_host.get(one, room.of_idle_host)) for one in hosts}
            answer = self._lease(hosts, places, count, floor)
        leases = [replace(Lease(*row), kind=LeaseKind(kind or LeaseKind.PAGE)) for *row, kind in answer.fetchall()]
        if len(leases) < len(hosts):
            self._correct_best(hosts.keys() - {lease.host_id for lease in leases})
        turns = list(hosts)
        leases.sort(key=lambda one: (hosts[one.host_id], -one.priority, turns.index(one.host_id), one.url_id))
        return [(lease, bool(hosts[lease.host_id])) for lease in leases]

    def held(self, leases: Sequence[Lease]) -> set[int]:
        """The tokens of those that have not lapsed, which stays so until the exclusive transaction ends."""
        rows = self._db.rows("SELECT token FROM leases WHERE url_id IN ?", [[lease.url_id for lease in leases]])
        return {token for (token,) in rows} & {lease.token for lease in leases}

    def finish(self, lease: Lease) -> None:
        """Ends a lease that is held, and marks its URL as done."""
        self._db.execute("DELETE FROM leases WHERE url_id = ?", [lease.url_id])
        self._db.execute(f"UPDATE urls SET state = {DONE} WHERE id = ?", [lease.url_id])

    def give_back(self, lease: Lease, priority: float | None = None) -> None:
        def work() -> None:
            if self.held([lease]):
                self.finish(lease)
                self.requeue(lease, lease.attempts, priority)

        self._db.optimistically(work)

    def requeue(self, lease: Lease, attempts: int, priority: float | None = None) -> None:
        self._db.execute(
            f"UPDATE urls SET state = {QUEUED}, attempts = ?, priority = ? WHERE id = ?",
            [attempts, lease.priority if priority is None else priority, lease.url_id],
        )
        self._hosts.refresh_best([lease.host_id])

    def renew(self, leases: list[Lease]) -> None:
        """Waits for no commit. The leases that one holds are ending."""
        self._db.execute(
            "UPDATE leases SET expires_at = ?"
            f" WHERE url_id IN (SELECT url_id FROM leases WHERE token IN ?{self._db.skip_locked})",
            [self._db.now() + LEASE_SECONDS, [lease.token for lease in leases]],
        )

    def reclaim(self, everything: bool = False) -> None:
        """Queues again the URLs of dead workers: those whose lease has run out or, for a sole worker, all."""
        deadline = float("inf") if everything else self._db.now()
        if not self._db.value("SELECT 1 FROM leases WHERE expires_at < ? LIMIT 1", [deadline]):
            return
        with self._db.transaction():
            if lapsed := self._db.column("SELECT url_id FROM leases WHERE expires_at < ?", [deadline]):
                self._db.execute("DELETE FROM leases WHERE url_id IN ?", [lapsed])
                self._db.execute(f"UPDATE urls SET state = {QUEUED} WHERE id IN ?", [lapsed])
                self._hosts.refresh_best(set(self._db.column("SELECT host_id FROM urls WHERE id IN ?", [lapsed])))

    def is_work_left(self) -> bool:
        """Whether a URL can still be leased in this run, or some worker may yet find one."""
        return bool(
            self._db.value(
                "SELECT EXISTS (SELECT 1 FROM leases)"
                " OR EXISTS (SELECT 1 FROM hosts WHERE best IS NOT NULL AND parked IS NULL)"
            )
        )

    def _lease(self, silent: Mapping[int, int], places: Mapping[int, int], count: int, floor: float) -> Any:
        """Returns a cursor, whose rows can come with the commit's answer.

        The database chooses, so that no row stays locked for a round trip: a commit would have to wait for it.
        """
        skip_locked, secret = self._db.skip_locked, secrets.randbits(62)
        offer = (
            "SELECT id, priority - ? AS rank, ? AS turn FROM (SELECT id, priority FROM urls"
            f" WHERE host_id = (SELECT id FROM hosts WHERE id = ?{skip_locked}) AND state = 0"
            f" ORDER BY priority DESC, id LIMIT ?{skip_locked}) best"
        )
        offers = [(silent[host] * SILENCE_PENALTY, turn, host, places[host]) for turn, host in enumerate(places)]
        self._db.execute(
            f"INSERT INTO leases SELECT id, id + ?, ? FROM ({' UNION ALL '.join([offer] * len(offers))}) offers"
            " WHERE rank >= ? ORDER BY rank DESC, turn, id LIMIT ?",
            [secret, self._db.now() + LEASE_SECONDS, *chain.from_iterable(offers), floor, count],
        )
        leased = "SELECT url_id FROM leases WHERE url_id > 0 AND token - url_id = ?"  # by the index
        self._db.execute(f"UPDATE urls SET state = {LEASED} WHERE id IN ({leased})", [secret])
        self._hosts.note_leases(leased, [secret])
        return self._db.execute(
            "SELECT u.id + ?, u.id, u.url, u.host_id, u.depth, u.priority, parent.url, u.anchor, u.evidence,"
            " u.seed > 0, u.suspect > 0, u.hops, u.attempts, p.etag, p.last_modified, p.digest IS NOT NULL,"
            " coalesce(p.retry, '') = 'run', u.kind FROM urls u LEFT JOIN urls parent ON parent.id = u.parent_id"
            f" LEFT JOIN pages p ON p.url_id = u.id WHERE u.id IN ({leased})",
            [secret, secret],
        )

    def _correct_best(self, host_ids: set[int]) -> None:
        """For hosts that had nothing to give. A commit that overlaps a lease may count its URL as still queued."""
        with self._db.transaction(exclusive=False):
            free = self._db.column(f"SELECT id FROM hosts WHERE id IN ?{self._db.skip_locked}", [list(host_ids)])
            self._hosts.refresh_best(free)
