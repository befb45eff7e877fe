"""Queues a redirect's target, and remembers where each alias ends."""

from collections.abc import Sequence

from topicspider.analysis.urls.scope import Scope
from topicspider.items import FAILED, REDIRECT, SKIPPED, Lease
from topicspider.store import Store
from topicspider.store.commit.outcome import Outcome
from topicspider.store.frontier.urls import DONE, FOUND_SEED, HELD, QUEUED, REDIRECT_PRIORITY, UNFOLLOWED, UrlRow
from topicspider.wording.reasons import Reason

_TRIES_AT_GATE = 2  # the first may overtake the request for the cookie


class Redirects:
    def __init__(self, store: Store, scope: Scope, run_began: float, max_hops: int) -> None:
        self._store, self._frontier, self._pages = store, store.frontier, store.pages
        self._scope, self._began, self._max_hops = scope, run_began, max_hops

    def reserve_targets(self, outcomes: Sequence[Outcome]) -> None:
        """Gives new targets their ids ahead of the commit. Nothing fetches such a row until `follow` has queued it."""
        targets = {one.lease.url_id: one.same_as for one in outcomes if one.verdict == REDIRECT and one.lease}
        if targets:
            self._frontier.merge(
                UrlRow(0, url, 0, UNFOLLOWED, 0.0, source.depth, source.parent_id, suspect=1, anchor=source.anchor)
                for source in self._frontier.get_all(list(targets))
                if (url := targets[source.id]) and source.hops < self._max_hops
            )

    def follow(self, source: UrlRow, outcome: Outcome) -> tuple[Outcome, int | None, bool]:
        """The outcome, which may now be a failure; where the redirect ends for now; and whether it is tried again."""
        assert outcome.same_as
        new = UrlRow(0, outcome.same_as, depth=source.depth, parent_id=source.parent_id)
        target = self._frontier.find(outcome.same_as) or new
        end_id, is_retried = self._pages.redirect_end(target.id), False
        is_loop = source.id in (target.id, end_id)
        if source.hops >= self._max_hops or (is_loop and (source.attempts or target.id == source.id)):
            reason = Reason("redirect_loop" if is_loop else "too_many_redirects")
            for alias_id in self._pages.standing_for(source.id, REDIRECT):
                self._pages.amend(alias_id, verdict=FAILED, reason=reason, same_as_id=None)
            return outcome.judged(FAILED, reason), None, False
        if is_loop:
            # Sites send a visitor away for a cookie and then back, so the page gets one more try.
            target.state, target.priority, target.attempts, end_id = QUEUED, REDIRECT_PRIORITY, 1, None
        elif outcome.lease and not outcome.is_permanent:
            is_retried = self._pass_gate(outcome.lease, target)
        self._queue(source, target)
        end_id = end_id or target.id
        for alias_id in self._pages.standing_for(source.id, REDIRECT):
            if alias_id != end_id:
                self._pages.amend(alias_id, same_as_id=end_id)
        if outcome.is_permanent and not is_loop:
            self._frontier.move(source.id, target.moved_to or target.id)
            self._store.links.credit(source.id, target.moved_to or target.id)
            self._store.links.replace(source.id, [])
        else:
            self._store.links.replace(source.id, [target.id])
        return outcome, end_id, is_retried

    def _pass_gate(self, lease: Lease, target: UrlRow) -> bool:
        """Cookies end with the run, so an address that hands them out is asked again, and the page after it."""
        passed_at = self._pages.gate_passed_at(target.id)
        if passed_at is None or lease.attempts >= _TRIES_AT_GATE:
            return False
        if passed_at < self._began and target.state == DONE:
            target.state = QUEUED
        self._store.leases.requeue(lease, lease.attempts + 1)
        return True

    def _queue(self, source: UrlRow, target: UrlRow) -> None:
        if source.seed:
            target.seed = target.seed or FOUND_SEED
        is_covered = self._scope.covers(target.url)
        if target.is_unfetched:
            target.suspect = source.suspect if not target.id else target.suspect & source.suspect
            target.hops, target.anchor = source.hops + 1, target.anchor or source.anchor
            target.evidence, target.kind = target.evidence or source.evidence, target.kind or source.kind
            if source.depth < target.depth:
                target.depth, target.parent_id = source.depth, source.parent_id
            if is_covered:
                target.state, target.priority = QUEUED, REDIRECT_PRIORITY
            elif target.state == UNFOLLOWED:
                target.state = HELD
        self._frontier.save([target])
        if not is_covered and not self._pages.earlier(target.id):
            self._pages.save(target.id, SKIPPED, Reason("redirect_out_of_scope"))
