"""Estimates how likely each page is to have changed since its last visit.

Changes come as a Poisson process. A visit shows only whether there was any, not how many, which is the setting of Cho
and Garcia-Molina's "Estimating Frequency of Change". Most pages have few visits, so each gets a probability for every
rate on a scale, starting from what its folder, its host and the whole crawl have shown.
"""

from typing import NamedTuple

import numpy as np

DAY = 86400
_RATES = 1 / (DAY * 3.0 ** np.arange(-10, 10))  # from one change a second to one in fifty years
_USUAL = np.where(_RATES < 10 / DAY, 1.0, 0.02) * np.where(_RATES < 1 / (1000 * DAY), 2, 1)
_WIDER_WEIGHT = 10  # as how many pages the wider group counts in a narrower one
_ROUNDS = 15
_MOST_SAMPLED = 20_000


class Histories(NamedTuple):
    """An entry for each page. Times are in seconds."""

    changes: np.ndarray  # visits that found it changed
    changed_time: np.ndarray  # the intervals before those visits, added up
    quiet_time: np.ndarray  # the intervals before the other visits
    hosts: np.ndarray  # numbers, from 0 up
    folders: np.ndarray


def chances_of_change(histories: Histories, waited: np.ndarray) -> np.ndarray:
    changes, changed_time, quiet_time = (column[:, None] for column in histories[:3])
    interval = np.maximum(changed_time / np.maximum(changes, 1e-9), 1e-3)
    logarithm = changes * np.log(-np.expm1(-_RATES * interval)) - _RATES * quiet_time
    likelihood = np.exp(logarithm - logarithm.max(axis=1, keepdims=True))
    is_known = (changes + quiet_time > 0).ravel()
    prior = _crawl_prior(likelihood[is_known])
    for groups in (histories.hosts, histories.folders):
        own = _normalised(likelihood * prior) * is_known[:, None]
        totals = np.stack([np.bincount(groups, column) for column in own.T], axis=1)
        prior = _normalised(np.maximum(totals[groups] - own, 0) + _WIDER_WEIGHT * prior)
    return (_normalised(likelihood * prior) * -np.expm1(-_RATES * np.maximum(waited, 0)[:, None])).sum(axis=1)


def _crawl_prior(likelihood: np.ndarray) -> np.ndarray:
    """The mixture of rates that best explains all histories, by expectation maximisation."""
    likelihood = likelihood[:: 1 + len(likelihood) // _MOST_SAMPLED]
    prior = usual = _normalised(_USUAL)
    for _ in range(_ROUNDS):
        prior = _normalised(_normalised(likelihood * prior).sum(axis=0) + _WIDER_WEIGHT * usual)
    return prior


def _normalised(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=-1, keepdims=True)
