"""Finds the changes that a subscription asks for."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from topicspider.analysis.text.query import Phrase, Query, language_code
from topicspider.analysis.text.terms import indexed
from topicspider.analysis.urls import host_of
from topicspider.search.meaning import MissingModel, nearness_to
from topicspider.search.ranking import Ranking
from topicspider.search.words import WordMatches
from topicspider.store import Store
from topicspider.store.subscriptions import Subscription
from topicspider.store.watching.changes import CHANGED, NEW, Change


def matching_changes(
    store: Store, subscription: Subscription, after: int, until: int, newest_first: bool = False
) -> Iterator[Change]:
    """A changed page also matches by the words that it has lost, so that a subscriber hears of their going."""
    query = store.index.parse(subscription.query)
    ids = None if query.is_empty else _matching_pages(store, query, bool(subscription.is_by_meaning))
    for batch in store.changes.between(after, until, newest_first):
        batch = [change for change in batch if change.kind == NEW or not subscription.is_new_only]
        if ids is None:
            yield from batch
            continue
        others = store.changes.pages(one for one in batch if one.kind == CHANGED and one.url_id not in ids)
        for change in batch:
            if change.url_id in ids or (change.kind == CHANGED and _has_matched(query, others[change.url_id], change)):
                yield change


def make_vectors(store: Store, model_setting: str) -> None:
    """A page that has none would be passed over for good. Raises UserError if the model cannot be had."""
    from topicspider.search.indexing import Indexer, model_for, threads_to_use

    if store.passages.waiting_count() and (model := model_for(store, model_setting)):
        for _ in Indexer(store, model, threads_to_use()).index():
            pass


def _matching_pages(store: Store, query: Query, by_meaning: bool) -> set[int]:
    ids = set(store.index.ids(query).tolist())
    if by_meaning and query.wanted:
        words = WordMatches(store, query, None)
        with suppress(MissingModel):
            if nearness := nearness_to(store, words):
                ranking = Ranking(store, words, nearness, leeway=0)  # a weak hit is worth a look, but no alert
                ids |= {one for one, _ in ranking.best(ranking.total) if not np.isnan(nearness.cosines[one])}
    return ids


def _has_matched(query: Query, page: dict[str, Any], change: Change) -> bool:
    """What the index would say of the page with its removed paragraphs put back."""
    language = page["language"] and language_code(page["language"])
    day = page["published"] and f"{page['published'][:10]}-01-01"[:10]

    def has_fact(name: str, fact: str) -> bool:
        return f".{host_of(page['url'])}".endswith(f".{fact}") if name == "site" else language == fact

    if (
        any(any(has_fact(name, one) for one in facts) != is_wanted for name, facts, is_wanted in query.fact_rules())
        or (query.since and not (day and day >= query.since))
        or (query.until and not (day and day <= query.until))
    ):
        return False
    text = "\n\n".join([page["title"] or "", page["text"], *(edit.removed or "" for edit in change.edits)])
    terms = f" {indexed(text, language)} "

    def has(phrase: Phrase) -> bool:
        return phrase.holds_in(language) and phrase.needle in terms

    return all(any(map(has, choice)) for choice in query.wanted) and not any(map(has, query.unwanted))
