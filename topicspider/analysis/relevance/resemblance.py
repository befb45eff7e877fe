"""Tells which pages with few keywords belong to the topic all the same, by the other words that they use.

The pages that are full of keywords stand as examples, and those that have none as counterexamples. The keywords
themselves are left out, as they have had their say. A score is only ever raised.
"""

import heapq
import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import median, pstdev
from typing import NamedTuple, TypeVar

from topicspider.analysis.relevance.keywords import Keyword
from topicspider.analysis.relevance.scoring import DEFAULT_THRESHOLD, Relevance
from topicspider.analysis.text.typical import column_of, content_words, language_of, typical_words

# benchmarks/verdicts.py measures the effect of these constants.
UNRELATED_BELOW, CLEAR_FROM = DEFAULT_THRESHOLD / 20, 2 * DEFAULT_THRESHOLD  # scores between them may be raised
_LEAST_CLEAR, _LEAST_UNRELATED = 5, 10  # pages
_MOST_CLEAR, _MOST_UNRELATED = 100, 200
READ = 5000  # characters of a page
_ASSUMED_PAGES = 20
# Likeness is 0 for the usual unrelated page, and 1 for the usual clear one.
_MOST_SPREAD = 0.4  # of the unrelated pages' likeness; beyond it, words do not tell the two kinds apart
_LEAST_LIKENESS, _SPREADS_ABOVE = 0.22, 1.5
_GAIN, _MOST_RISE = 5.0, 3.0  # in the logarithm of the score
_FLOOR = DEFAULT_THRESHOLD / 10
_SHOWN_WORDS = 5

Key = TypeVar("Key")
Vector = dict[int, float]


class Page(NamedTuple):
    title: str | None
    text: str
    language: str | None


class Resemblance:
    def __init__(self, keywords: Sequence[Keyword], clear: Sequence[Page], unrelated: Sequence[Page]) -> None:
        self._keywords = [word for keyword in keywords for word in content_words(keyword.text)]
        self._keyword_columns: dict[str, set[int]] = {}
        counted = [self._counted(page)[0] for page in (*clear, *unrelated)]
        self._pages, self._pages_with = len(counted), Counter(column for one in counted for column in one)
        vectors = [self._weighted(one) for one in counted]
        groups = vectors[: len(clear)], vectors[len(clear) :]
        self._of_clear, self._of_unrelated = map(_centre, groups)
        # A page must not vouch for itself.
        high = [_without_itself(one, self._of_clear, len(clear)) - _dot(one, self._of_unrelated) for one in groups[0]]
        low = [
            _dot(one, self._of_clear) - _without_itself(one, self._of_unrelated, len(unrelated)) for one in groups[1]
        ]
        self._gap, spread = median(high) - median(low), pstdev(low)
        self._bar = median(low) + _LEAST_LIKENESS * self._gap + _SPREADS_ABOVE * spread
        self.is_telling = self._gap * _MOST_SPREAD > spread + 1e-3

    def raised(self, relevance: Relevance, page: Page) -> Relevance:
        """It stays below the scores of the clear pages, so that it never becomes an example in its turn."""
        if not may_be_raised(relevance):
            return relevance
        counted, spellings = self._counted(page)
        shares = {
            column: value * (self._of_clear.get(column, 0.0) - self._of_unrelated.get(column, 0.0))
            for column, value in self._weighted(counted).items()
        }
        rise = min(_GAIN * (math.fsum(shares.values()) - self._bar) / self._gap, _MOST_RISE)
        score = (relevance.score + _FLOOR) * math.exp(rise) - _FLOOR
        if score > DEFAULT_THRESHOLD:
            score = CLEAR_FROM * score / (score + DEFAULT_THRESHOLD)
        if round(score, 3) <= relevance.score:
            return relevance
        terms = [spellings[column] for column in heapq.nlargest(_SHOWN_WORDS, shares, key=shares.__getitem__)]
        note = {"before": relevance.score, "terms": terms}
        return replace(relevance, score=round(score, 3), detail=relevance.detail | {"resemblance": note})

    def _counted(self, page: Page) -> tuple[Vector, dict[int, str]]:
        """The weights of its typical words, and their spellings."""
        language = language_of(page.text, page.language)
        if language not in self._keyword_columns:
            self._keyword_columns[language] = {column_of(word, language) for word in self._keywords}
        counted: Vector = defaultdict(float)
        spellings: dict[int, str] = {}
        for word, weight in typical_words((page.title or "")[:READ], page.text[:READ], language).items():
            if (column := column_of(word, language)) not in self._keyword_columns[language]:
                counted[column] += weight
                spellings.setdefault(column, word)
        return counted, spellings

    def _weighted(self, counted: Vector) -> Vector:
        """TF-IDF at unit length."""
        pages = self._pages + _ASSUMED_PAGES
        values = {column: value * math.log(pages / (self._pages_with[column] + 1)) for column, value in counted.items()}
        length = math.hypot(*values.values())
        return {column: value / length for column, value in values.items()}


def learn_resemblance(
    keywords: Sequence[Keyword], clear: Sequence[Key], unrelated: Sequence[Key], page_of: Callable[[Key], Page]
) -> Resemblance | None:
    """From a sample of each kind. None if there are too few pages, or if their words do not set the kinds apart."""
    if len(clear) < _LEAST_CLEAR or len(unrelated) < _LEAST_UNRELATED:
        return None
    samples = (
        [page_of(key) for key in random.Random(0).sample(keys, min(most, len(keys)))]
        for keys, most in ((clear, _MOST_CLEAR), (unrelated, _MOST_UNRELATED))
    )
    resemblance = Resemblance(keywords, *samples)
    return resemblance if resemblance.is_telling else None


def may_be_raised(relevance: Relevance) -> bool:
    """What the user's negative keywords have lowered stays low."""
    is_lowered = any(found["points"] < 0 for found in relevance.detail.get("keywords", {}).values())
    is_near_miss = UNRELATED_BELOW <= relevance.score < CLEAR_FROM
    return is_near_miss and not is_lowered and "resemblance" not in relevance.detail


def _centre(vectors: Sequence[Vector]) -> Vector:
    centre: Vector = defaultdict(float)
    for vector in vectors:
        for column, value in vector.items():
            centre[column] += value / len(vectors)
    return dict(centre)


def _dot(vector: Vector, centre: Vector) -> float:
    return sum(value * centre.get(column, 0.0) for column, value in vector.items())


def _without_itself(vector: Vector, centre: Vector, count: int) -> float:
    """Its product with the centre of the others, where it is one of `count` that make up `centre`."""
    return (count * _dot(vector, centre) - bool(vector)) / (count - 1)
