"""Learns from a crawl's examples and marks, and keeps the models in the crawl as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from topicspider.analysis.relevance.border import Border, learn_border
from topicspider.analysis.relevance.keywords import Keyword
from topicspider.analysis.relevance.likeness import Classifier, train
from topicspider.analysis.relevance.scoring import Relevance
from topicspider.errors import UserError
from topicspider.store import Store
from topicspider.topics.examples import list_sources, read_sources
from topicspider.wording.messages import Message

Sources = str | Sequence[str] | None  # None: as before; empty: none any more
NewExamples = Mapping[bool, list[tuple[str, str]]]  # by whether they are relevant: (source, text) pairs


def read_new_examples(
    store: Store | None, examples: Sources, counterexamples: Sources, settings: Mapping[str, Any] | None = None
) -> NewExamples:
    """Reads the examples of each kind whose sources are not the ones that the crawl already has."""
    new = {}
    for name, argument, is_relevant in (("examples", examples, True), ("counterexamples", counterexamples, False)):
        if argument is None:
            continue
        try:
            sources = list_sources(argument)
            if set(sources) != (store.examples.sources(is_relevant) if store else set()):
                new[is_relevant] = read_sources(sources, settings)
        except UserError as error:
            raise UserError(Message("{name}: {cause}", name=name, cause=error)) from None
    return new


def learn(store: Store, keywords: Sequence[Keyword], new: NewExamples) -> Classifier | None:
    """Trains on the crawl's examples, or the new ones in their place. Stores nothing."""
    relevant, irrelevant = (
        [text for _, text in (new[kind] if kind in new else store.examples.given(kind))] for kind in (True, False)
    )
    return train(keywords, relevant, irrelevant)


def learn_from_marks(store: Store, relevances: Mapping[int, Relevance], threshold: float) -> Border | None:
    """`relevances` are those of the stored pages before any marks had their say. Stores nothing."""
    scores = {url_id: relevance.score for url_id, relevance in relevances.items() if not relevance.is_vetoed}
    return learn_border(scores, store.examples.marks(), lambda url_id: store.pages.text(url_id) or "", threshold)


def load_border(store: Store) -> Border | None:
    stored = store.state.get("border")
    return Border(**stored) if stored else None


def save_border(store: Store, border: Border | None) -> None:
    store.state.put("border", asdict(border) if border else None)


def load_classifier(store: Store) -> Classifier | None:
    stored = store.state.get("classifier")
    return Classifier(**stored) if stored else None


def save_learned(store: Store, classifier: Classifier | None, new: NewExamples) -> None:
    with store.db.transaction():
        for is_relevant, texts in new.items():
            store.examples.replace(is_relevant, texts)
        store.state.put("classifier", asdict(classifier) if classifier else None)


def load_learned_words(store: Store) -> list[Keyword]:
    """What a crawl with `about` has found typical of its topic."""
    return [Keyword(*one) for one in store.state.get("learned_words", [])]


def save_learned_words(store: Store, words: Sequence[Keyword]) -> None:
    store.state.put("learned_words", [(word.text, word.weight) for word in words])
