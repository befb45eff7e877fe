"""Puts a page's links into the link graph and the frontier."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from topicspider.analysis.html.links import Link
from topicspider.analysis.urls import origin_of
from topicspider.analysis.urls.scope import Scope
from topicspider.items import LeaseKind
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
    storable_url,
)
from topicspider.wording.reasons import Reason

MAX_SITEMAP_NESTING = 5
_MAX_BAD_LINKS = 50  # a page

Known = Mapping[str, UrlRow]  # see Outlinks.look_up
Shortcut = tuple[int, int, int]  # the ids of a parent and of a URL, and the depth at which that puts the URL


class Outlinks:
    def __init__(self, store: Store, scope: Scope) -> None:
        self._store, self._frontier, self._scope = store, store.frontier, scope

    def look_up(self, urls: list[str]) -> dict[str, UrlRow]:
        """The row of each URL that has one, or that of the address to which it has moved for good."""
        rows = self._frontier.find_all(urls) if urls else {}
        moved_to = list({row.moved_to for row in rows.values() if row.moved_to})
        ends = {end.id: end for end in self._frontier.get_all(moved_to)} if moved_to else {}
        return {url: ends[row.moved_to] if row.moved_to else row for url, row in rows.items()} if ends else rows

    def known_to(self, outcomes: Sequence[Outcome]) -> dict[str, UrlRow]:
        """For `save`, which minds neither that these rows age nor that others are added meanwhile."""
        known: dict[str, UrlRow] = {}
        wanted: list[str] = []
        for outcome in outcomes:
            known |= outcome.known or {}
            wanted += [link.url for link in outcome.links] if outcome.known is None else []
            wanted += [*outcome.sitemaps, *_bad_links(outcome)]
        return known | self.look_up([url for url in dict.fromkeys(wanted) if url not in known])

    def to_rank(self, outcome: Outcome) -> list[tuple[Link, bytes | None]]:
        """The links that `save` would leave in the queue, each with the evidence on it so far. Writes nothing."""
        links = _targets(0, outcome, self.known_to([outcome]) if outcome.known is None else outcome.known, {})
        return [(link, row.evidence) for link, row in links if self._admit(0, outcome, row)]

    def save(self, pages: Sequence[tuple[int, Outcome]], known: Known) -> None:
        """For pages by their ids. A URL that several of them link to is written once."""
        is_limited = self._scope.max_depth is not None
        if is_limited:  # a shorter way to a page may have been found while it was in flight
            depths = self._frontier.depths([url_id for url_id, _ in pages])
            pages = [(url_id, replace(one, depth=min(one.depth, depths[url_id]))) for url_id, one in pages]
        rows: dict[str, UrlRow] = {}
        changed: dict[str, UrlRow] = {}
        shortcuts: list[Shortcut] = []
        linked = []
        for url_id, outcome in pages:
            links, depth = _targets(url_id, outcome, known, rows), _depth_below(outcome)
            changed |= {row.url: row for row in self._rank(url_id, outcome, links)}
            linked.append((url_id, outcome, [row for _, row in links]))
            if is_limited and outcome.may_follow:
                shortcuts += [(url_id, row.id, depth) for _, row in links if depth < row.depth]
        if is_limited:
            shortcuts += self._overtaken(changed)
        self._frontier.merge(changed.values())
        for url_id, outcome, targets in linked:
            if not outcome.is_sitemap:
                new = (storable_url(row.url) for row in targets if not row.id)
                self._store.links.replace(url_id, (row.id for row in targets if row.id), new)
        self._shorten_paths(shortcuts)
        for url_id, outcome, _ in linked:
            self._save_bad_links(url_id, outcome, known)
            self._save_sitemaps(url_id, outcome, known)

    def _rank(self, url_id: int, outcome: Outcome, links: list[tuple[Link, UrlRow]]) -> Iterator[UrlRow]:
        """Updates the rows of a page's links, and yields those that have to be written."""
        for link, row in links:
            before = row.state, row.depth
            if self._admit(url_id, outcome, row):
                # A link has no rank if only another page's, in this batch, has brought it within the depth.
                priority, row.evidence = outcome.ranks.get(link.url) or (max(row.priority, 0.0), row.evidence)
                if row.url in outcome.urgent_links:
                    row.priority = max(row.priority, PART_PRIORITY)
                elif not row.id and outcome.lease and outcome.lease.is_revisit:
                    row.priority = NEWS_PRIORITY
                elif row.priority <= 1:
                    row.priority = priority
                yield row
            elif not row.id or before != (row.state, row.depth):
                yield row

    def _overtaken(self, rows: dict[str, UrlRow]) -> Iterator[Shortcut]:
        """Those that another worker has leased at a greater depth since they were looked up."""
        by_depth: dict[int, list[str]] = {}
        for row in rows.values():
            if row.state != UNFOLLOWED:
                by_depth.setdefault(row.depth, []).append(row.url)
        for depth, urls in by_depth.items():
            for url_id, url in self._frontier.fetched_deeper(urls, depth):
                yield rows[url].parent_id or 0, url_id, depth

    def _save_sitemaps(self, url_id: int, outcome: Outcome, known: Known) -> None:
        depth, lease = _depth_below(outcome), outcome.lease
        if outcome.may_follow:
            # An index may list further sitemaps beside itself, even where that is outside the scope.
            own = origin_of(outcome.url) if outcome.is_sitemap else None
            news = (url for url in outcome.sitemaps if _is_news(known.get(url), depth))
            sitemaps = [url for url in news if self._scope.covers(url) or origin_of(url) == own]
            self._queue_sitemaps(sitemaps, depth, url_id, lease.hops + 1 if outcome.is_sitemap and lease else 0)

    def queue_sitemaps(self, urls: Iterable[str], depth: int, parent_id: int | None = None) -> None:
        """A site in the scope may keep its sitemaps on any host. The scope still holds for the pages that they list."""
        if urls := list(urls):
            is_vouched = parent_id is not None and self._scope.covers(self._frontier.get(parent_id).url)
            self._queue_sitemaps([url for url in urls if is_vouched or self._scope.covers(url)], depth, parent_id, 0)

    def _queue_sitemaps(self, urls: list[str], depth: int, parent_id: int | None, nesting: int) -> None:
        is_too_deep = self._scope.max_depth is not None and depth > self._scope.max_depth
        if urls and nesting <= MAX_SITEMAP_NESTING and not is_too_deep:
            self._frontier.queue_all(urls, SITEMAP_PRIORITY, depth, parent_id, nesting, kind=LeaseKind.SITEMAP)

    def _admit(self, url_id: int, outcome: Outcome, row: UrlRow) -> bool:
        """Updates `row` for this new parent, and says whether it now waits in the queue."""
        if not outcome.may_follow or not row.is_unfetched:
            return False
        depth = _depth_below(outcome)
        if row.state != QUEUED:
            row.state = QUEUED if self._scope.admits(row.url, min(depth, row.depth)) else HELD
        if depth < row.depth:
            row.depth, row.parent_id = depth, url_id
        if row.state != QUEUED:
            return False
        row.suspect &= outcome.is_barren
        return True

    def _shorten_paths(self, shortcuts: list[Shortcut]) -> None:
        """Best-first order can reach a page the long way first; a shorter way brings its links within the limit."""
        work = deque(shortcuts)
        while work:
            self._store.db.end_optimism()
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

    def _save_bad_links(self, url_id: int, outcome: Outcome, known: Known) -> None:
        if urls := [url for url in _bad_links(outcome) if url not in known]:
            depth = outcome.depth + 1
            self._frontier.merge(UrlRow(0, url, state=UNFOLLOWED, depth=depth, parent_id=url_id) for url in urls)
            self._store.pages.skip_unfollowed(urls, Reason("malformed_link"))


def _targets(url_id: int, outcome: Outcome, known: Known, rows: dict[str, UrlRow]) -> list[tuple[Link, UrlRow]]:
    """Each distinct link with a row that may be changed. `rows` collects those, so that pages share them."""
    depth = _depth_below(outcome)
    targets: dict[str, tuple[Link, UrlRow]] = {}
    for link in outcome.links:
        stored = known.get(link.url)
        url = stored.url if stored else link.url
        if stored and not stored.is_unfetched:
            row = stored
        elif url in rows:
            row = rows[url]
        elif stored:
            row = rows[url] = stored.copy()
        else:
            row = rows[url] = UrlRow(0, url, 0, UNFOLLOWED, 0.0, depth, url_id, suspect=1, anchor=link.anchor)
        if url != outcome.url:
            targets.setdefault(url, (link, row))
    return list(targets.values())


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
