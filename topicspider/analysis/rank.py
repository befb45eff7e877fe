"""PageRank over edges given as two arrays of node numbers."""

import numpy as np

DAMPING = 0.85
_TOLERANCE = 1e-9
_MAX_ROUNDS = 200


def pagerank(sources: np.ndarray, targets: np.ndarray, size: int) -> np.ndarray:
    out_degree = np.bincount(sources, minlength=size)
    share = DAMPING / np.maximum(out_degree, 1)
    ranks = np.full(size, 1 / size)
    for _ in range(_MAX_ROUNDS):
        passed = np.bincount(targets, (ranks * share)[sources], size)
        ranks, before = passed + (1 - passed.sum()) / size, ranks
        if np.abs(ranks - before).sum() < _TOLERANCE:
            break
    return ranks
