"""The pages that the link graph favours."""

from typing import Any

import numpy as np

from topicspider.results.graph import LinkGraph
from topicspider.results.graph.rank import hits, pagerank
from topicspider.store import Store


class Leaders:
    """Each list holds dicts with `id`, `url`, `title`, `verdict`, `score` and `value`, best first."""

    def __init__(self, store: Store) -> None:
        self._store = store
        with store.snapshot():
            self.links = LinkGraph.load(store)
            kept: dict[int, float] = dict(store.graph.kept_scores())
        scores = np.array(list(kept.values()))
        self._relevance = np.zeros(self.links.graph.size)
        self._relevance[self.links.nodes(list(kept))] = np.maximum(scores, 0) if scores.sum() > 0 else 1

    def by_pagerank(self, count: int) -> list[dict[str, Any]]:
        """Of the URLs that have an outcome."""
        return self._top(self.links.pagerank * np.isin(self.links.ids, self.links.page_ids), count)

    def by_topic_rank(self, count: int) -> list[dict[str, Any]]:
        """Kept pages, by the PageRank of a surfer who always starts anew at a relevant page."""
        return self._top(pagerank(self.links.graph, self._relevance) * (self._relevance > 0), count)

    def hubs_and_authorities(self, count: int) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
        """A link counts by its target's relevance, and hardly at all if every page has it, as in a menu."""
        graph = self.links.graph
        in_degree = np.bincount(graph.targets, minlength=graph.size)
        rarity = 1 - in_degree / (np.count_nonzero(graph.out_degree) + 1)
        hubs, authorities = hits(graph, np.log1p(self._relevance) * rarity)
        return self._top(hubs, count), self._top(authorities, count)

    def _top(self, values: np.ndarray, count: int) -> list[dict[str, Any]]:
        best = [node for node in np.argsort(-values, kind="stable")[:count] if values[node] > 0]
        ids = self.links.ids[best].tolist()
        pages = self._store.graph.describe(ids)
        return [
            {name: pages[url_id][name] for name in ("id", "url", "title", "verdict", "score")} | {"value": value}
            for url_id, value in zip(ids, values[best].tolist(), strict=True)
        ]
