"""Decides which pages answer a query, and in what order."""

import math

import numpy as np

from topicspider.analysis.text.query import Phrase
from topicspider.analysis.text.terms import BREAK, indexed
from topicspider.search.meaning import Nearness
from topicspider.search.words import WEIGHT, WordMatches
from topicspider.store import Store

_RERANKED = 200  # of the best by each measure
_SCORED = 500  # of the pages that have only some of the words
# Each is the most that its signal can add, as a share of the score by words.
_TITLE, _RELEVANCE, _PAGERANK = 0.6, 0.1, 0.15
_NEARLY_AS_GOOD = 0.7
_WITH_WORDS = 0.25  # a page that is not near by meaning alone must pass the floor by so much with its words
_LEEWAY = 0.07  # below the floor, for further pages once one has reached it
_DOUBT = 0.1  # above the floor, unrelated texts still come up by chance


class Ranking:
    """A page with all the words always matches. Others do if they have most of them, or are near in meaning."""

    def __init__(self, store: Store, words: WordMatches, nearness: Nearness | None, leeway: float = _LEEWAY) -> None:
        self._store, self._words = store, words
        wanted = len(words.query.wanted)
        self._has_all = words.is_allowed & (words.found == wanted)
        has_some = words.is_allowed & (words.found > 0) & ~self._has_all
        has_most = words.found > wanted / 2
        cosines = np.where(words.is_allowed, nearness.cosines, np.nan) if nearness else np.full(words.size, np.nan)
        lacks_vectors = np.isnan(cosines)
        # Where meaning cannot tell, the words decide alone.
        is_enough = has_most if self._has_all.any() else True
        self._matches = self._has_all | (has_some & lacks_vectors & is_enough)

        guesses = WEIGHT * words.share + np.nan_to_num(cosines)
        likeliest = [_highest(guesses, has_some, _SCORED), _highest(cosines, ~lacks_vectors, _RERANKED)]
        ids = np.unique(np.concatenate([self._best_with_all_words(), *likeliest])).astype(int)
        by_words = words.scores(ids) if wanted else np.ones(len(ids))
        by_meaning = _filled(cosines[ids], by_words)
        is_sure = bool(self._matches.any())
        if nearness and not lacks_vectors[ids].all():
            # In any language, "the" and "of" are most of a short question's words, but little of its weight.
            says_most = has_most[ids] & (words.share[ids] > 0.5)
            margins = np.where(lacks_vectors[ids], -np.inf, _margins(by_words, by_meaning, says_most, nearness.floor))
            if margins.max() >= 0:
                self._matches[ids] |= margins >= -leeway
            is_sure |= bool(margins.max() >= _DOUBT)
        order = np.argsort(-(by_words + by_meaning), kind="stable")
        order = order[self._matches[ids[order]]]
        if len(best := order[:_RERANKED]):
            by_words[best] *= 1 + self._bonuses(ids[best].tolist())
        ranks = zip(ids[order].tolist(), (by_words + by_meaning)[order].tolist(), strict=True)
        self._ranked = sorted(ranks, key=lambda row: (-row[1], row[0]))
        self.total = int(self._matches.sum())
        self.is_loose = self.total > 0 and not self._has_all.any()
        self.is_doubtful = self.total > 0 and not is_sure

    def best(self, count: int) -> list[tuple[int, float]]:
        """Ids and ranks. The matches that were not scored come last."""
        if count <= len(self._ranked) or self.total == len(self._ranked):
            return self._ranked[:count]
        by_text = self._store.index.best_by_text(self._words.query, np.flatnonzero(self._has_all).tolist(), count)
        by_share = _highest(self._words.share, self._matches, count).tolist()
        ranks = dict(self._ranked)
        for url_id in (*by_text, *by_share):
            if url_id < len(self._matches) and self._matches[url_id]:
                ranks.setdefault(url_id, 0.0)
        return list(ranks.items())[:count]

    def _best_with_all_words(self) -> np.ndarray:
        ids = np.flatnonzero(self._has_all)
        if len(ids) <= _RERANKED:
            return ids
        return np.intersect1d(ids, self._store.index.best_by_text(self._words.query, ids.tolist(), _RERANKED))

    def _bonuses(self, ids: list[int]) -> np.ndarray:
        standings = self._store.index.standings(ids)
        relevances, pageranks = _scaled([row[2] for row in standings]), _scaled([row[3] for row in standings])
        phrases, bonuses = self._words.query.phrases, {}
        for (url_id, title, _, _, language), relevance, pagerank in zip(standings, relevances, pageranks, strict=True):
            fit = _title_fit(title or "", phrases, language)
            bonuses[url_id] = _TITLE * fit + _RELEVANCE * relevance + _PAGERANK * pagerank
        return np.array([bonuses.get(url_id, 0) for url_id in ids])


def _highest(values: np.ndarray, is_chosen: np.ndarray, count: int) -> np.ndarray:
    """The chosen ids with the highest values, in that order; of equals, the earliest."""
    ids = np.flatnonzero(is_chosen)
    if len(ids) > count:
        ids = ids[values[ids] >= np.partition(values[ids], -count)[-count]]
    return ids[np.argsort(-values[ids], kind="stable")[:count]]


def _filled(cosines: np.ndarray, by_words: np.ndarray) -> np.ndarray:
    """A page that has no vectors yet is taken to be as near as other pages with the words are."""
    known = np.flatnonzero(~np.isnan(cosines))
    alike = known[np.argsort(-by_words[known])[:10]]
    return np.nan_to_num(cosines, nan=float(np.median(cosines[alike])) if len(alike) else 0.0).astype(float)


def _margins(by_words: np.ndarray, by_meaning: np.ndarray, says_most: np.ndarray, floor: float) -> np.ndarray:
    """How far each page is above the floor. One that is far behind the best never reaches it."""
    both = by_words + by_meaning
    keeps_up = (by_meaning >= _NEARLY_AS_GOOD * by_meaning.max()) | (both >= _NEARLY_AS_GOOD**2 * both.max())
    margins = np.where(says_most, np.inf, np.maximum(by_meaning, both - _WITH_WORDS) - floor)
    return np.where(keeps_up, margins, -np.inf)


def _title_fit(title: str, phrases: list[Phrase], language: str | None) -> float:
    """1 where the title is the query. BM25 alone cannot tell that from a page that repeats the words."""
    terms = f" {indexed(title, language)} "
    phrases = [phrase for phrase in phrases if phrase.holds_in(language)]
    found = [phrase for phrase in phrases if phrase.needle in terms]
    if not found:
        return 0
    share_of_title = min(1, sum(len(phrase.terms) for phrase in found) / sum(term != BREAK for term in terms.split()))
    return len(found) / len(phrases) * (1 + share_of_title) / 2


def _scaled(values: list[float | None]) -> list[float]:
    """From 0 to 1, on a logarithmic scale. A page that has no value yet counts as the least."""
    known = [value for value in values if value and value > 0]
    if not known:
        return [0] * len(values)
    least = min(known)
    span = max(math.log(max(known) / least), 1)
    return [math.log(max(value or 0, least) / least) / span for value in values]
