"""Puts a page's links into the link graph and the frontier."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from topicspider.analysis.html.links import Link
from topicspider.analysis.urls.scope import Scope
from topicspider.items import SKIPPED, PageItem
from topicspider.store.frontier.urls import DONE, HELD, NEWS_PRIORITY, PART_PRIORITY, QUEUED, UNFOLLOWED, UrlRow

if TYPE_CHECKING:
    from topicspider.store import Store

# Takes a page, its unfetched links and the evidence on each so far; gives each a priority (0 to 1) and new evidence.
Ranker = Callable[[PageItem, list[Link], list[bytes | None]], Sequence[tuple[float, bytes | None]]]

SITEMAP_PRIORITY = -0.5  # sitemaps and feeds are read when the links run out
MAX_SITEMAP_NESTING = 5
_MAX_BAD_LINKS = 50  # a page


def in_order_found(page: PageItem, links: list[Link], evidence: list[bytes | None]) -> list[tuple[float, None]]:
    return [(0.0, None)] * len(links)


class Outlinks:
    def __init__(self, store: Store, scope: Scope) -> None:
        self._store, self._frontier, self._scope = store, store.frontier, scope
        self.ranker: Ranker = in_order_found

    def save(self, item: PageItem) -> None:
        visit = item.visit
        # A seed that is a sitemap or a feed stands for the pages that it lists.
        depth = 0 if visit.is_sitemap and item.depth == 0 else item.depth + 1
        links = self._targets(item, depth)
        # Of the rows that were not fetched, only held ones can stay as they are.
        unheld = {row.url for _, row in links if row.is_unfetched and row.state != HELD}
        candidates = [(link, row) for link, row in links if self._admit(item, row, depth)]
        if candidates:
            ranks = self.ranker(item, [link for link, _ in candidates], [row.evidence for _, row in candidates])
            for (_, row), (priority, evidence) in zip(candidates, ranks, strict=True):
                row.evidence = evidence
                if row.url in visit.urgent_links:
                    row.priority = max(row.priority, PART_PRIORITY)
                elif not row.id and visit.lease and visit.lease.is_revisit:
                    row.priority = NEWS_PRIORITY
                elif row.priority <= 1:
                    row.priority = priority
        self._frontier.save(row for _, row in links if row.url in unheld or row.state == QUEUED)
        if self._scope.max_depth is not None:
            self._shorten_paths(visit.url_id, [row for _, row in links if row.state != QUEUED], depth)
        if not visit.is_sitemap:
            self._store.links.replace(visit.url_id, (row.id for _, row in links))
        self._save_bad_links(item)
        if visit.may_follow:
            nesting = visit.lease.hops + 1 if visit.is_sitemap and visit.lease else 0
            self.queue_sitemaps(visit.sitemaps, depth, visit.url_id, nesting)

    def queue_sitemaps(self, urls: list[str], depth: int, parent_id: int | None = None, nesting: int = 0) -> None:
        if nesting <= MAX_SITEMAP_NESTING:
            for url in urls:
                if self._scope.admits(url, depth):
                    self._frontier.queue(url, SITEMAP_PRIORITY, depth, parent_id, nesting)

    def _targets(self, item: PageItem, depth: int) -> list[tuple[Link, UrlRow]]:
        """Each distinct link with its row, or with that of the address to which it has moved for good."""
        known = self._frontier.find_all([link.url for link in item.visit.links])
        targets: dict[str, tuple[Link, UrlRow]] = {}
        for link in item.visit.links:
            row = known.get(link.url)
            if row is None:
                row = UrlRow(0, link.url, state=UNFOLLOWED, depth=depth, parent_id=item.visit.url_id, suspect=1)
                row.anchor = link.anchor
            elif row.moved_to:
                row = self._frontier.get(row.moved_to)
            if row.id != item.visit.url_id:
                targets.setdefault(row.url, (link, row))
        return list(targets.values())

    def _admit(self, item: PageItem, row: UrlRow, depth: int) -> bool:
        """Updates `row` for this new parent, and says whether it now waits in the queue."""
        if not item.visit.may_follow or not row.is_unfetched:
            return False
        if row.state != QUEUED:
            row.state = QUEUED if self._scope.admits(row.url, min(depth, row.depth)) else HELD
        if row.state != QUEUED:
            return False
        if depth < row.depth:
            row.depth, row.parent_id = depth, item.visit.url_id
        row.suspect &= item.visit.is_barren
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

    def _save_bad_links(self, item: PageItem) -> None:
        for href in item.visit.bad_links[:_MAX_BAD_LINKS]:
            url = " ".join(href.replace("\0", "").split())[:300]
            if not self._frontier.find(url):
                row = UrlRow(0, url, state=DONE, depth=item.depth + 1, parent_id=item.visit.url_id)
                self._frontier.save([row])
                record = PageItem(url).decide(SKIPPED, "malformed link")
                record.visit.url_id = row.id
                self._store.pages.save(record)
