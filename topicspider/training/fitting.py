"""From labelled pages to a model."""

import warnings
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from topicspider.analysis.body.classifier.features import features
from topicspider.analysis.body.classifier.lexicon import NumberedPage
from topicspider.analysis.body.classifier.model import Model, Network
from topicspider.analysis.html.document import Document
from topicspider.training.corpus import Example, LabelledPage, fold_of, make_example
from topicspider.training.linear import design, fit_lexicon, fit_linear
from topicspider.training.plain_pages import plain_page

_INNER_FOLDS = 5
_IMPORTANCE = {"chinese": 2.5}  # there are few such pages
_PLAIN_IMPORTANCE = 0.15
_FOREIGN_IMPORTANCE = 0.3
_MEMBERS = 4  # of the committee of networks
_UNITS = 40
_EPOCHS = 4
_ALPHA = 0.1
_WIDEST_SPREAD = 4  # standard deviations


def make_examples(pages: Iterable[LabelledPage]) -> list[Example]:
    examples = []
    for page in pages:
        document = Document(page.html, page.url or None)
        example = make_example(page, document, _IMPORTANCE.get(page.collection, 1))
        if example is None:
            continue
        examples.append(example)
        plain = plain_page(page, document, example)
        if made_up := make_example(plain, Document(plain.html), _PLAIN_IMPORTANCE):
            examples.append(replace(made_up, site=example.site, is_made_up=True))
    return examples


def fit_model(examples: list[Example]) -> Model:
    """The network learns from opinions on sites that the linear models have not seen, as it will get them in use."""
    real = [example for example in examples if not example.is_made_up]
    lexicon = fit_lexicon(real)
    designs = [design(example, lexicon.read(example.survey), lexicon) for example in real]
    columns, truth, weights = [], [], []
    for fold in range(_INNER_FOLDS):
        linear = fit_linear([one for one in designs if _inner_fold(one.example) != fold])
        for number, example in enumerate(one for one in examples if _inner_fold(one) == fold):
            numbered = lexicon.read(example.survey)
            foreign = _as_foreign(numbered, lexicon.idf[0], keeps_names=number % 3 > 0)
            trust = 1 if example.is_made_up else _trust(example, linear.opinion(numbered).chance)
            for version, importance in ((numbered, trust), (foreign, trust * _FOREIGN_IMPORTANCE)):
                columns.append(
                    np.vstack([band[:, example.drawn] for band in features(version, linear.opinion(version))])
                )
                truth.append(example.truth[example.drawn] > 0.5)
                weights.append(example.weights * importance)
    network = _fit_network(np.hstack(columns), np.concatenate(truth), np.concatenate(weights))
    return Model(lexicon, fit_linear(designs), network)


def _trust(example: Example, chance: np.ndarray) -> float:
    """A label that is far from the first opinion is often the one at fault, and so counts for less."""
    size = example.survey.size
    agreement = 2 * (size * chance) @ example.truth / (size @ chance + size @ example.truth)
    return min(1, 0.35 + agreement)


def _inner_fold(example: Example) -> int:
    return fold_of(example.site, _INNER_FOLDS, salt="inner")


def _as_foreign(numbered: NumberedPage, unknown_idf: float, keeps_names: bool) -> NumberedPage:
    """The page as if it were in a language that the corpus lacks, and perhaps had its class names in it too."""
    idf = np.where(numbered.idf > 0, unknown_idf, 0)
    foreign = replace(numbered, words=np.zeros_like(numbered.words), idf=idf)
    if not keeps_names:
        foreign.names = numbered.names * numbered.survey.outline.names.is_tag
        foreign.clues = np.zeros_like(numbered.clues)
    return foreign


def _fit_network(columns: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> Network:
    """`columns` has a row for each feature and a column for each block."""
    mean, spread = columns.mean(axis=1, keepdims=True), columns.std(axis=1, keepdims=True) + 0.1
    lowest = np.maximum(columns.min(axis=1, keepdims=True), mean - _WIDEST_SPREAD * spread)
    highest = np.minimum(columns.max(axis=1, keepdims=True), mean + _WIDEST_SPREAD * spread)
    rows = np.ascontiguousarray(((columns.clip(lowest, highest) - mean) / spread).T)
    members = [
        _fit_member(rows, truth, (weights / weights.mean()).astype(np.float32), seed) for seed in range(_MEMBERS)
    ]

    # The scaling of the features is folded into the first layer.
    hidden = (np.hstack([member.coefs_[0] for member in members]) / spread).T
    hidden_bias = np.concatenate([member.intercepts_[0] for member in members])[:, None] - hidden @ mean
    output = np.concatenate([member.coefs_[1][:, 0] for member in members]) / _MEMBERS
    output_bias = np.mean([member.intercepts_[1] for member in members], axis=0)
    return Network(lowest, highest, np.ascontiguousarray(hidden), hidden_bias, output, output_bias)


def _fit_member(rows: np.ndarray, truth: np.ndarray, weights: np.ndarray, seed: int) -> MLPClassifier:
    member = MLPClassifier((_UNITS,), alpha=_ALPHA, batch_size=min(512, len(rows)), max_iter=_EPOCHS, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopping early is meant
        return member.fit(rows, truth, weights)
