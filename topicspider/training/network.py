"""Fits the network. scikit-learn has no model in which a page's blocks see each other."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy import sparse

from topicspider.analysis.body.classifier.lexicon import logistic
from topicspider.analysis.body.classifier.network import Candidates, Network
from topicspider.training.corpus import Example

_FIRST_UNITS, _SECOND_UNITS = 56, 16
_PAGES_A_STEP = 24
_EPOCHS, _LEAST_STEPS, _WARM_UP_STEPS = 7, 300, 20
_RATE, _DECAY, _DROPOUT = 4e-3, 0.5, 0.25
_F1_WEIGHT = 4  # beside the log loss
_WIDEST_SPREAD = 4  # standard deviations

Weights = dict[str, np.ndarray]  # named as in Network


@dataclass(slots=True)
class PageFeatures:
    """One version of an example. `rows` has the features of each candidate."""

    example: Example
    candidates: Candidates
    rows: np.ndarray
    importance: float
    trust: float  # in the label


class _Batch:
    """The candidates of several pages, one after another."""

    def __init__(self, pages: list[PageFeatures], rows: np.ndarray) -> None:
        self.rows = rows
        self.page = np.repeat(np.arange(len(pages)), [len(page.rows) for page in pages])
        by_block = [
            np.array([one.truth, one.costs * page.trust, one.survey.size * (one.costs > 0)])[:, page.candidates.blocks]
            for page in pages
            for one in [page.example]
        ]
        self.truth, self.cost, self.size = np.hstack(by_block)
        self.main_size = np.array([page.example.survey.size @ page.example.truth for page in pages])
        self.importance = np.array([page.importance for page in pages])
        self.members, self.means = [], []  # for each way of grouping, a matrix by group and block
        for way in range(len(pages[0].candidates.groups)):
            groups = np.concatenate([page.candidates.groups[way] for page in pages])
            places = np.unique(groups * len(pages) + self.page, return_inverse=True)[1], np.arange(len(rows))
            shares = np.concatenate([page.candidates.shares[way] for page in pages])
            self.members.append(sparse.csc_array((np.ones(len(rows)), places), dtype=np.float32))
            self.means.append(sparse.csc_array((shares, places), dtype=np.float32))

    def loss_slopes(self, chance: np.ndarray) -> np.ndarray:
        """By each block's log odds. The loss is the blocks' log loss, less the pages' expected F1."""
        both_sizes = np.bincount(self.page, chance * self.size) + self.main_size
        f1 = 2 * np.bincount(self.page, chance * self.size * self.truth) / both_sizes
        f1_slopes = self.size * (2 * self.truth - f1[self.page]) / both_sizes[self.page] * chance * (1 - chance)
        slopes = self.cost * (chance - self.truth) - _F1_WEIGHT * f1_slopes
        return (slopes * self.importance[self.page]).astype(np.float32)


def fit_network(pages: list[PageFeatures]) -> Network:
    random = np.random.default_rng(0)
    sample = np.vstack([page.rows[np.isin(page.candidates.blocks, page.example.drawn)] for page in pages])
    mean, spread = sample.mean(axis=0, dtype=float), sample.std(axis=0, dtype=float) + 0.1
    lowest = np.maximum(sample.min(axis=0), mean - _WIDEST_SPREAD * spread).astype(np.float32)
    highest = np.minimum(sample.max(axis=0), mean + _WIDEST_SPREAD * spread).astype(np.float32)
    mean, spread = mean.astype(np.float32), spread.astype(np.float32)
    batches = []
    for numbers in np.array_split(random.permutation(len(pages)), len(pages) // _PAGES_A_STEP + 1):
        some = [pages[number] for number in numbers]
        batches.append(_Batch(some, (np.vstack([page.rows for page in some]).clip(lowest, highest) - mean) / spread))
    weights = _descend(batches, random)
    # The scaling of the features is folded into the first layer.
    weights["first"] /= spread[:, None]
    weights["first_bias"] -= mean @ weights["first"]
    return Network(lowest, highest, **weights)


def _descend(batches: list[_Batch], random: np.random.Generator) -> Weights:
    """AdamW, at a rate that falls to nothing."""
    weights = _starting_weights(batches[0].rows.shape[1], len(batches[0].means), random)
    moments = {name: (np.zeros_like(one), np.zeros_like(one)) for name, one in weights.items()}
    epochs = max(_EPOCHS, _LEAST_STEPS // len(batches))
    order = list(chain.from_iterable(random.permutation(len(batches)) for _ in range(epochs)))
    for step, number in enumerate(order, 1):
        rate = _RATE * min(step / _WARM_UP_STEPS, 1.01 - step / len(order))
        shown = (random.random((len(weights["first"]), 1)) > _DROPOUT) / np.float32(1 - _DROPOUT)
        for name, slope in _slopes(weights, batches[number], shown).items():
            mean, square = moments[name]
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            weights[name] -= rate * (_DECAY * weights[name] + mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8))
    return weights


def _starting_weights(features: int, ways: int, random: np.random.Generator) -> Weights:
    weights = {
        "first": random.normal(0, 0.6 / features**0.5, (features, _FIRST_UNITS)),
        "first_bias": np.zeros(_FIRST_UNITS),
        "own": random.normal(0, 0.1, (_FIRST_UNITS, _SECOND_UNITS)),
        "grouped": random.normal(0, 0.05, (ways, _FIRST_UNITS, _SECOND_UNITS)),
        "second_bias": np.zeros(_SECOND_UNITS),
        "first_output": random.normal(0, 0.1, _FIRST_UNITS),
        "second_output": random.normal(0, 0.15, _SECOND_UNITS),
        "output_bias": np.zeros(1),
    }
    return {name: one.astype(np.float32) for name, one in weights.items()}


def _slopes(weights: Weights, batch: _Batch, shown: np.ndarray) -> Weights:
    """The gradient of the loss, with each feature multiplied by `shown`. The way forward mirrors `Network.log_odds`."""
    first = np.maximum(batch.rows @ (weights["first"] * shown) + weights["first_bias"], 0)
    means = [matrix @ first for matrix in batch.means]
    second = first @ weights["own"] + weights["second_bias"]
    for members, mean, grouped in zip(batch.members, means, weights["grouped"], strict=True):
        second += members.T @ (mean @ grouped)
    second = np.maximum(second, 0)
    log_odds = first @ weights["first_output"] + second @ weights["second_output"] + weights["output_bias"]

    by_output = batch.loss_slopes(logistic(log_odds))
    by_second = np.outer(by_output, weights["second_output"]) * (second > 0)
    by_groups = [members @ by_second for members in batch.members]
    by_first = np.outer(by_output, weights["first_output"]) + by_second @ weights["own"].T
    for matrix, by_group, grouped in zip(batch.means, by_groups, weights["grouped"], strict=True):
        by_first += matrix.T @ (by_group @ grouped.T)
    by_first *= first > 0
    return {
        "first": batch.rows.T @ by_first * shown,
        "first_bias": by_first.sum(axis=0),
        "own": first.T @ by_second,
        "grouped": np.array([mean.T @ by_group for mean, by_group in zip(means, by_groups, strict=True)]),
        "second_bias": by_second.sum(axis=0),
        "first_output": by_output @ first,
        "second_output": by_output @ second,
        "output_bias": by_output.sum(keepdims=True),
    }
