"""What a run is to do: its arguments, completed from the crawl that it continues and from the defaults."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from topicspider.analysis.relevance.keywords import Keyword, read_keywords
from topicspider.analysis.relevance.scoring import DEFAULT_THRESHOLD
from topicspider.analysis.urls.scope import Scope
from topicspider.analysis.urls.seeds import read_seeds
from topicspider.engine.arguments import Arguments, data_file
from topicspider.errors import UserError
from topicspider.store import may_exist, open_store
from topicspider.store.frontier.urls import NAMED_SEED
from topicspider.topics.topic import Topic
from topicspider.wording.messages import Message


@dataclass(frozen=True)
class Plan:
    spider: str
    given: Arguments
    seeds: list[str]
    named_seeds: list[str]  # with those of earlier runs
    topic: Topic
    rules: dict[str, Any]  # which URLs may be fetched; the crawl keeps them under the name `rules`
    render: str
    is_sample: bool
    is_trial: bool  # it fetches only what one of Scrapy's commands asks for, and stores nothing
    follows_links: bool = True
    task_starts: tuple[str, ...] = ()  # the seeds that are a task's start pages
    withheld: tuple[str, ...] = ()  # arguments that name files or may hold a password, and so are not stored

    def new_scope(self) -> Scope:
        return Scope(self.rules["scope"] == "web", self.rules["depth"], self.rules["allow"], self.rules["deny"])


def make_plan(spider: str, given: Arguments, part_weights: dict[str, float], is_trial: bool = False) -> Plan:
    """Reads the crawl that `given.out` names, if there is one. Nothing is written or fetched."""
    exists = given.out and not is_trial and may_exist(given.out)
    with open_store(given.out, create=True) if exists else nullcontext() as earlier:
        stored_topic = Topic.load(earlier) if earlier else None
        stored_rules = earlier.state.get("rules", {}) if earlier else {}
        # Or a revisit would put empty shells in the place of rendered pages.
        render = given.render or (earlier.state.get("render") if earlier else None) or "never"
        earlier_seeds = earlier.frontier.seeds(NAMED_SEED) if earlier else []
    needs_topic = spider == "topic" and not is_trial  # for a subclass, no keywords mean that every page is kept
    is_sample = needs_topic and given.seeds is None and not given.search and not stored_topic
    seeds = read_seeds(str(data_file("seeds.txt"))) if is_sample else given.seeds or []
    if render == "never":  # only a browser can tell routes apart
        seeds = list(dict.fromkeys(seed.partition("#")[0] for seed in seeds))
    rules: dict[str, Any] = {"scope": "web" if given.search else "site", "depth": None, "allow": [], "deny": []}
    for name, default in rules.items():
        value = getattr(given, name)
        rules[name] = stored_rules.get(name, default) if value is None else value
    topic = _topic(given, stored_topic, part_weights, is_sample, needs_topic)
    is_sample = is_sample and seeds[0].startswith("file:")
    return Plan(spider, given, seeds, seeds + earlier_seeds, topic, rules, render, is_sample, is_trial)


def _topic(given: Arguments, stored: Topic | None, weights: dict[str, float], is_sample: bool, needed: bool) -> Topic:
    keywords = given.keywords or (stored.keywords if stored else [])
    about = given.about or (stored.about if stored else "")
    if not keywords and not about and needed and not stored:
        keywords = _default_keywords(is_sample)
    threshold = stored.threshold if stored else DEFAULT_THRESHOLD if keywords or about else 0.0
    weights = weights or (stored.part_weights if stored else {})
    return Topic(keywords, threshold if given.threshold is None else given.threshold, weights, about)


def _default_keywords(is_sample: bool) -> list[Keyword]:
    path = data_file("keywords.txt")
    if path.is_absolute() and not is_sample:  # the sample's keywords say nothing about the user's own seeds
        raise UserError(Message('no topic: give -a about="your own words", or -a keywords="word, another word"'))
    return read_keywords(str(path))
