"""The topic as the user put it, in the two forms that pages are compared with: weighted words, and a vector."""

import heapq
from collections.abc import Sequence
from functools import cache

import numpy as np

from topicspider.analysis.about.profiles import unit
from topicspider.analysis.embeddings import models
from topicspider.analysis.embeddings.encoders import Encoder
from topicspider.analysis.relevance.keywords import Keyword
from topicspider.analysis.text.commonness import commonest_languages, frequency, rarity, table
from topicspider.analysis.text.typical import content_words

_MOST_EMBEDDED = 20  # words and keywords
_WORDS_SHARE = 0.5  # beside the whole text; it lets "railways" outweigh "I am writing a book about"
_LITTLE_WORD = 7e-4  # as a share of running text
_MOST_TERMS = 10
# How near a page on another subject comes, beyond what it does under the English model.
_BASELINES = {models.ENGLISH: 0.0, models.MULTILINGUAL: 0.04}
_UNRELATED = ("income tax", "The ferry leaves the harbour at noon.", "A violin has four strings.", "photosynthesis")


class Description:
    def __init__(self, text: str, keywords: Sequence[Keyword] = (), encoder: Encoder | None = None) -> None:
        self._text, self._keywords = text, keywords
        self.words_in = cache(self._words_in)
        self.vector = self._vector(encoder) if encoder else None
        self.baseline = _baseline(encoder) if encoder else 0.0

    def _words_in(self, language: str) -> dict[str, float]:
        """Each word's weight on pages of a language. Those of negative keywords count against a page."""
        tables = table(language), table("en")
        heaviest = max((abs(keyword.weight) for keyword in self._keywords), default=0) or 1
        texts = [(one.text, one.weight / heaviest) for one in self._keywords if not one.excluded] + [(self._text, 1)]
        return {
            word: weight * worth
            for text, weight in texts
            for word in content_words(text)
            if len(word) > 1 and (worth := rarity(max(shares.get(word, 0.0) for shares in tables)))
        }

    def _vector(self, encoder: Encoder) -> np.ndarray:
        wanted = heapq.nlargest(_MOST_EMBEDDED, self._keywords, key=lambda keyword: keyword.weight)
        whole = ", ".join([self._text, *(keyword.text for keyword in wanted if keyword.weight > 0)])
        terms = terms_of(whole, _MOST_EMBEDDED)
        vector, *of_terms = encoder.embed([whole, *(term.text for term in terms)], 256)
        if len(terms) < 2:
            return vector
        return unit(vector + _WORDS_SHARE * unit(np.array([term.weight**2 for term in terms]) @ np.array(of_terms)))


def terms_of(text: str, most: int = _MOST_TERMS) -> list[Keyword]:
    """The telling words of a description, rarest first, for whatever needs keywords."""
    found = dict.fromkeys(word for word in content_words(text) if len(word) > 1)
    # A word that English hardly has may be a little word of another language.
    foreign = commonest_languages({word for word in found if frequency(word) < _LITTLE_WORD}, _LITTLE_WORD)
    shares = {word: foreign[word][0] if word in foreign else frequency(word) for word in found}
    telling = sorted((word for word in found if shares[word] < _LITTLE_WORD), key=shares.__getitem__)
    return [Keyword(word, round(rarity(shares[word]), 2)) for word in telling[:most]] or [Keyword(text[:100])]


def _baseline(encoder: Encoder) -> float:
    if encoder.name in _BASELINES:
        return _BASELINES[encoder.name]
    first, *others = encoder.embed(_UNRELATED)
    return max(0.0, float(np.mean(np.array(others) @ first)))
