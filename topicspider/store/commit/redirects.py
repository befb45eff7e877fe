"""Queues a redirect's target, and remembers where each alias ends."""

from __future__ import annotations

from typing import TYPE_CHECKING

from topicspider.analysis.urls.scope import Scope
from topicspider.items import FAILED, REDIRECT, SKIPPED, PageItem
from topicspider.store.frontier.leases import Leases
from topicspider.store.frontier.sites import Sites
from topicspider.store.frontier.urls import DONE, FOUND_SEED, QUEUED, REDIRECT_PRIORITY, UrlRow

if TYPE_CHECKING:
    from topicspider.store import Store

MAX_HOPS = 20
_TRIES_AT_GATE = 2  # the first may overtake the request for the cookie


class Redirects:
    def __init__(self, store: Store, scope: Scope, sites: Sites, leases: Leases, run_began: float) -> None:
        self._store, self._scope, self._sites = store, scope, sites
        self._frontier, self._pages = store.frontier, store.pages
        self._leases, self._began = leases, run_began

    def follow(self, item: PageItem) -> int | None:
        """Returns the id of the URL where the redirect ends for now, or None after marking the item as failed."""
        assert item.same_as
        source = self._frontier.get(item.visit.url_id)
        target = self._frontier.find(item.same_as) or UrlRow(
            0, item.same_as, depth=source.depth, parent_id=source.parent_id
        )
        end_id = self._pages.redirect_end(target.id)
        is_loop = source.id in (target.id, end_id)
        if source.hops >= MAX_HOPS or (is_loop and (source.attempts or target.id == source.id)):
            self._fail(item, "redirect loop" if is_loop else "too many redirects")
            return None
        if is_loop:
            # Sites send a visitor away for a cookie and then back, so the page gets one more try.
            target.state, target.priority, target.attempts, end_id = QUEUED, REDIRECT_PRIORITY, 1, None
        elif not item.visit.is_permanent:
            self._pass_gate(item, target)
        self._queue(source, target)
        end_id = end_id or target.id
        for alias_id in self._pages.standing_for(source.id, REDIRECT):
            if alias_id != end_id:
                self._pages.amend(alias_id, same_as_id=end_id)
        if item.visit.is_permanent and not is_loop:
            self._frontier.move(source.id, target.moved_to or target.id)
            self._store.links.credit(source.id, target.moved_to or target.id)
            self._store.links.replace(source.id, [])
        else:
            self._store.links.replace(source.id, [target.id])
        return end_id

    def _pass_gate(self, item: PageItem, target: UrlRow) -> None:
        """Cookies end with the run, so an address that hands them out is asked again, and the page after it."""
        passed_at, lease = self._pages.gate_passed_at(target.id), item.visit.lease
        if passed_at is None or lease is None or lease.attempts >= _TRIES_AT_GATE:
            return
        if passed_at < self._began and target.state == DONE:
            target.state = QUEUED
        self._leases.requeue(lease, lease.attempts + 1)
        item.visit.is_retried = True

    def _queue(self, source: UrlRow, target: UrlRow) -> None:
        if source.seed:
            self._sites.add([target.url])
            target.seed = target.seed or FOUND_SEED
        is_covered = self._scope.covers(target.url)
        if target.is_unfetched:
            target.suspect = source.suspect if not target.id else target.suspect & source.suspect
            target.hops, target.anchor = source.hops + 1, target.anchor or source.anchor
            target.evidence = target.evidence or source.evidence
            if source.depth < target.depth:
                target.depth, target.parent_id = source.depth, source.parent_id
            if is_covered:
                target.state, target.priority = QUEUED, REDIRECT_PRIORITY
        self._frontier.save([target])
        if not is_covered and not self._pages.earlier(target.id):
            refusal = PageItem(target.url).decide(SKIPPED, "a redirect leads here, out of scope")
            refusal.visit.url_id = target.id
            self._pages.save(refusal)

    def _fail(self, item: PageItem, reason: str) -> None:
        item.decide(FAILED, reason).same_as = None
        for alias_id in self._pages.standing_for(item.visit.url_id, REDIRECT):
            self._pages.amend(alias_id, verdict=FAILED, reason=reason, same_as_id=None)
