"""Finds the keywords that `about` lacks: words that the nearest pages use, and that are near it in meaning.

A focused crawl fetches few pages that are far from its topic, so its early verdicts have little to contrast the topic
with, and take in neighbouring subjects. A crawl that learned from them alone would drift there.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from topicspider.analysis.about.profiles import Profile, unit
from topicspider.analysis.embeddings.encoders import Encoder
from topicspider.analysis.relevance.keywords import Keyword
from topicspider.analysis.text.typical import column_of, content_words

_LEAST_PAGES, _MOST_PAGES = 3, 100
_CANDIDATES = 120
_MOST_WORDS = 24
_UNRELATED, _RELATED = 0.2, 0.28  # cosines of a word to the topic
_OF_TERM = 0.7
_SCORE_EXPONENT = 0.25
_BORDER, _STEEPNESS = 0.09, 20.0  # of a page's cosine to the related words


class RelatedWords:
    def __init__(self, encoder: Encoder, topic: np.ndarray, terms: np.ndarray) -> None:
        """`topic` is the vector of the whole, and `terms` has a row for each of its words."""
        self._encoder, self._topic, self._terms = encoder, topic, terms
        self._pages = 0
        self._nearest: list[tuple[float, int, Profile]] = []  # a heap
        self.weights: dict[int, float] = {}  # by column

    def add(self, profile: Profile) -> None:
        """The words are chosen again whenever the number of pages has doubled."""
        self._pages += 1
        push = heapq.heappush if len(self._nearest) < _MOST_PAGES else heapq.heappushpop
        push(self._nearest, (float(profile.vector @ self._topic), self._pages, profile))
        if self._pages.bit_count() == 1:
            self._choose()

    def _choose(self) -> None:
        support: defaultdict[int, float] = defaultdict(float)
        spellings: dict[int, str] = {}
        for nearness, _, profile in heapq.nlargest(max(self._pages // 2, _LEAST_PAGES), self._nearest):
            for column, word, weight in zip(profile.columns.tolist(), profile.words, profile.weights, strict=True):
                support[column] += max(nearness, 0) * float(weight)
                spellings.setdefault(column, word)
        if not (common := heapq.nlargest(_CANDIDATES, support, key=support.__getitem__)):
            return
        vectors = self._encoder.embed([spellings[column] for column in common])
        # "Shark" is nearer to one part of "insects, reptiles and fish" than to the whole, which is more like "animal".
        cosines = _OF_TERM * (vectors @ self._terms.T).max(axis=1) + (1 - _OF_TERM) * vectors @ self._topic
        near = {
            column: one - _UNRELATED for column, one in zip(common, cosines.tolist(), strict=True) if one > _RELATED
        }
        best = heapq.nlargest(_MOST_WORDS, near, key=lambda column: near[column] * math.sqrt(support[column]))
        weights = unit(np.array([near[column] ** 1.5 for column in best]))
        self.weights = dict(zip(best, weights.tolist(), strict=True))


def own_words(terms: Sequence[Keyword], language: str) -> dict[int, float]:
    """What stands in for the related words without a model."""
    wanted = (term for term in terms if term.weight > 0)
    weights = {column_of(word, language): term.weight for term in wanted for word in content_words(term.text)}
    return dict(zip(weights, unit(np.array(list(weights.values()))).tolist(), strict=True))


def sharpened(ratio: float, profile: Profile, weights: Mapping[int, float]) -> float:
    """The ratio of a page's score to the threshold, raised or lowered by how much the page uses the words."""
    if not weights or not profile.words:
        return ratio
    used = unit(profile.weights) @ [weights.get(column, 0.0) for column in profile.columns.tolist()]
    return ratio**_SCORE_EXPONENT * math.exp(_STEEPNESS * (used - _BORDER))
