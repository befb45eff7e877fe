"""PageRank and HITS, with numpy alone: they run at the end of every crawl."""

from dataclasses import dataclass

import numpy as np

DAMPING = 0.85
_TOLERANCE = 1e-8
_MAX_ROUNDS = 200


@dataclass
class Adjacency:
    """Nodes are numbered from 0. `targets` lists where node 0 links to, then node 1, and so on."""

    out_degree: np.ndarray
    targets: np.ndarray

    @classmethod
    def of_edges(cls, sources: np.ndarray, targets: np.ndarray, size: int) -> "Adjacency":
        return cls(np.bincount(sources, minlength=size), targets[np.argsort(sources, kind="stable")].astype(np.intp))

    @property
    def size(self) -> int:
        return len(self.out_degree)

    def forward(self, values: np.ndarray) -> np.ndarray:
        """For each node, the sum of the values of the nodes that link to it."""
        return np.bincount(self.targets, np.repeat(values, self.out_degree), self.size).astype(float)

    def backward(self, values: np.ndarray) -> np.ndarray:
        """For each node, the sum of the values of the nodes that it links to."""
        sums, has_links = np.zeros(self.size), self.out_degree > 0
        starts = np.cumsum(self.out_degree) - self.out_degree
        sums[has_links] = np.add.reduceat(values[self.targets], starts[has_links])
        return sums


def pagerank(graph: Adjacency, preference: np.ndarray | None = None) -> np.ndarray:
    """The ranks add up to 1. A surfer who stops following links starts anew in proportion to `preference`."""
    restart = _shares(np.ones(graph.size) if preference is None else preference)
    share = DAMPING / np.maximum(graph.out_degree, 1)
    ranks = restart
    for _ in range(_MAX_ROUNDS):
        passed = graph.forward(ranks * share)
        ranks, before = passed + (1 - passed.sum()) * restart, ranks
        if np.abs(ranks - before).sum() < _TOLERANCE:
            break
    return ranks


def hits(graph: Adjacency, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Hub and authority scores, where each link has the weight of its target. Each adds up to 1, or is all 0."""
    hubs = authorities = np.ones(graph.size)
    for _ in range(_MAX_ROUNDS // 2):
        authorities = _shares(graph.forward(hubs) * weights)
        hubs, before = _shares(graph.backward(authorities * weights)), hubs
        if np.abs(hubs - before).sum() < _TOLERANCE * 100:
            break
    return hubs, authorities


def _shares(values: np.ndarray) -> np.ndarray:
    return values / (values.sum() or 1)
