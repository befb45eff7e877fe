"""From labelled pages to a model."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from topicspider.analysis.body.classifier.features import features
from topicspider.analysis.body.classifier.lexicon import NumberedPage
from topicspider.analysis.body.classifier.model import Model
from topicspider.analysis.body.classifier.network import Candidates
from topicspider.analysis.html.document import Document
from topicspider.training.corpus import Example, LabelledPage, fold_of, make_example
from topicspider.training.linear import design, fit_lexicon, fit_linear
from topicspider.training.network import PageFeatures, fit_network
from topicspider.training.plain_pages import plain_page

_INNER_FOLDS = 5
_IMPORTANCE = {"chinese": 2.5}  # there are few such pages
_PLAIN_IMPORTANCE = 0.15
_FOREIGN_IMPORTANCE = 0.3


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
    pages = []
    for fold in range(_INNER_FOLDS):
        linear = fit_linear([one for one in designs if _inner_fold(one.example) != fold])
        for number, example in enumerate(one for one in examples if _inner_fold(one) == fold):
            numbered = lexicon.read(example.survey)
            foreign = _as_foreign(numbered, lexicon.idf[0], keeps_names=number % 3 > 0)
            trust = 1 if example.is_made_up else _trust(example, linear.opinion(numbered).chance)
            for version, importance in ((numbered, 1), (foreign, _FOREIGN_IMPORTANCE)):
                opinion = linear.opinion(version)
                candidates = Candidates(example.survey, opinion.chance)
                rows = np.vstack(features(version, opinion), dtype=np.float32).T[candidates.blocks]
                pages.append(PageFeatures(example, candidates, rows, example.importance * importance, trust))
    return Model(lexicon, fit_linear(designs), fit_network(pages))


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
