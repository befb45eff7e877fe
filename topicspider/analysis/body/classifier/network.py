"""The second opinion: a small network that judges each block together with those that belong with it."""

from dataclasses import dataclass

import numpy as np

from topicspider.analysis.body.classifier.features import latest
from topicspider.analysis.body.classifier.survey import BlockSurvey

_BATCH = 2048  # blocks
_HOPELESS = 0.01  # the first opinion of a short block that needs no second one
_SHORT = 60  # letters


class Candidates:
    """The blocks that the network judges, and five ways to group them.

    They are by template, by a near and a wide box, by heading, and all together. `groups` has for each way the
    number of each block's group, and `shares` has the block's weight in that group's mean.
    """

    def __init__(self, survey: BlockSurvey, chance: np.ndarray) -> None:
        self.blocks = blocks = np.flatnonzero((chance >= min(_HOPELESS, chance.max() / 4)) | (survey.size > _SHORT))
        outline, size = survey.outline, survey.size[blocks]
        ways = (outline.path, outline.groups[0], outline.groups[2], latest(survey.is_heading))
        self.groups = np.array([*(way[blocks] for way in ways), np.zeros_like(blocks)])
        weights = [np.sqrt(size)] * len(ways) + [size * chance[blocks] + 1e-3]
        shares = [one / np.bincount(group, one)[group] for group, one in zip(self.groups, weights, strict=True)]
        self.shares = np.array(shares, np.float32)


@dataclass(slots=True)
class Network:
    """The first layer sees a block's features. The second sees the first of that block, and its means over the groups.

    Features are held within what training saw, so that an odd page gets no wild verdict.
    """

    lowest: np.ndarray
    highest: np.ndarray
    first: np.ndarray  # by feature and unit
    first_bias: np.ndarray
    own: np.ndarray  # by unit of the first layer and of the second
    grouped: np.ndarray  # the same for each way of grouping
    second_bias: np.ndarray
    first_output: np.ndarray
    second_output: np.ndarray
    output_bias: np.ndarray

    def log_odds(self, features: list[np.ndarray], candidates: Candidates) -> np.ndarray:
        """For each candidate. `features` are bands with a row for each feature and a column for each block."""
        blocks, units = candidates.blocks, len(self.second_bias)
        found, second = np.empty(len(blocks), np.float32), np.empty((len(blocks), units), np.float32)
        # The groups of all ways are numbered through, and each has a row of `means`.
        counts = candidates.groups.max(axis=1, keepdims=True) + 1
        groups = candidates.groups + (counts.cumsum(axis=0) - counts)
        means = np.zeros((counts.sum(), units), np.float32)
        for start in range(0, features[0].shape[1], _BATCH):
            some = slice(*blocks.searchsorted((start, start + _BATCH)))
            batch = np.concatenate([band[:, start : start + _BATCH] for band in features], dtype=np.float32)
            rows = batch.T[blocks[some] - start]
            first = np.minimum(np.maximum(rows, self.lowest, out=rows), self.highest, out=rows) @ self.first
            first = np.maximum(first + self.first_bias, 0)
            found[some], second[some] = first @ self.first_output, first @ self.own + self.second_bias
            cells = (groups[:, some, None] * units + np.arange(units)).ravel()  # add.at is quick in one dimension
            np.add.at(means.ravel(), cells, (first @ self.grouped * candidates.shares[:, some, None]).ravel())
        for way in groups:
            second += means[way]
        return found + np.maximum(second, 0, out=second) @ self.second_output + self.output_bias
