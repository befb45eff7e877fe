"""Gives each link the chance that it leads to a relevant page, and learns from each page that is fetched."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from topicspider.analysis.about.profiles import Profile
from topicspider.analysis.embeddings.encoders import Encoder
from topicspider.analysis.html.links import Link
from topicspider.analysis.priority.cues import Cue, digest
from topicspider.analysis.priority.evidence import forget_other_topics, pack, unpack
from topicspider.analysis.priority.experience import Experience, Learner, TrainingSample
from topicspider.analysis.priority.features import chance_of, features_of, prior_odds
from topicspider.analysis.priority.related import RelatedWords, own_words, sharpened
from topicspider.analysis.priority.sightings import Parent, Sightings
from topicspider.analysis.priority.similarity import Similarity
from topicspider.analysis.relevance.keywords import Keyword, identity
from topicspider.analysis.relevance.scoring import DEFAULT_THRESHOLD

# Seconds that the language model gets for each page. Early choices count most, so it gets more at first.
_STEADY_ALLOWANCE = 0.0003
_EARLY_ALLOWANCE = 0.018
_EARLY_PAGES = 40
_IDLE_SHARE = 0.25

_LEARNED_WORDS = 10
_FIRST_FIT = 40  # samples
_MOST_BETWEEN_FITS = 300

Ranked = list[tuple[float, bytes]]


@dataclass(frozen=True, slots=True)
class ScoredPage:
    """The outcome of a fetch. A failure or a duplicate has a score of 0."""

    url: str
    evidence: bytes | None
    score: float = 0.0
    cues: Mapping[str, Cue] | None = None
    profile: Profile | None = None  # with `about`


class Ranker:
    def __init__(self, keywords: Sequence[Keyword], threshold: float, model_name: str = "") -> None:
        self.topic = digest(repr((sorted(map(repr, keywords)), model_name)))
        self.similarity: Similarity | None = None
        self._related: RelatedWords | None = None
        self._keywords = keywords
        self._threshold = threshold or DEFAULT_THRESHOLD  # keeping every page does not make them all relevant
        self._sightings = Sightings(keywords)
        self._experience = Experience()
        self._learner = Learner()
        self._until_fit = _FIRST_FIT

    def use(self, encoder: Encoder, language: str | None, about: str = "") -> None:
        heaviest = max(keyword.weight for keyword in self._keywords)
        topic = [*self._keywords, *[Keyword(about, 2 * heaviest)] * bool(about)]
        self.similarity = Similarity(encoder, topic, language or "en")
        self._related = RelatedWords(encoder, self.similarity.topic, self.similarity.keywords) if about else None

    def look_for(self, learned: Sequence[Keyword]) -> None:
        """Lets the words that the crawl has learned count in links as keywords do."""
        known = set(map(identity, self._keywords))
        new = [word for word in learned[:_LEARNED_WORDS] if identity(word) not in known]
        self._sightings = Sightings([*self._keywords, *new])

    def allow(self, page_number: int, idle_seconds: float = 0.0) -> None:
        """Gives the language model its time for one page of this run, and a part of the pause after it."""
        if self.similarity:
            early = _EARLY_ALLOWANCE / (1 + page_number / _EARLY_PAGES) ** 2
            self.similarity.allow(_STEADY_ALLOWANCE + early + _IDLE_SHARE * idle_seconds)

    def prepare(self, page: ScoredPage) -> None:
        """Runs the language model on a page's words and on the link to it, ahead of `rank` and `sample_from`."""
        if self._related and page.profile:
            self._related.add(page.profile)
        if self.similarity and self.similarity.affordable and page.evidence and self._relevance(page) >= 0.5:
            self.similarity.read(unpack([page.evidence])["text"].tolist())

    def sample_from(self, page: ScoredPage) -> TrainingSample | None:
        """What a fetch teaches; nothing if no link led to it."""
        if not page.evidence:
            return None
        records, relevance = self._records([page.evidence]), self._relevance(page)
        vector = self.similarity.vector_of(records["text"][0]) if self.similarity else None
        vector = np.zeros(0) if vector is None else vector
        features, record = self._features(records)[0], records[0]
        return TrainingSample(relevance, features, record["groups"], record["tokens"], vector.astype(np.float16))

    def learn(self, samples: Sequence[TrainingSample]) -> None:
        for sample in samples:
            self._experience.add(sample)
        self._until_fit -= len(samples)

    def train(self) -> None:
        """Fits the learner anew if enough has happened since the last time."""
        if self._until_fit <= 0:
            self._learner.fit(self._experience.samples)
            self._until_fit = min(len(self._experience.samples) // 5, _MOST_BETWEEN_FITS)

    def rank(self, page: ScoredPage, links: Sequence[Link], evidence: Sequence[bytes | None]) -> Ranked:
        """The priority and the new evidence of each of a page's links, given their evidence so far.

        The language model does not run here, so this is quick enough for a commit.
        """
        if not links:
            return []
        records = self._records(evidence)
        self._sightings.add(self._as_parent(page), links, records)
        return self._ranked(records)

    def worth_reading(self, ranked: Ranked) -> list[int]:
        """The positions of the best links that the language model has not read and now has time for."""
        if not self.similarity or not self.similarity.affordable or not ranked:
            return []
        records = unpack([evidence for _, evidence in ranked])
        unread = np.flatnonzero((records["is_read"] == 0) & (records["text"] != b"")).tolist()
        return sorted(unread, key=lambda position: -ranked[position][0])[: self.similarity.affordable]

    def rank_again(self, evidence: Sequence[bytes | None]) -> Ranked:
        """Priorities in the light of all that was learned since. The language model reads the first links first."""
        if not evidence:
            return []
        records = self._records(evidence)
        if self.similarity:
            self.similarity.read(records["text"][records["is_read"] == 0].tolist())
        return self._ranked(records)

    def _as_parent(self, page: ScoredPage) -> Parent:
        relevance, cues = self._relevance(page), page.cues or {}
        if not page.evidence:
            return Parent(page.url, cues, relevance, theme=0.0, distance=0)
        record = self._records([page.evidence])[0]
        distance = 0 if relevance >= 0.5 else int(record["distance"]) + 1
        return Parent(page.url, cues, relevance, float(record["likeness"] * record["is_read"]), distance)

    def _relevance(self, page: ScoredPage) -> float:
        """A half at the threshold."""
        ratio = page.score / self._threshold
        if page.profile:
            weights = self._related.weights if self._related else own_words(self._keywords, page.profile.language)
            ratio = sharpened(ratio, page.profile, weights)
        return 1 - 1 / (1 + min(ratio, 100) ** 2)

    def _records(self, evidence: Sequence[bytes | None]) -> np.ndarray:
        records = unpack(evidence)
        forget_other_topics(records, self.topic)
        return records

    def _features(self, records: np.ndarray) -> np.ndarray:
        return features_of(records, self._experience.yields(records["groups"]))

    def _ranked(self, records: np.ndarray) -> Ranked:
        if self.similarity:
            self.similarity.judge(records, *self._experience.relevant_links(self.similarity.size))
        features = self._features(records)
        odds = prior_odds(features) + self._learner.correction(features, records["tokens"])
        return list(zip(chance_of(odds).tolist(), pack(records), strict=True))
