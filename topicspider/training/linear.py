"""Fits the vocabularies and the linear models."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.linear_model import LogisticRegression

from topicspider.analysis.body.classifier.lexicon import PAGE_KINDS, Lexicon, LinearWeights, NumberedPage
from topicspider.analysis.body.classifier.survey import BlockSurvey
from topicspider.analysis.body.classifier.terms import Vocabulary
from topicspider.analysis.text.words import has_chinese
from topicspider.training.corpus import Example

_LEAST_SITES = 4
_CONTRACTIONS = frozenset({"s", "t", "d", "m", "ll", "ve", "don", "doesn", "didn", "isn", "aren", "wasn"})
_JOINT_C, _BOX_C, _WORD_C, _KIND_C = 1.0, 1.0, 5.0, 10.0


def fit_lexicon(examples: list[Example]) -> Lexicon:
    """Counts by site, so that no site's own jargon or class names are learned."""
    words = _site_counts(examples, lambda survey: survey.terms.distinct)
    names = _site_counts(examples, lambda survey: survey.outline.names.tokens)
    clues = _site_counts(examples, lambda survey: survey.clues)
    sites = len({example.site for example in examples})
    # A Chinese word is common if the Chinese sites use it, however many others there are.
    chinese = {word: count for word, count in words.items() if has_chinese(word)}
    chinese_sites = max(chinese.values(), default=0)
    shares = [count / (chinese_sites if word in chinese else sites) for word, count in words.items()]
    idf = 0.5 - np.log([_LEAST_SITES / sites, *shares])
    idf[[False, *(word in ENGLISH_STOP_WORDS or word in _CONTRACTIONS for word in words)]] = 0
    return Lexicon(Vocabulary(list(words)), Vocabulary(list(names)), Vocabulary(list(clues)), idf.astype(np.float32))


def _site_counts(examples: list[Example], tokens_of: Callable[[BlockSurvey], Iterable[str]]) -> dict[str, int]:
    by_site: dict[str, set[str]] = defaultdict(set)
    for example in examples:
        by_site[example.site].update(tokens_of(example.survey))
    counts = Counter(token for tokens in by_site.values() for token in tokens)
    return {token: counts[token] for token in sorted(counts) if counts[token] >= _LEAST_SITES and "\n" not in token}


@dataclass(slots=True)
class Design:
    """One example's rows for each linear model. They mirror `LinearWeights.opinion`."""

    example: Example
    joint: sparse.csr_array
    words: sparse.csr_array
    boxes: sparse.csr_array
    box_truth: np.ndarray
    box_weights: np.ndarray
    clues: sparse.csr_array


def design(example: Example, numbered: NumberedPage, lexicon: Lexicon) -> Design:
    survey, drawn = example.survey, example.drawn
    outline, terms, names = survey.outline, survey.terms, survey.outline.names
    labels = _matrix(names.strength, names.owner, numbered.names, (names.label_count, len(lexicon.names)))
    boxes = labels[outline.label]
    holds = sparse.csr_array((outline.start <= drawn[:, None]) & (drawn[:, None] < outline.end))
    own = outline.box[drawn]
    word_scale = terms.lengths[terms.text] ** -0.5
    words = _matrix(word_scale, terms.text, numbered.words[terms.term], (terms.text_count, len(lexicon.words)))[drawn]
    first_words = _matrix(np.ones(len(drawn)), np.arange(len(drawn)), numbered.first_words()[drawn], words.shape)
    parts = [holds @ boxes, boxes[own] + boxes[outline.parent[own]], labels[outline.opener[drawn]], words, first_words]
    joint = sparse.hstack([*parts, sparse.csr_array(survey.traits[:, drawn].T)], "csr", np.float32)

    box_size = outline.inside(survey.size)
    box_truth = outline.inside(survey.size * example.truth) / box_size
    box_share = box_size / survey.size.sum()
    box_weights = np.sqrt(box_share) * (box_share < 0.9)
    # Boxes with one label are merged, and count for less than as many different ones.
    label_weights = np.bincount(outline.label, box_weights, names.label_count)
    used = np.flatnonzero(label_weights)
    label_truth = np.bincount(outline.label, box_weights * box_truth)[used] / label_weights[used]
    clues = sparse.hstack([_bag(numbered.clues, lexicon.clues), _bag(np.unique(numbered.names), lexicon.names)], "csr")
    return Design(example, joint, words, labels[used], label_truth, np.minimum(label_weights[used], 0.5), clues)


def fit_linear(designs: list[Design]) -> LinearWeights:
    truth = np.concatenate([one.example.truth[one.example.drawn] for one in designs]) > 0.5
    weights = np.concatenate([one.example.weights for one in designs])
    joint = _fit([one.joint for one in designs], truth, weights, _JOINT_C)
    word_alone = _fit([one.words for one in designs], truth, weights, _WORD_C)
    box_truth = np.concatenate([one.box_truth for one in designs]) > 0.5
    box_weights = np.concatenate([one.box_weights for one in designs])
    box_alone = _fit([one.boxes for one in designs], box_truth, box_weights, _BOX_C)
    clues = [sparse.vstack([one.clues for one in designs])]
    kinds = [np.array([one.example.kind == kind for one in designs]) for kind in PAGE_KINDS]
    by_kind = np.array([_fit(clues, is_kind, None, _KIND_C) for is_kind in kinds]).T

    name_count, word_count = designs[0].boxes.shape[1], designs[0].words.shape[1]
    together = np.split(joint, np.cumsum([name_count] * 3 + [word_count] * 2))
    clue_kind, name_kind = np.split(by_kind[:-1], [-name_count])
    in_order = [*together, box_alone[:-1], word_alone[:-1], clue_kind, name_kind, by_kind[-1]]
    return LinearWeights(*in_order)


def _fit(rows: list[sparse.csr_array], truth: np.ndarray, weights: np.ndarray | None, c: float) -> np.ndarray:
    """The coefficients of a logistic regression, then its intercept."""
    matrix = sparse.vstack(rows, "csr", np.float32)
    if truth.all() or not truth.any():
        return np.zeros(matrix.shape[1] + 1, np.float32)
    fitted = LogisticRegression(C=c, max_iter=300, tol=3e-4).fit(matrix, truth, weights)
    return np.append(fitted.coef_[0], fitted.intercept_).astype(np.float32)


def _bag(numbers: np.ndarray, vocabulary: Vocabulary) -> sparse.csr_array:
    return _matrix(np.full(len(numbers), len(numbers) ** -0.5), np.zeros_like(numbers), numbers, (1, len(vocabulary)))


def _matrix(values: np.ndarray, rows: np.ndarray, numbers: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """Unknown tokens are left out, and so get no weight."""
    known = numbers > 0
    places = rows[known].astype(np.int32), numbers[known].astype(np.int32)
    return sparse.csr_array((values[known], places), shape, np.float32)
