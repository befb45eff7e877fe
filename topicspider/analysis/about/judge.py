"""Finds where the topic ends among a crawl's pages, and scores any page by its distance from that border.

Pages are ranked by how near the topic they and their neighbours are, and a mixture splits them in two. What tells the
two groups apart, in words and in meaning, then ranks and splits them again. benchmarks/own_words.py measures it all.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from topicspider.analysis.about.description import Description
from topicspider.analysis.about.mixture import chances_of_high, mean_of
from topicspider.analysis.about.profiles import Profile
from topicspider.analysis.about.space import Points, Space
from topicspider.analysis.relevance.keywords import Keyword
from topicspider.analysis.relevance.scoring import DEFAULT_THRESHOLD

_ROUNDS = 2
_LEAST_CHANCE = 0.7
# A mixture splits anything. These bounds on nearness serve a topic that is absent, or that fills the whole site.
_PRESENT, _PRESENT_IN_WORDS = 0.17, 0.1  # what the nearest pages must reach
_BY_CHANCE = 0.06
_SURE, _SURE_SHARE_OF_TOP, _BENEFIT_OF_DOUBT, _LEAST_SURE = 0.22, 0.3, 0.6, 0.2
# The smaller the share of pages on a topic, the more of its upper group are mere neighbours of it.
_RARE_SHARE, _AMPLE_SHARE = 0.08, 0.16
_RARE_SHARE_OF_TOP, _NEAR_ENOUGH = 0.7, 0.28  # what a page must then reach: the lower of the two
_USUAL_GAP = 0.3  # between the nearness of pages on a topic and off it
_STEEPNESS = 3.0
_LEARNED_WORDS = 30
_SHOWN_WORDS = 8


@dataclass(frozen=True, slots=True)
class Judgement:
    score: float  # DEFAULT_THRESHOLD at the border
    words: list[str]  # the learned words that the page has, most telling first


class Judge:
    def __init__(self, description: Description, profiles: Mapping[int, Profile], picked: Collection[int] = ()) -> None:
        """Learns from at least one profile. Those that were `picked` for their nearness say nothing about shares."""
        known = list(profiles.values())
        self._space = space = Space(description, known)
        nearness = space.smoothed(space.known)
        top = float(np.sort(nearness)[-max(2, len(known) // 100) if len(known) > 20 else -1 :].mean())
        bottom = float(np.quantile(nearness, 0.2))
        self._sure = max(_SURE + _SURE_SHARE_OF_TOP * top - _BENEFIT_OF_DOUBT / len(known) ** 0.5, _LEAST_SURE)
        self._contrast: _Contrast | None = None
        self._border, self._least = np.inf, -np.inf
        ranks = nearness
        if top > max(bottom + _BY_CHANCE, _PRESENT if space.has_model else _PRESENT_IN_WORDS):
            ranks = self._split(nearness, top, bottom)
        share = (self._margins(space.known, ranks, nearness) >= 0)[[one not in picked for one in profiles]].mean()
        if space.has_model and share < _AMPLE_SHARE:
            least = min(bottom + _RARE_SHARE_OF_TOP * (top - bottom), _NEAR_ENOUGH)
            self._least = float(np.interp(share, (_RARE_SHARE, _AMPLE_SHARE), (least, min(bottom, least))))
        margins = self._margins(space.known, ranks, nearness)
        self._known_margins = dict(zip(profiles, margins.tolist(), strict=True))
        self._learned = _typical_words(known, space.known, margins >= 0)

    @property
    def learned_words(self) -> list[Keyword]:
        """What the pages on the topic have and the others lack, most telling first."""
        return list(self._learned.values())

    def judge(self, profiles: Mapping[int, Profile]) -> dict[int, Judgement]:
        """A page that the judge learned from must come with the same profile, or under another id."""
        margins = {page_id: self._known_margins.get(page_id, 0.0) for page_id in profiles}
        if new := [page_id for page_id in profiles if page_id not in self._known_margins]:
            points = self._space.place([profiles[page_id] for page_id in new])
            nearness = self._space.smoothed(points)
            ranks = self._contrast.ranks(points, nearness) if self._contrast else nearness
            margins |= zip(new, self._margins(points, ranks, nearness).tolist(), strict=True)
        return {page_id: self._judgement(margins[page_id], profile) for page_id, profile in profiles.items()}

    def _split(self, nearness: np.ndarray, top: float, bottom: float) -> np.ndarray:
        """Sets the contrast and the border, and returns the known pages' ranks."""
        upper_half = nearness >= (top + bottom) / 2
        chances = (chances_of_high(nearness, upper_half, pooling=1) + upper_half) / 2
        for _ in range(_ROUNDS):
            self._contrast = _Contrast(self._space.known, nearness, chances)
            ranks = self._contrast.known_ranks
            chances = chances_of_high(ranks, chances, pooling=0.5)
        # Around a rare topic the upper group takes in a wide neighbourhood, which shows in a low mean.
        order = np.argsort(-ranks)
        means = np.cumsum(nearness[order]) / np.arange(1, len(order) + 1)
        least_mean = (top + max(bottom, _BY_CHANCE)) / 2
        fitting = np.flatnonzero((chances[order] > _LEAST_CHANCE) & (means >= least_mean))
        if len(fitting):
            self._border = float(ranks[order[fitting[-1] : fitting[-1] + 2]].mean())
        return ranks

    def _margins(self, points: Points, ranks: np.ndarray, nearness: np.ndarray) -> np.ndarray:
        """At least 0 on the topic. The middles of the two groups are about 1 apart."""
        by_split = np.minimum(ranks - self._border, (nearness - _BY_CHANCE) / _BY_CHANCE)
        by_split = np.minimum(by_split, ((nearness + points.nearness) / 2 - self._least) / _USUAL_GAP)
        return np.maximum(by_split, (nearness - self._sure) / _USUAL_GAP)

    def _judgement(self, margin: float, profile: Profile) -> Judgement:
        has = set(profile.columns.tolist())
        words = [keyword.text for column, keyword in self._learned.items() if column in has]
        # Beyond the middle of the upper group the score grows slowly, and so stays in the range of keyword scores.
        score = DEFAULT_THRESHOLD * np.exp(_STEEPNESS * min(margin, 1)) * max(margin, 1)
        return Judgement(float(f"{score:.3g}"), words[:_SHOWN_WORDS])


class _Contrast:
    """Ranks pages by what tells the two groups apart: 0 in the middle of the lower, and 1 in that of the upper."""

    def __init__(self, known: Points, nearness: np.ndarray, chances: np.ndarray) -> None:
        self._axes = [_Axis(rows, chances) for rows in _views(known)]
        self._low = mean_of(nearness, 1 - chances)
        self._gap = abs(mean_of(nearness, chances) - self._low) + 1e-6
        self.known_ranks = self._mixed([axis.known_places for axis in self._axes], nearness)

    def ranks(self, points: Points, nearness: np.ndarray) -> np.ndarray:
        return self._mixed([axis.places(rows) for axis, rows in zip(self._axes, _views(points), strict=True)], nearness)

    def _mixed(self, places: list[np.ndarray], nearness: np.ndarray) -> np.ndarray:
        learned = np.average(places, axis=0, weights=[1, 2][: len(places)])
        return (learned + (nearness - self._low) / self._gap) / 2


class _Axis:
    """The line from the centre of the lower group to that of the upper."""

    def __init__(self, rows: Any, chances: np.ndarray) -> None:
        upper, lower = chances**2, 1 - chances
        upper_sum, lower_sum = rows.T @ upper, rows.T @ lower
        self._direction = upper_sum / (upper.sum() + 0.1) - lower_sum / (lower.sum() + 0.5)
        # A page must not vouch for itself.
        along = (rows @ upper_sum - upper) / (upper.sum() - upper + 0.1)
        along -= (rows @ lower_sum - lower) / (lower.sum() - lower + 0.5)
        self._low = lower @ along / (lower.sum() + 0.5)
        self._gap = abs(upper @ along / (upper.sum() + 0.05) - self._low) + 0.01
        self.known_places = self._scaled(along)

    def places(self, rows: Any) -> np.ndarray:
        return self._scaled(rows @ self._direction)

    def _scaled(self, along: np.ndarray) -> np.ndarray:
        return ((along - self._low) / self._gap).clip(-1, 2)


def _views(points: Points) -> list[Any]:
    return [points.words, points.vectors] if points.vectors.size else [points.words]


def _typical_words(profiles: list[Profile], points: Points, is_on_topic: np.ndarray) -> dict[int, Keyword]:
    """By column, each in its commonest spelling."""
    if not is_on_topic.any():
        return {}
    contrast = is_on_topic / is_on_topic.sum() - 2 * ~is_on_topic / max((~is_on_topic).sum(), 1)
    worth = points.words.T @ contrast
    worth[(points.words > 0).T @ is_on_topic.astype(int) < min(2, is_on_topic.sum())] = 0
    useful = np.flatnonzero(worth > 0)
    best = useful[np.argsort(-worth[useful], kind="stable")[:_LEARNED_WORDS]].tolist()
    spellings: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for row in np.flatnonzero(is_on_topic).tolist():
        for position in np.flatnonzero(np.isin(profiles[row].columns, best)).tolist():
            spellings[int(profiles[row].columns[position])][profiles[row].words[position]] += 1
    return {
        column: Keyword(spellings[column].most_common(1)[0][0], round(float(worth[column] / worth[best[0]]), 2) or 0.01)
        for column in best
    }
