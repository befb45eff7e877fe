"""Fits the committee of networks."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from topicspider.analysis.body.classifier.model import Network

_MEMBERS = 4
_UNITS = 40
_EPOCHS = 4
_ALPHA = 0.1
_WIDEST_SPREAD = 4  # standard deviations


def fit_network(features: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> Network:
    """`features` has a row for each feature and a column for each block."""
    mean, spread = features.mean(axis=1, keepdims=True), features.std(axis=1, keepdims=True) + 0.1
    lowest = np.maximum(features.min(axis=1, keepdims=True), mean - _WIDEST_SPREAD * spread)
    highest = np.minimum(features.max(axis=1, keepdims=True), mean + _WIDEST_SPREAD * spread)
    rows = np.ascontiguousarray(((features.clip(lowest, highest) - mean) / spread).T)
    members = [
        _fit_member(rows, truth, (weights / weights.mean()).astype(np.float32), seed) for seed in range(_MEMBERS)
    ]

    # The scaling of the features is folded into the first layer.
    hidden = (np.hstack([member.coefs_[0] for member in members]) / spread).T
    hidden_bias = np.concatenate([member.intercepts_[0] for member in members])[:, None] - hidden @ mean
    output = np.concatenate([member.coefs_[1][:, 0] for member in members]) / _MEMBERS
    output_bias = np.mean([member.intercepts_[1] for member in members], axis=0)
    return Network(lowest, highest, np.ascontiguousarray(hidden), hidden_bias, output, output_bias)


def _fit_member(rows: np.ndarray, truth: np.ndarray, weights: np.ndarray, seed: int) -> MLPClassifier:
    member = MLPClassifier((_UNITS,), alpha=_ALPHA, batch_size=min(512, len(rows)), max_iter=_EPOCHS, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopping early is meant
        return member.fit(rows, truth, weights)
