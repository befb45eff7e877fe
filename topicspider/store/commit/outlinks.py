"""Puts a page's links into the link graph and the frontier."""

from collections import deque
from collections.abc import Iterable

from topicspider.analysis.html.links import Link
from topicspider.analysis.urls.scope import Scope
from topicspider.items import SKIPPED, LeaseKind
from topicspider.store import Store
from topicspider.store.commit.outcome import Outcome
from topicspider.store.frontier.urls import (
    DONE,
    HELD,
    NEWS_PRIORITY,
    PART_PRIORITY,
    QUEUED,
    SITEMAP_PRIORITY,
    UNFOLLOWED,
    UrlRow,
)
from topicspider.wording.reasons import Reason

MAX_SITEMAP_NESTING = 5
_MAX_BAD_LINKS = 50  # a page


class Outlinks:
    def __init__(self, store: Store, scope: Scope) -> None:
        self._store, self._frontier, self._scope = store, store.frontier, scope

    def to_rank(self, outcome: Outcome) -> list[tuple[Link, bytes | None]]:
        """The links that `save` would leave in the queue, each with the evidence on it so far. Writes nothing."""
        links = self._targets(0, outcome) if outcome.may_follow else []
        return [(link, row.evidence) for link, row in links if self._admit(0, outcome, row)]

    def save(self, url_id: int, outcome: Outcome) -> None:
        links, depth, lease = self._targets(url_id, outcome), _depth_below(outcome), outcome.lease
        # Of the rows that were not fetched, only held ones can stay as they are.
        unheld = {row.url for _, row in links if row.is_unfetched and row.state != HELD}
        for link, row in links:
            if not self._admit(url_id, outcome, row):
                continue
            priority, row.evidence = outcome.ranks.get(link.url) or (0.0, row.evidence)
            if row.url in outcome.urgent_links:
                row.priority = max(row.priority, PART_PRIORITY)
            elif not row.id and lease and lease.is_revisit:
                row.priority = NEWS_PRIORITY
            elif row.priority <= 1:
                row.priority = priority
        self._frontier.save(row for _, row in links if row.url in unheld or row.state == QUEUED)
        if self._scope.max_depth is not None:
            self._shorten_paths(url_id, [row for _, row in links if row.state != QUEUED], depth)
        if not outcome.is_sitemap:
            self._store.links.replace(url_id, (row.id for _, row in links))
        self._save_bad_links(url_id, outcome)
        if outcome.may_follow:
            self.queue_sitemaps(outcome.sitemaps, depth, url_id, lease.hops + 1 if outcome.is_sitemap and lease else 0)

    def queue_sitemaps(self, urls: Iterable[str], depth: int, parent_id: int | None = None, nesting: int = 0) -> None:
        for url in urls:
            if nesting <= MAX_SITEMAP_NESTING and self._scope.admits(url, depth):
                self._frontier.queue(url, SITEMAP_PRIORITY, depth, parent_id, nesting, kind=LeaseKind.SITEMAP)

    def _targets(self, url_id: int, outcome: Outcome) -> list[tuple[Link, UrlRow]]:
        """Each distinct link with its row, or with that of the address to which it has moved for good."""
        known, depth = self._frontier.find_all([link.url for link in outcome.links]), _depth_below(outcome)
        targets: dict[str, tuple[Link, UrlRow]] = {}
        for link in outcome.links:
            row = known.get(link.url)
            if row is None:
                row = UrlRow(
                    0, link.url, state=UNFOLLOWED, depth=depth, parent_id=url_id, suspect=1, anchor=link.anchor
                )
            elif row.moved_to:
                row = self._frontier.get(row.moved_to)
            if row.url != outcome.url:
                targets.setdefault(row.url, (link, row))
        return list(targets.values())

    def _admit(self, url_id: int, outcome: Outcome, row: UrlRow) -> bool:
        """Updates `row` for this new parent, and says whether it now waits in the queue."""
        if not outcome.may_follow or not row.is_unfetched:
            return False
        depth = _depth_below(outcome)
        if row.state != QUEUED:
            row.state = QUEUED if self._scope.admits(row.url, min(depth, row.depth)) else HELD
        if row.state != QUEUED:
            return False
        if depth < row.depth:
            row.depth, row.parent_id = depth, url_id
        row.suspect &= outcome.is_barren
        return True

    def _shorten_paths(self, parent_id: int, rows: list[UrlRow], depth: int) -> None:
        """Best-first order can reach a page the long way first; a shorter way brings its links within the limit."""
        work = deque((parent_id, row.id, depth) for row in rows if depth < row.depth)
        while work:
            parent_id, url_id, depth = work.popleft()
            row = self._frontier.get(url_id)
            if depth >= row.depth:
                continue
            self._frontier.set_parent(url_id, parent_id, depth)
            if row.state == HELD and self._scope.admits(row.url, depth):
                self._frontier.queue(row.url, row.priority, depth, parent_id)
            elif row.state == DONE and (end := self._store.pages.redirect_end(url_id)):
                work.append((parent_id, end, depth))
            elif row.state == DONE:
                work.extend((url_id, target, depth + 1) for target in self._store.links.targets(url_id))

    def _save_bad_links(self, url_id: int, outcome: Outcome) -> None:
        for href in outcome.bad_links[:_MAX_BAD_LINKS]:
            url = " ".join(href.replace("\0", "").split())[:300]
            if not self._frontier.find(url):
                self._frontier.save([row := UrlRow(0, url, state=DONE, depth=outcome.depth + 1, parent_id=url_id)])
                self._store.pages.save(row.id, SKIPPED, Reason("malformed_link"))


def _depth_below(outcome: Outcome) -> int:
    """A seed that is a sitemap or a feed stands for the pages that it lists."""
    return 0 if outcome.is_sitemap and outcome.depth == 0 else outcome.depth + 1
