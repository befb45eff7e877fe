"""Turns evidence into numbers, and weighs them as a crawl does before it has learned anything."""

import numpy as np

# Weights in log-odds that the target is on topic: where the language model has read the link, and where not.
# They began as a logistic fit on the benchmarks' model-labelled topics and on every other chapter of their manuals, and
# the first were then tuned for harvest. Those sites cannot tell the weights of menus, distance and yields, which are
# set by judgement.
PRIOR = {
    "constant": (-4.2, -3.4),
    "relevant_parents": (0.2, 0.6),
    "irrelevant_parents": (-0.5, -1.0),
    "relevant_fraction": (1.4, 1.3),
    "share": (0.6, 0.4),
    "theme": (0.1, 0.2),
    "keywords_around": (0.1, 0.2),
    "keyword_in_anchor": (0.5, 1.4),
    "keyword_in_url": (0.45, 2.2),
    "in_body": (0.2, 0.2),
    "repeats": (-0.1, -0.2),
    "distance": (-0.1, -0.4),
    "likeness": (1.5, 0.0),
    "rarity": (0.65, 0.0),
    "host_yield": (0.8, 0.8),
    "folder_yield": (0.8, 0.8),
    "pattern_yield": (0.8, 0.8),
    "source_yield": (0.5, 0.4),
    "is_read": (0.0, 0.0),
}
WEIGHTS = np.array(list(PRIOR.values()), np.float32)


def features_of(records: np.ndarray, yields: np.ndarray) -> np.ndarray:
    """A row for each record, with a column for each entry of PRIOR."""
    parents, relevant, is_read = records["parents"], records["relevant"], records["is_read"]
    padded = parents + 0.3
    columns = [
        np.ones(len(records)),
        np.log1p(relevant),
        np.log1p(np.maximum(parents - relevant, 0)),
        relevant / padded,
        np.log1p(20 * records["share"]),
        records["theme"] / padded,
        records["context"] / padded,
        records["in_anchor"],
        records["in_url"],
        records["in_body"],
        np.log1p(records["repeats"]),
        np.log1p(records["distance"], dtype=np.float32),
        records["likeness"] * is_read,
        # Pages on any subject link to "Africa", so its parents say little of it. They say much of "Dunnock".
        records["rarity"] * is_read * relevant / padded,
        *yields.T,
        is_read,
    ]
    return np.array(columns, np.float32).T


def prior_odds(features: np.ndarray) -> np.ndarray:
    both = features @ WEIGHTS
    return np.where(features[:, -1] > 0, both[:, 0], both[:, 1])


def chance_of(odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-odds.astype(np.float64).clip(-30, 30)))
