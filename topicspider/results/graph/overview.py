"""Everything that `scrapy graph` says about one crawl, as plain data."""

from itertools import islice
from typing import Any

from topicspider.results.graph.leaders import Leaders
from topicspider.results.graph.tree import outline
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
