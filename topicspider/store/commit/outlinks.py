"""Puts a page's links into the link graph and the frontier."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from topicspider.analysis.html.links import Link
from topicspider.analysis.urls import origin_of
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
        if not outcome.may_follow:
            return []
        links = _targets(0, outcome, *self._look_up([link.url for link in outcome.links]))
        return [(link, row.evidence) for link, row in links if self._admit(0, outcome, row)]

    def save(self, pages: Sequence[tuple[int, Outcome]]) -> None:
        """For pages by their ids. A URL that several of them link to is read once and written once."""
        mentioned = {url: None for _, outcome in pages for url in _mentioned(outcome)}
        rows, moves = self._look_up(list(mentioned))
        changed: dict[str, UrlRow] = {}
        linked = []
        for url_id, outcome in pages:
            if (own := rows.get(outcome.url)) and own.depth < outcome.depth and self._scope.max_depth is not None:
                outcome = replace(outcome, depth=own.depth)  # a shorter way to it was found while it was in flight
            links = _targets(url_id, outcome, rows, moves)
            changed |= {row.url: row for row in self._rank(url_id, outcome, links)}
            linked.append((url_id, outcome, [row for _, row in links]))
        self._frontier.save(changed.values())
        for url_id, outcome, targets in linked:
            if not outcome.is_sitemap:
                self._store.links.replace(url_id, (row.id for row in targets))
        for url_id, outcome, targets in linked:
            if self._scope.max_depth is not None:
                self._shorten_paths(url_id, [row for row in targets if row.state != QUEUED], _depth_below(outcome))
            self._save_bad_links(url_id, outcome, rows)
            self._save_sitemaps(url_id, outcome, rows)

    def _rank(self, url_id: int, outcome: Outcome, links: list[tuple[Link, UrlRow]]) -> Iterator[UrlRow]:
        """Updates the rows of a page's links, and yields those that have to be written."""
        for link, row in links:
            was_unheld = row.is_unfetched and row.state != HELD  # of the unfetched, only held ones can stay as they are
            if self._admit(url_id, outcome, row):
                priority, row.evidence = outcome.ranks.get(link.url) or (0.0, row.evidence)
                if row.url in outcome.urgent_links:
                    row.priority = max(row.priority, PART_PRIORITY)
                elif not row.id and outcome.lease and outcome.lease.is_revisit:
                    row.priority = NEWS_PRIORITY
                elif row.priority <= 1:
                    row.priority = priority
            if was_unheld or row.state == QUEUED:
                yield row

    def _save_sitemaps(self, url_id: int, outcome: Outcome, rows: dict[str, UrlRow]) -> None:
        depth, lease = _depth_below(outcome), outcome.lease
        if outcome.may_follow:
            # An index may list further sitemaps beside itself, even where that is outside the scope.
            own = origin_of(outcome.url) if outcome.is_sitemap else None
            news = (url for url in outcome.sitemaps if _is_news(rows.get(url), depth))
            sitemaps = [url for url in news if self._scope.covers(url) or origin_of(url) == own]
            self._queue_sitemaps(sitemaps, depth, url_id, lease.hops + 1 if outcome.is_sitemap and lease else 0)

    def queue_sitemaps(self, urls: Iterable[str], depth: int, parent_id: int | None = None) -> None:
        """A site in the scope may keep its sitemaps on any host. The scope still holds for the pages that they list."""
        if urls := list(urls):
            is_vouched = parent_id is not None and self._scope.covers(self._frontier.get(parent_id).url)
            self._queue_sitemaps([url for url in urls if is_vouched or self._scope.covers(url)], depth, parent_id, 0)

    def _queue_sitemaps(self, urls: list[str], depth: int, parent_id: int | None, nesting: int) -> None:
        if nesting <= MAX_SITEMAP_NESTING and (self._scope.max_depth is None or depth <= self._scope.max_depth):
            for url in urls:
                self._frontier.queue(url, SITEMAP_PRIORITY, depth, parent_id, nesting, kind=LeaseKind.SITEMAP)

    def _look_up(self, urls: list[str]) -> tuple[dict[str, UrlRow], dict[int, UrlRow]]:
        """The rows that there are, by URL, and by id those that they have moved to."""
        rows = self._frontier.find_all(urls)
        moved_to = list({row.moved_to for row in rows.values() if row.moved_to})
        ends = self._frontier.get_all(moved_to) if moved_to else []
        return rows, {end.id: rows.setdefault(end.url, end) for end in ends}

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

    def _save_bad_links(self, url_id: int, outcome: Outcome, rows: dict[str, UrlRow]) -> None:
        depth = outcome.depth + 1
        new = {
            url: UrlRow(0, url, state=DONE, depth=depth, parent_id=url_id)
            for url in _bad_links(outcome)
            if url not in rows
        }
        self._frontier.save(new.values())
        rows |= new
        for row in new.values():
            self._store.pages.save(row.id, SKIPPED, Reason("malformed_link"))


def _targets(
    url_id: int, outcome: Outcome, rows: dict[str, UrlRow], moves: dict[int, UrlRow]
) -> list[tuple[Link, UrlRow]]:
    """Each distinct link with its row, or with that of the address to which it has moved for good. Adds to `rows`."""
    depth = _depth_below(outcome)
    targets: dict[str, tuple[Link, UrlRow]] = {}
    for link in outcome.links:
        row = rows.get(link.url)
        if row is None:
            row = rows[link.url] = UrlRow(
                0, link.url, state=UNFOLLOWED, depth=depth, parent_id=url_id, suspect=1, anchor=link.anchor
            )
        elif row.moved_to:
            row = moves[row.moved_to]
        if row.url != outcome.url:
            targets.setdefault(row.url, (link, row))
    return list(targets.values())


def _mentioned(outcome: Outcome) -> list[str]:
    return [outcome.url, *(link.url for link in outcome.links), *outcome.sitemaps, *_bad_links(outcome)]


def _bad_links(outcome: Outcome) -> list[str]:
    return [" ".join(href.replace("\0", "").split())[:300] for href in outcome.bad_links[:_MAX_BAD_LINKS]]


def _is_news(sitemap: UrlRow | None, depth: int) -> bool:
    """Every page of a site may announce the same feeds."""
    if sitemap is None:
        return True
    is_waiting = sitemap.state == QUEUED and sitemap.kind == LeaseKind.SITEMAP and sitemap.depth <= depth
    return sitemap.is_unfetched and not is_waiting


def _depth_below(outcome: Outcome) -> int:
    """A seed that is a sitemap or a feed stands for the pages that it lists."""
    return 0 if outcome.is_sitemap and outcome.depth == 0 else outcome.depth + 1
