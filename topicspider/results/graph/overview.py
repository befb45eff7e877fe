"""Everything that `scrapy graph` says about one crawl, as plain data."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from topicspider.results.graph.leaders import Leaders
from topicspider.store import Store

_ALL = 2**31 - 1
_HOLDERS = 3


def overview(store: Store, count: int) -> dict[str, Any]:
    count = min(count, _ALL)
    with store.snapshot():
        leaders = Leaders(store)
        hubs, authorities = leaders.hubs_and_authorities(count)
        return {
            "pages": len(leaders.links.page_ids),
            "urls": leaders.links.graph.size,
            "links": len(leaders.links.graph.targets),
            "pagerank": leaders.by_pagerank(count),
            "topic_pagerank": leaders.by_topic_rank(count),
            "hubs": hubs,
            "authorities": authorities,
            "hosts": store.graph.hosts(count),
            "broken_links": store.graph.broken_links(count, _HOLDERS),
            "tree": list(islice(outline(store), count)),
        }


def all_broken_links(store: Store) -> list[dict[str, Any]]:
    return store.graph.broken_links(_ALL, _ALL)


def outline(store: Store) -> Iterator[dict[str, Any]]:
    """Every URL that has an outcome, in reading order, with its `level`."""
    order = _depth_first(dict(store.graph.parents()))
    while batch := dict(islice(order, 500)):
        pages = store.graph.describe(list(batch))
        for url_id, level in batch.items():
            yield {"level": level} | {name: pages[url_id][name] for name in ("url", "title", "verdict")}


def _depth_first(parents: dict[int, int | None]) -> Iterator[tuple[int, int]]:
    children = defaultdict(list)
    for url_id, parent_id in parents.items():
        children[parent_id].append(url_id)
    unseen = set(parents)
    roots = [url_id for url_id, parent_id in parents.items() if parent_id not in parents]
    for root in [*roots, *parents]:  # the rest too, in case parents form a ring
        stack = [(root, 0)]
        while stack:
            url_id, level = stack.pop()
            if url_id in unseen:
                unseen.remove(url_id)
                yield url_id, level
                stack += [(child, level + 1) for child in reversed(children.get(url_id, []))]
