"""Splits numbers into a high group and a low one, whatever their sizes, by a mixture of two normal distributions."""

import numpy as np

_ROUNDS = 40


def chances_of_high(values: np.ndarray, start: np.ndarray, pooling: float) -> np.ndarray:
    """`start` is a first guess. With a `pooling` of 1 the groups have the same variance, and with 0 each its own."""
    chances = start.astype(np.float64)
    for _ in range(_ROUNDS):
        high, low = mean_of(values, chances), mean_of(values, 1 - chances)
        share = float(np.clip(chances.mean(), 0.001, 0.99))
        own = np.array([mean_of((values - high) ** 2, chances), mean_of((values - low) ** 2, 1 - chances)])
        of_high, of_low = pooling * (own @ [share, 1 - share]) + (1 - pooling) * own + 1e-9
        # Beyond a group's mean, a value is no less likely to belong to it.
        odds = (np.maximum(values, low) - low) ** 2 / of_low - (np.minimum(values, high) - high) ** 2 / of_high
        odds = (odds - np.log(of_high / of_low)) / 2 + np.log(share / (1 - share))
        chances = 1 / (1 + np.exp(-odds.clip(-30, 30)))
    return chances


def mean_of(values: np.ndarray, weights: np.ndarray) -> float:
    return float(weights @ values / (weights.sum() + 1e-9))
