"""A crawl's link graph in memory, and its PageRank."""

from array import array
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from topicspider.results.graph.rank import Adjacency, pagerank
from topicspider.store import Store

_RANKED = "ranked"  # the name under which the crawl keeps the version of the graph that its ranks belong to


@dataclass
class LinkGraph:
    """Every URL that has an outcome or is linked to. Node `n` is the URL with the id `ids[n]`."""

    graph: Adjacency
    ids: np.ndarray
    page_ids: np.ndarray

    @classmethod
    def load(cls, store: Store) -> "LinkGraph":
        sources, degrees, target_ids = array("q"), array("q"), array("q")
        with store.snapshot():
            page_ids = np.array(store.links.page_ids(), np.intp)
            for source_id, listed in store.graph.target_lists():
                sources.append(source_id)
                degrees.append(listed.count(" ") + 1)
                target_ids.frombytes(np.fromstring(listed, np.int64, sep=" ").tobytes())
        source_ids, targets = np.frombuffer(sources, np.int64), np.frombuffer(target_ids, np.int64)
        is_node = np.zeros(max(ids.max(initial=0) for ids in (source_ids, targets, page_ids)) + 1, bool)
        is_node[source_ids] = is_node[targets] = is_node[page_ids] = True
        node_of = np.cumsum(is_node) - 1
        out_degree = np.zeros(is_node.sum(), np.intp)
        out_degree[node_of[source_ids]] = degrees
        return cls(Adjacency(out_degree, node_of[targets]), np.flatnonzero(is_node), page_ids)

    @cached_property
    def pagerank(self) -> np.ndarray:
        return pagerank(self.graph)

    def nodes(self, url_ids: np.ndarray | list[int]) -> np.ndarray:
        return np.searchsorted(self.ids, url_ids)

    def rank_of(self, url_id: int) -> float:
        return float(self.pagerank[self.ids.searchsorted(url_id)])


def update_ranks(store: Store) -> None:
    """Stores every page's PageRank, unless nothing was fetched since the last time."""
    if ranks_are_current(store):
        return
    version = store.graph.version()
    links = LinkGraph.load(store)
    ranks = links.pagerank[links.nodes(links.page_ids)]
    with store.db.transaction():
        store.links.save_ranks(zip(links.page_ids.tolist(), ranks.tolist(), strict=True))
        store.state.put(_RANKED, version)


def ranks_are_current(store: Store) -> bool:
    return store.state.get(_RANKED) == store.graph.version()
