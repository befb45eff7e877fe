"""Learns from example pages which words speak for a topic and which against it."""

import heapq
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from topicspider.analysis.relevance.keywords import Keyword
from topicspider.analysis.text.commonness import frequency, rarity
from topicspider.analysis.text.inflections import stem
from topicspider.analysis.text.words import words

MOST_LIFT = 10.0
_READ = 8000  # characters; a page has said what it is about by then
MOST_TERMS = 20_000
# benchmarks/verdicts.py measures the effect of these constants.
_STEEPNESS = 15
_CHANCE_TERM = 0.002  # the value that a term of the examples has in an unrelated page, on average
_MARGIN = 0.03  # a page must be this much more like the relevant examples than chance to be lifted
_LIKENESS_POINTS = 0.2  # lets a page that is very like the examples be kept with no keyword at all


@dataclass(frozen=True, slots=True)
class Classifier:
    """A linear model over word stems. Its fields are plain data: `Classifier(**asdict(model))` is the same model."""

    weights: dict[str, float]
    bias: float

    def shift(self, score: float, text: str) -> tuple[float, list[str]]:
        """The text's keyword score moved up or down, and the terms that moved it most."""
        likeness, telling = weigh(self.weights, self.bias, text)
        return _shifted(score, min(math.exp(_STEEPNESS * likeness), MOST_LIFT)), telling


def weigh(weights: Mapping[str, float], bias: float, text: str) -> tuple[float, list[str]]:
    """A linear model's output for the text, and the words that did most to give it its sign."""
    counts = _word_counts(text)
    shares = {term: value * weights[term] for term, value in _features(counts).items() if term in weights}
    output = math.fsum(shares.values()) + bias
    direction = 1 if output > 0 else -1
    telling = heapq.nlargest(5, shares, key=lambda term: direction * shares[term])
    spelling = {_term(word)[0]: word for word, _ in reversed(counts.most_common())}
    return output, [spelling[term] for term in telling if direction * shares[term] > 0]


def term_vector(text: str) -> dict[str, float]:
    return _features(_word_counts(text))


def train(keywords: Sequence[Keyword], relevant: Sequence[str], irrelevant: Sequence[str]) -> Classifier | None:
    """A classifier from texts of either kind or both; None if there is nothing to learn."""
    if not relevant and not irrelevant:
        return None
    # The keywords are an example too, or counterexamples that are near misses would speak against them.
    relevant = [" ".join(keyword.text for keyword in keywords if keyword.weight > 0), *relevant]
    examples = [(term_vector(text), label) for label, texts in enumerate([irrelevant, relevant]) for text in texts]
    examples = [(features, label) for features, label in examples if features]
    if not examples:
        return None
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    # Without an intercept an empty example changes nothing, but it lets one kind of example be enough.
    rows, labels = zip(*examples, ({}, 0), ({}, 1), strict=True)
    vectorizer = DictVectorizer()
    model = LogisticRegression(C=10, fit_intercept=False, class_weight="balanced", max_iter=1000)
    coefficients = model.fit(vectorizer.fit_transform(rows), labels).coef_[0].tolist()
    pairs = zip(vectorizer.feature_names_, coefficients, strict=True)
    strongest = heapq.nlargest(MOST_TERMS, pairs, key=lambda pair: abs(pair[1]))
    # At unit length the model's output is a cosine, which means the same for 2 examples as for 2,000.
    length = math.hypot(*(weight for _, weight in strongest))
    if not length:
        return None
    weights = {term: round(weight / length, 5) for term, weight in strongest}
    relevant_share = math.fsum(weight**2 for weight in weights.values() if weight > 0)
    return Classifier(weights, -_CHANCE_TERM * math.fsum(weights.values()) - _MARGIN * relevant_share)


def _shifted(score: float, factor: float) -> float:
    if factor >= 1:
        return score * factor + _LIKENESS_POINTS * (factor - 1)
    # High scores fall furthest: a page about the wrong sense of a keyword is full of that keyword.
    return score * factor / (1 + score * (1 - factor))


def _word_counts(text: str) -> Counter[str]:
    return Counter(words(text[:_READ]))


def _features(word_counts: Counter[str]) -> dict[str, float]:
    """TF-IDF at unit length."""
    counts: Counter[str] = Counter()
    rarities: dict[str, float] = {}
    for word, count in word_counts.items():
        term, worth = _term(word)
        if worth:
            counts[term] += count
            rarities[term] = min(worth, rarities.get(term, 1.0))
    values = {term: (1 + math.log(count)) * rarities[term] for term, count in counts.items()}
    length = math.hypot(*values.values())
    return {term: value / length for term, value in values.items()}


@lru_cache(maxsize=50_000)
def _term(word: str) -> tuple[str, float]:
    if len(word) < 2 or word.isdigit():
        return word, 0.0
    return stem(word), rarity(frequency(word)) ** 2
