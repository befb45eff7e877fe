"""Judges a crawl's pages by its `about`: one by one as they come, and all together from the store."""

import logging
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace

from topicspider.analysis.about.description import Description
from topicspider.analysis.about.judge import Judge, Judgement
from topicspider.analysis.about.profiles import Profile, profile_of
from topicspider.analysis.about.sample import Sample
from topicspider.analysis.embeddings import models
from topicspider.analysis.embeddings.encoders import Encoder
from topicspider.analysis.relevance.keywords import Keyword
from topicspider.analysis.relevance.scoring import Relevance
from topicspider.errors import UserError
from topicspider.store import Store
from topicspider.topics.topic import Topic

logger = logging.getLogger("topicspider")

WORDS_ALONE = "pages are judged by their words alone"

_GROWTH_BETWEEN_FITS = 1.2
_BETWEEN_REPORTS = 5.0  # seconds
_OF_KEYWORDS = ("keywords", "missing", "excluded")


class Judging:
    """One thread at a time may use it, except for `profile_of`."""

    def __init__(self, topic: Topic, encoder: Encoder | None) -> None:
        self.encoder, self.model = encoder, encoder.name if encoder else ""
        self._description = Description(topic.about, topic.keywords, encoder)
        self._sample = Sample(self._description)
        self._judge: Judge | None = None
        self._next_fit = 0.0

    @property
    def learned_words(self) -> list[Keyword]:
        return self._judge.learned_words if self._judge else []

    def recall(self, store: Store) -> None:
        """Takes the stored pages as all that it knows, those of other workers too."""
        self._sample, self._judge, self._next_fit = Sample(self._description), None, 0.0
        for batch in store.profiles.batches(self.model or None):
            for page in batch:
                self._sample.add(page["url_id"], Profile.from_bytes(page["profile"]))

    def profile_of(self, title: str | None, text: str, language: str | None) -> Profile:
        return profile_of(title, text, language, self.encoder)

    def judge_new(self, url_id: int, profile: Profile) -> Judgement:
        """A first judgement in the light of the pages so far."""
        self._sample.add(url_id, profile)
        if self._judge and self._sample.seen < self._next_fit:
            return self._judge.judge({0: profile})[0]
        return self._fit().judge({url_id: profile})[url_id]

    def complete(self, store: Store, with_missing: bool = True) -> Iterator[None]:
        """Profiles the pages that another model has read, and those that have no profile. It yields after each."""
        lacking, reported_at = store.profiles.lacking(self.model or None, with_missing), time.monotonic()
        for count, (url_id, title, language) in enumerate(lacking):
            text = store.articles.own_text(url_id) or store.pages.text(url_id) or ""
            store.profiles.save(url_id, self.model, profile_of(title, text, language, self.encoder).to_bytes())
            if time.monotonic() > reported_at + _BETWEEN_REPORTS:
                reported_at = time.monotonic()
                logger.info("Reading stored pages for their meaning: %d of %d.", count, len(lacking))
            yield

    def judge_stored(self, store: Store, by_keywords: Mapping[int, Relevance] | None = None) -> dict[int, Relevance]:
        """Judges anew every page that has a profile. What the keywords found stands, unless it is given.

        Words alone do not overrule what a model has judged by the same topic.
        """
        self.recall(store)
        if not self._sample.seen:
            return {}
        judge, relevances = self._fit(), {}
        for batch in store.profiles.batches(self.model if self.model or by_keywords is None else None):
            judgements = judge.judge({page["url_id"]: Profile.from_bytes(page["profile"]) for page in batch})
            for page in batch:
                url_id = page["url_id"]
                found = (by_keywords or {}).get(url_id) or Relevance(0.0, [], page["detail"] or {})
                relevances[url_id] = self.relevance(judgements[url_id], found)
        return relevances

    def relevance(self, judgement: Judgement, by_keywords: Relevance) -> Relevance:
        detail = {name: value for name, value in by_keywords.detail.items() if name in _OF_KEYWORDS}
        keywords = [text for text, found in detail.get("keywords", {}).items() if found["points"] > 0]
        detail["about"] = {"words": judgement.words, "by_meaning": bool(self.model)}
        relevance = Relevance(judgement.score, list(dict.fromkeys(keywords + judgement.words)), detail)
        return replace(relevance, score=0.0) if relevance.is_vetoed else relevance

    def _fit(self) -> Judge:
        self._judge = Judge(self._description, self._sample.profiles(), self._sample.picked)
        self._next_fit = _GROWTH_BETWEEN_FITS * self._sample.seen
        return self._judge


def model_for(store: Store, topic: Topic, setting: str, languages: Mapping[str | None, int]) -> models.Model | None:
    """A crawl that has needed the multilingual model keeps it, as each change means reading all pages again."""
    if setting.strip().lower() == "auto" and store.profiles.has_model(models.MULTILINGUAL):
        return models.MULTILINGUAL
    return models.choose_model(setting, [topic.about], languages)


def judging_for(store: Store, topic: Topic, setting: str) -> Judging:
    """Waits for the model, and for the profiles of all stored pages."""
    model, encoder = model_for(store, topic, setting, store.profiles.languages()), None
    try:
        encoder = models.load_model(model, [topic.about]) if model else None
    except UserError as error:
        logger.warning("%s.", str(error).rstrip("."))
    if not encoder:
        logger.warning("Without a language model, %s.", WORDS_ALONE)
    judging = Judging(topic, encoder)
    for _ in judging.complete(store):
        pass
    return judging
