"""Which pages have which of a query's words. Arrays here have a place for every page's id."""

import math
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from topicspider.analysis.text.query import Phrase, Query
from topicspider.store import Store

WEIGHT = 0.7  # what all the words add to a cosine, each once in a page of usual length


class WordMatches:
    def __init__(self, store: Store, query: Query, among: Collection[int] | None) -> None:
        self.query, self._index = query, store.index
        self.page_count, self.size = store.index.extent()
        holders = {phrase: self._ids(Query([[phrase]])) for phrase in query.phrases}
        self.is_allowed = self._allowed(holders, among)  # by phrases, exclusions and filters
        self.found = np.zeros(self.size, np.int16)  # how many of the words
        self.share = np.zeros(self.size, np.float32)  # the same from 0 to 1, with rare words counting more
        self._usual_bm25 = np.zeros(self.size, np.float32)
        self.weights: list[float] = []  # each word's part of a share
        for choice in query.wanted:
            rarities = np.zeros(self.size, np.float32)
            for phrase in sorted(choice, key=lambda phrase: -len(holders[phrase])):
                rarities[holders[phrase]] = self._rarity(len(holders[phrase]))
            self.found += rarities > 0
            self.share += rarities
            self.weights.append(float(rarities.max()) or self._rarity(0))
        self._rarities = {phrase: store.index.rarity(self.page_count, len(ids)) for phrase, ids in holders.items()}
        for phrase, ids in holders.items():
            self._usual_bm25[ids] += self._rarities[phrase]
        whole = sum(self.weights) or 1
        self.share /= whole
        self.weights = [weight / whole for weight in self.weights]
        unknown = sum(not any(len(holders[phrase]) for phrase in choice) for choice in query.wanted)
        self.unknown_share = unknown / (len(query.wanted) or 1)  # of words that no page has

    def scores(self, ids: np.ndarray) -> np.ndarray:
        """BM25 on a scale that is the same for every query and crawl, so that it can be added to a cosine."""
        bm25 = self._index.bm25(self._rarities, ids[self.found[ids] > 0].tolist())
        scores = np.array([bm25.get(url_id, 0.0) for url_id in ids.tolist()])
        return WEIGHT * self.share[ids] * scores / np.maximum(self._usual_bm25[ids], 1e-9)

    def _allowed(self, holders: dict[Phrase, np.ndarray], among: Collection[int] | None) -> np.ndarray:
        rules = replace(self.query, wanted=[], exact=[], text="")
        is_allowed = np.full(self.size, rules.is_empty)
        if not rules.is_empty:
            is_allowed[self._ids(rules)] = True
        for choice in self.query.exact:
            is_allowed &= np.isin(np.arange(self.size), np.concatenate([holders[phrase] for phrase in choice]))
        if among is not None:
            is_allowed &= np.isin(np.arange(self.size), list(among))
        return is_allowed

    def _ids(self, query: Query) -> np.ndarray:
        ids = self._index.ids(query)
        return ids[ids < self.size]  # a crawl may be adding pages

    def _rarity(self, holders: int) -> float:
        return math.log(1 + (max(self.page_count - holders, 0) + 0.5) / (holders + 0.5))
