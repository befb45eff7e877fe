"""Hands queued URLs to one worker, and takes them back when it finishes or dies."""

import secrets
from dataclasses import replace

from topicspider.items import Lease, LeaseKind
from topicspider.store.db.database import Database
from topicspider.store.frontier.hosts import Hosts
from topicspider.store.frontier.urls import DONE, LEASED, QUEUED

LEASE_SECONDS = 30  # a living worker renews its leases long before


class Leases:
    def __init__(self, db: Database, hosts: Hosts) -> None:
        self._db, self._hosts = db, hosts

    def take(self, busy_hosts: list[int], within: float = 0, longest_waiting: bool = False) -> Lease | None:
        """Leases the best URL of a host that is free `within` so many seconds.

        The host is the one with the best URL, or the one that has waited longest.
        """
        free_host = (
            "SELECT id FROM hosts WHERE best IS NOT NULL AND parked IS NULL AND next_at <= ? AND id NOT IN ?"
            f" ORDER BY {'leased_at' if longest_waiting else 'best DESC'} LIMIT 1{self._db.skip_locked}"
        )
        best_url = "SELECT id FROM urls WHERE host_id = ? AND state = 0 ORDER BY priority DESC, id LIMIT 1"
        now = self._db.now()
        with self._db.transaction(exclusive=False):
            host_id = self._db.value(free_host, [now + within, busy_hosts])
            if host_id is None:
                return None
            url_id = self._db.value(best_url + self._db.skip_locked, [host_id])
            lease = self._lease(url_id, now) if url_id else None
            self._db.execute("UPDATE hosts SET leased_at = ? WHERE id = ?", [now, host_id])
            self._hosts.refresh_best([host_id])
        return lease

    def finish(self, lease: Lease) -> bool:
        """Marks the URL as done. False means that the lease had lapsed, and its result must be dropped."""
        held = self._end(lease)
        if held:
            self._db.execute(f"UPDATE urls SET state = {DONE} WHERE id = ?", [lease.url_id])
        return held

    def give_back(self, lease: Lease, priority: float | None = None) -> None:
        with self._db.transaction():
            if self._end(lease):
                self.requeue(lease, lease.attempts, priority)

    def requeue(self, lease: Lease, attempts: int, priority: float | None = None) -> None:
        self._db.execute(
            f"UPDATE urls SET state = {QUEUED}, attempts = ?, priority = ? WHERE id = ?",
            [attempts, lease.priority if priority is None else priority, lease.url_id],
        )
        self._hosts.refresh_best([lease.host_id])

    def renew(self, leases: list[Lease]) -> None:
        with self._db.transaction():
            self._db.execute(
                "UPDATE leases SET expires_at = ? WHERE token IN ?",
                [self._db.now() + LEASE_SECONDS, [lease.token for lease in leases]],
            )

    def reclaim(self, everything: bool = False) -> None:
        """Queues again the URLs of dead workers: those whose lease has run out or, for a sole worker, all."""
        deadline = float("inf") if everything else self._db.now()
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

    def _end(self, lease: Lease) -> bool:
        ending = "DELETE FROM leases WHERE url_id = ? AND token = ?"
        return bool(self._db.execute(ending, [lease.url_id, lease.token]).rowcount)

    def _lease(self, url_id: int, now: float) -> Lease:
        token = secrets.randbits(62)
        self._db.execute(f"UPDATE urls SET state = {LEASED} WHERE id = ?", [url_id])
        self._db.execute("INSERT INTO leases VALUES (?, ?, ?)", [url_id, token, now + LEASE_SECONDS])
        [(kind, *row)] = self._db.rows(
            "SELECT u.kind, u.id, u.url, u.host_id, u.depth, u.priority, parent.url, u.anchor, u.evidence, u.seed > 0,"
            " u.suspect > 0, u.hops, u.attempts, p.etag, p.last_modified, p.digest IS NOT NULL,"
            " coalesce(p.retry, '') = 'run' FROM urls u"
            " LEFT JOIN urls parent ON parent.id = u.parent_id LEFT JOIN pages p ON p.url_id = u.id WHERE u.id = ?",
            [url_id],
        )
        return replace(Lease(token, *row), kind=LeaseKind(kind)) if kind else Lease(token, *row)
