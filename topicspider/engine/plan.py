"""What a run is to do: its arguments, completed from the crawl that it continues and from the defaults."""

from __future__ import annotations

import re
from dataclasses import asdict, dataclass
from typing import Any

from topicspider.analysis.relevance.keywords import Keyword, identity, read_keywords
from topicspider.analysis.relevance.scoring import DEFAULT_THRESHOLD
from topicspider.analysis.urls.scope import Scope
from topicspider.analysis.urls.seeds import read_seeds
from topicspider.engine.arguments import Arguments, data_file
from topicspider.errors import UserError
from topicspider.store import Store
from topicspider.wording.terminal import command


@dataclass(frozen=True)
class Topic:
    """Everything that decides a verdict. The crawl keeps it under the name `topic`."""

    keywords: list[Keyword]
    threshold: float
    part_weights: dict[str, float]

    @classmethod
    def load(cls, store: Store) -> Topic | None:
        stored = store.state.get("topic")
        return stored and cls(
            [Keyword(**one) for one in stored["keywords"]], stored["threshold"], stored["part_weights"]
        )

    def save(self, store: Store) -> None:
        store.state.put("topic", asdict(self))

    def differences(self, other: Topic) -> list[str]:
        aspects = {
            "other keywords": _essence(self.keywords) != _essence(other.keywords),
            "another threshold": self.threshold != other.threshold,
            "other part weights": self.part_weights != other.part_weights,
        }
        return [aspect for aspect, differs in aspects.items() if differs]


@dataclass(frozen=True)
class Plan:
    seeds: list[str]
    topic: Topic
    rules: dict[str, Any]  # which URLs may be fetched; the crawl keeps them under the name `rules`
    max_pages: int
    revisit: float | None
    is_sample: bool

    def new_scope(self) -> Scope:
        allow, deny = ([re.compile(pattern) for pattern in self.rules[name]] for name in ("allow", "deny"))
        return Scope(self.rules["scope"] == "web", self.rules["depth"], allow, deny)


def make_plan(
    given: Arguments, earlier: Store | None, part_weights: dict[str, float], searches: bool, needs_topic: bool
) -> Plan:
    """`earlier` is the crawl to continue. Without `needs_topic`, no keywords mean that every page is kept."""
    stored_topic = Topic.load(earlier) if earlier else None
    stored_rules = earlier.state.get("rules", {}) if earlier else {}
    is_sample = needs_topic and given.seeds is None and not searches and not stored_topic
    seeds = read_seeds(str(data_file("seeds.txt"))) if is_sample else given.seeds or []
    rules: dict[str, Any] = {"scope": "web" if searches else "site", "depth": None, "allow": [], "deny": []}
    for name, default in rules.items():
        value = getattr(given, name)
        rules[name] = stored_rules.get(name, default) if value is None else value
    topic = _topic(given, stored_topic, part_weights, is_sample, needs_topic)
    return Plan(seeds, topic, rules, given.max_pages, given.revisit, is_sample and seeds[0].startswith("file:"))


def adopt_topic(store: Store, topic: Topic) -> None:
    with store.db.transaction():
        stored = Topic.load(store)
        if stored and (differences := topic.differences(stored)) and store.pages.any_was_scored():
            raise UserError(
                f"the pages in {store.name} were judged with {' and '.join(differences)}: give another -a out=,"
                f" or first apply the new topic to them with `{command('rescore', store.name)}`"
                " and its --keywords or --threshold"
            )
        topic.save(store)


def _topic(given: Arguments, stored: Topic | None, weights: dict[str, float], is_sample: bool, needed: bool) -> Topic:
    keywords = given.keywords or (stored.keywords if stored else [])
    if not keywords and needed and not stored:
        keywords = _default_keywords(is_sample)
    threshold = stored.threshold if stored else DEFAULT_THRESHOLD if keywords else 0.0
    weights = weights or (stored.part_weights if stored else {})
    return Topic(keywords, threshold if given.threshold is None else given.threshold, weights)


def _default_keywords(is_sample: bool) -> list[Keyword]:
    path = data_file("keywords.txt")
    if path.is_absolute() and not is_sample:  # the sample's keywords say nothing about the user's own seeds
        raise UserError('no keywords: give -a keywords="word, another word" or a file of them')
    return read_keywords(str(path))


def _essence(keywords: list[Keyword]) -> set[tuple[object, ...]]:
    return {(identity(keyword), keyword.weight, keyword.required, keyword.excluded) for keyword in keywords}
