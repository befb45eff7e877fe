"""The one transaction that stores a fetch: its outcome, its edges, its new URLs and the end of its lease."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from topicspider.analysis.urls import origin_of
from topicspider.analysis.urls.scope import Scope
from topicspider.items import DUPLICATE, FAILED, IRRELEVANT, KEPT, REDIRECT, SKIPPED, Lease, PageItem, RetryableFailure
from topicspider.store.commit.outlinks import Outlinks
from topicspider.store.commit.redirects import Redirects
from topicspider.store.commit.verdicts import Outcomes
from topicspider.store.frontier.hosts import LONGEST_WAIT
from topicspider.store.frontier.sites import Sites
from topicspider.store.frontier.urls import DONE, UrlRow

if TYPE_CHECKING:
    from topicspider.store import Store

MAX_HOST_FAILURES = 12  # different URLs in a row, after which the host is left for the next run
MAX_FORBIDDEN = 40
_FIRST_PAUSE = 0.5


class Recorder:
    def __init__(self, store: Store, scope: Scope) -> None:
        self._store, self.scope = store, scope
        self._began = store.db.now()
        self.leases = store.leases
        self.families = store.families
        self.sites = Sites(store.db, scope)
        self.outlinks = Outlinks(store, scope)
        self._redirects = Redirects(store, scope, self.sites, self.leases, self._began)
        self._outcomes = Outcomes(store, self._began)
        # Called inside the transaction, after the item is stored. What they write stands or falls with it.
        self.hooks: list[Callable[[PageItem], None]] = []

    def record(self, item: PageItem) -> bool:
        """Stores `item`, unless its lease has lapsed and another worker has the URL."""
        visit, lease = item.visit, item.visit.lease
        with self._store.db.transaction():
            if lease and not self.leases.finish(lease):
                return False
            visit.url_id = lease.url_id if lease else self._claim(item)
            self.sites.load()
            self._save(item)
            if lease and visit.setback:
                visit.is_retried = self._back_off(item, lease, visit.setback)
            elif lease and visit.was_sent:
                self._count(item, lease)
            for hook in self.hooks:
                hook(item)
        return True

    def _save(self, item: PageItem) -> None:
        visit = item.visit
        if visit.is_unchanged:
            self._outcomes.save_unchanged(item)
            return
        if item.verdict == REDIRECT:
            self._outcomes.save_unread(item, self._redirects.follow(item))
            return
        if visit.reading and visit.lease and visit.lease.is_revisit and self._outcomes.has_dwindled(item):
            self._outcomes.save_unread(item.decide(SKIPPED, "it now shows only a short notice"))
            return
        if visit.next_part:  # the next part needs its row first
            self._save_links(item)
        if item.verdict in (KEPT, IRRELEVANT) and item.text:
            self._outcomes.save_read(item)
        else:
            self._outcomes.save_unread(item)
        visit.is_barren |= item.verdict in (DUPLICATE, FAILED)
        if not visit.next_part:
            self._save_links(item)

    def _save_links(self, item: PageItem) -> None:
        visit = item.visit
        if visit.is_sitemap and item.depth == 0:
            self._widen_for(visit.sitemaps + [link.url for link in visit.links])
        if visit.reading or visit.links or visit.sitemaps:
            self._store.frontier.move(visit.url_id, None)
            self.outlinks.save(item)

    def _widen_for(self, listed: list[str]) -> None:
        """A feed or a sitemap that is a seed may be served from another host than all of its entries."""
        if not any(map(self.scope.covers, listed)):
            self.sites.add(url for url in listed if url.startswith("http"))

    def _claim(self, item: PageItem) -> int:
        """The row for a page that a spider fetched with a request of its own."""
        frontier = self._store.frontier
        parent = frontier.find(item.parent) if item.parent else None
        row = frontier.find(item.url) or UrlRow(0, item.url, depth=item.depth, parent_id=parent.id if parent else None)
        row.state = DONE
        frontier.save([row])
        self._store.hosts.refresh_best([row.host_id])
        return row.id

    def _count(self, item: PageItem, lease: Lease) -> None:
        hosts = self._store.hosts
        if item.visit.status != 403:
            hosts.count_success(lease.host_id)
        elif not lease.has_failed and hosts.count_failure(lease.host_id) >= MAX_FORBIDDEN:
            hosts.park(origin_of(lease.url), f"{MAX_FORBIDDEN} times HTTP 403 in a row: it may be blocking the crawl")
            self._store.pages.retry_forbidden(lease.host_id, since=self._began)
        if item.visit.reading or item.verdict == FAILED:
            self.families.count(item.url, item.visit.is_barren)
            if lease.is_suspect and lease.parent and not item.visit.is_barren:
                self.families.credit(lease.parent)

    def _back_off(self, item: PageItem, lease: Lease, setback: RetryableFailure) -> bool:
        """Gives the host a rest, and says whether the URL is queued again."""
        hosts, origin = self._store.hosts, origin_of(lease.url)
        failures = hosts.count_failure(lease.host_id) if setback.blames_host and not lease.has_failed else 0
        hosts.rest(origin, max(setback.wait, _FIRST_PAUSE * 2 ** min(max(lease.attempts, failures // 4), 5)))
        if setback.wait > LONGEST_WAIT:
            hosts.park(origin, f"{item.reason}; it asks for a pause of {setback.wait / 60:.0f} minutes")
        elif failures >= MAX_HOST_FAILURES:
            hosts.park(origin, f"{failures} failures in a row, the last: {item.reason}")
        if lease.attempts >= setback.retries:
            return False
        self.leases.requeue(lease, lease.attempts + 1)
        return True
