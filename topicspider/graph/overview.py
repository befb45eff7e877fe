"""Everything that `scrapy graph` says about one crawl, as plain data."""

from itertools import islice
from typing import Any

from topicspider.graph.leaders import Leaders
from topicspider.graph.tree import outline
from topicspider.store import Store
from topicspider.store import graph as stored
from topicspider.store.snapshot import snapshot

_ALL = 2**31 - 1
_HOLDERS = 3


def overview(store: Store, count: int) -> dict[str, Any]:
    count = min(count, _ALL)
    with snapshot(store.db):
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
            "hosts": stored.hosts(store.db, count),
            "broken_links": stored.broken_links(store.db, count, _HOLDERS),
            "tree": list(islice(outline(store), count)),
        }


def all_broken_links(store: Store) -> list[dict[str, Any]]:
    return stored.broken_links(store.db, _ALL, _ALL)
