"""Compares pages with the topic and with each other, by their words and by their vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from topicspider.analysis.about.description import Description
from topicspider.analysis.about.profiles import Profile, unit
from topicspider.analysis.text.typical import COLUMNS, column_of

_NEIGHBOURS = 20
_TEMPERATURES = (0.1, 0.5)  # the first hears only the very nearest pages, which suits a rare topic
_ENOUGH_NEIGHBOURS = 40  # with fewer pages, the nearest need not be near
_MOST_PULL = 0.12  # the only page on its topic has no neighbours that speak for it
_ASSUMED_PAGES = 20
_WORDS_BESIDE_MEANING = 0.3
_WORDS_IN_LIKENESS, _WORDS_ALONE_IN_LIKENESS = 1.5, 2.5
_BATCH = 500


@dataclass(frozen=True)
class Points:
    """A row for each page."""

    words: sparse.csr_array  # TF-IDF at unit length
    vectors: np.ndarray  # without columns if there is no model
    nearness: np.ndarray  # to the topic; for vectors, about a cosine


class Space:
    def __init__(self, description: Description, known: Sequence[Profile]) -> None:
        self._description = description
        self.has_model = description.vector is not None
        pages_with = np.bincount(_counts(known).indices, minlength=COLUMNS)
        self._idf = np.log((len(known) + _ASSUMED_PAGES) / (pages_with + 1)).astype(np.float32)
        self.known = self.place(known)
        self._known_by_word = self.known.words.T.tocsr()

    def place(self, profiles: Sequence[Profile]) -> Points:
        words = _counts(profiles)
        words.data *= self._idf[words.indices]
        words.data /= np.repeat(np.sqrt(words.power(2).sum(axis=1)), np.diff(words.indptr))
        cosines, coverage = self._against_words(words, np.array([profile.language for profile in profiles]))
        if self._description.vector is None:
            nearness = np.sqrt(cosines.clip(0)) + _WORDS_BESIDE_MEANING * coverage
            return Points(words, np.zeros((len(profiles), 0), np.float32), nearness)
        vectors, baseline = np.array([profile.vector for profile in profiles]), self._description.baseline
        meaning = (vectors @ self._description.vector - baseline) / (1 - baseline)
        return Points(words, vectors, meaning + _WORDS_BESIDE_MEANING * cosines)

    def smoothed(self, points: Points) -> np.ndarray:
        """Each page's nearness, averaged with that of the known pages which are most like it."""
        size, is_known = len(self.known.nearness), points is self.known
        count, around = min(_NEIGHBOURS, size - is_known), np.zeros(len(points.nearness))
        if not count:
            return points.nearness
        for start in range(0, len(around), _BATCH):
            rows = slice(start, start + _BATCH)
            likeness = (points.words[rows] @ self._known_by_word).toarray()
            likeness *= _WORDS_IN_LIKENESS if self.has_model else _WORDS_ALONE_IN_LIKENESS
            likeness += points.vectors[rows] @ self.known.vectors.T
            if is_known:
                np.fill_diagonal(likeness[:, start:], -np.inf)
            nearest = np.argpartition(-likeness, count - 1, axis=1)[:, :count]
            likeness = np.take_along_axis(likeness, nearest, axis=1)
            for temperature in _TEMPERATURES:
                weights = np.exp((likeness - likeness.max(axis=1, keepdims=True)) / temperature)
                around[rows] += np.average(self.known.nearness[nearest], axis=1, weights=weights)
        trust = min(1.0, size / _ENOUGH_NEIGHBOURS)
        mixed = trust * (points.nearness + around) / (1 + len(_TEMPERATURES)) + (1 - trust) * points.nearness
        return np.maximum(mixed, points.nearness - _MOST_PULL) if self.has_model else mixed

    def _against_words(self, words: sparse.csr_array, languages: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each page's cosine to the topic's words, and the share of them that it has."""
        cosines, coverage = np.zeros((2, len(languages)))
        for language in set(languages.tolist()):
            wanted = {column_of(word, language): value for word, value in self._description.words_in(language).items()}
            columns = np.array(list(wanted), np.int32)
            weights = unit(np.array(list(wanted.values())) * np.sqrt(self._idf[columns]))
            found, rows = words[:, columns], languages == language
            cosines[rows], coverage[rows] = (found @ weights)[rows], ((found > 0) @ (weights * abs(weights)))[rows]
        return cosines, coverage


def _counts(profiles: Sequence[Profile]) -> sparse.csr_array:
    weights = np.concatenate([profile.weights for profile in profiles])
    columns = np.concatenate([profile.columns for profile in profiles])
    starts = np.cumsum([0, *(len(profile.words) for profile in profiles)])
    counts = sparse.csr_array((weights, columns, starts), shape=(len(profiles), COLUMNS))
    counts.sum_duplicates()
    return counts
