"""Learns from a reviewer's marks where the border between kept and dropped pages should run.

Review offers doubtful pages, so marks alone say little about the topic: nine near misses share its words. The pages
whose scores leave no doubt therefore stand in as examples of each side, and the marks correct what those teach.
Scores are moved within a bounded reach of the threshold, so the best pages stay where they are.
"""

import heapq
import math
import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from topicspider.analysis.relevance.likeness import MOST_TERMS, term_vector, weigh

Page = TypeVar("Page")

# A height is the logarithm of a score over the threshold. benchmarks/marks.py measures the effect of these constants.
_FLOOR = 0.1  # of the threshold, added to both, so that a score of 0 has a height
_REACH = 1.4  # in height: four times the threshold, or a sixth of it
_SURELY_KEPT, _SURELY_DROPPED = 2.0, 0.3  # times the threshold
_MOST_KEPT, _MOST_DROPPED, _MOST_MARKS = 100, 200, 1000
_MARK_NOISE, _STAND_IN_NOISE, _BIAS_VARIANCE = 0.3, 1.0, 0.1  # of the ridge regression
_STAND_IN_SAY = 0.5  # beside a mark; much of what they teach is in the scores already
_GAIN = 3.0  # the height that a page gains if it is just like the relevant ones
_USUAL_OFFSET, _STEEPNESS = 0.9, 1.5
_STAND_INS, _OFFSET_VARIANCES = (20, 100), (1.5, 0.15)  # with many, a few marks must not move all scores far
_MARKS_TO_REACH_UP = 3  # one false hit among the best pages says nothing about the others


@dataclass(frozen=True, slots=True)
class Border:
    """A linear model over word stems. Its fields are plain data, as those of `Classifier` are."""

    weights: dict[str, float]
    bias: float
    threshold: float
    most_fall: float  # in height
    most_rise: float

    def shift(self, score: float, text: str) -> tuple[float, list[str]]:
        """The score moved up or down, and the words that moved it most."""
        height = _height(score, self.threshold)
        # Beyond the reach of the marks their say fades, and at twice that distance it ends.
        say = min(1.0, 2 - (height / self.most_fall if height > 0 else -height / self.most_rise))
        if say <= 0:
            return score, []
        likeness, telling = weigh(self.weights, self.bias, text)
        move = say * min(max(likeness, -self.most_fall), self.most_rise)
        floor = _FLOOR * self.threshold
        return max(0.0, (score + floor) * math.exp(move) - floor), telling


def learn_border(
    scores: Mapping[Page, float], marks: Mapping[Page, bool], text_of: Callable[[Page], str], threshold: float
) -> Border | None:
    """From the pages' scores so far, and whether the marked ones are relevant. None without marks."""
    marked = [page for page in marks if page in scores][-_MOST_MARKS:]
    if not marked or threshold <= 0:
        return None
    from sklearn.feature_extraction import DictVectorizer

    unmarked = [page for page in scores if page not in marks]
    kept = _sample([page for page in unmarked if scores[page] >= _SURELY_KEPT * threshold], _MOST_KEPT)
    dropped = _sample([page for page in unmarked if scores[page] <= _SURELY_DROPPED * threshold], _MOST_DROPPED)
    vectors = [term_vector(text_of(page)) for page in marked + kept + dropped]
    if not any(vectors):
        return None
    vectorizer = DictVectorizer()
    rows = vectorizer.fit_transform(vectors)
    sides = np.array([1.0 if marks[page] else -1.0 for page in marked] + [1.0] * len(kept) + [-1.0] * len(dropped))
    sides[len(marked) :] *= _STAND_IN_SAY
    noise = [_MARK_NOISE] * len(marked) + [_STAND_IN_NOISE] * (len(kept) + len(dropped))
    # Ridge regression in its dual form, which also tells what the other pages alone would predict for each.
    inverse = np.linalg.inv((rows @ rows.T).toarray() + _BIAS_VARIANCE + np.diag(noise))
    duals = inverse @ sides
    predicted = (sides - duals / inverse.diagonal())[: len(marked)]

    heights, sides = np.array([_height(scores[page], threshold) for page in marked]), sides[: len(marked)]
    pairs = zip(vectorizer.feature_names_, (_GAIN * (rows.T @ duals)).tolist(), strict=True)
    strongest = heapq.nlargest(MOST_TERMS, pairs, key=lambda pair: abs(pair[1]))
    variance = float(np.interp(len(kept) + len(dropped), _STAND_INS, _OFFSET_VARIANCES))
    # The reach grows where the marks show that the scores are far off.
    false_hits = sorted(heights[sides < 0].tolist(), reverse=True)[_MARKS_TO_REACH_UP - 1 :]
    return Border(
        weights={term: round(weight, 5) for term, weight in strongest},
        bias=_GAIN * _BIAS_VARIANCE * float(duals.sum()) + _offset(heights + _GAIN * predicted, sides, variance),
        threshold=threshold,
        most_fall=max([_REACH, *(height + 1 for height in false_hits)]),
        most_rise=max([_REACH, *(1 - heights[sides > 0]).tolist()]),
    )


def _offset(heights: np.ndarray, sides: np.ndarray, variance: float) -> float:
    """What to add to the heights, so that the marked pages most likely come to lie on their sides."""
    offsets = np.linspace(-4, 4, 81)
    misfits = np.logaddexp(0, -_STEEPNESS * sides * (heights + offsets[:, None])).sum(axis=1)
    return float(offsets[np.argmin(misfits + (offsets - _USUAL_OFFSET) ** 2 / (2 * variance))])


def _height(score: float, threshold: float) -> float:
    return math.log((score / threshold + _FLOOR) / (1 + _FLOOR))


def _sample(pages: list[Page], most: int) -> list[Page]:
    return random.Random(0).sample(pages, min(most, len(pages)))
