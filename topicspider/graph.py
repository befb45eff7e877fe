"""Ranks a crawl's link graph."""

import itertools

import numpy as np

from topicspider.analysis.rank import pagerank
from topicspider.store import Store


def update_ranks(store: Store) -> None:
    pairs = np.fromiter(itertools.chain.from_iterable(store.links.id_pairs()), np.int32).reshape(-1, 2)
    page_ids = np.array(store.links.page_ids(), np.int32)
    if not len(page_ids):
        return
    is_node = np.zeros(max(pairs.max(initial=0), page_ids.max()) + 1, bool)
    is_node[pairs.ravel()] = is_node[page_ids] = True
    node_of = (np.cumsum(is_node) - 1).astype(np.int32)
    ranks = pagerank(node_of[pairs[:, 0]], node_of[pairs[:, 1]], int(is_node.sum()))
    store.links.save_ranks(zip(page_ids.tolist(), ranks[node_of[page_ids]].tolist(), strict=True))
