"""Gives each link the chance that it leads to a relevant page, and learns from each page that is fetched."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from topicspider.analysis.keywords import Keyword
from topicspider.analysis.links import Link
from topicspider.analysis.priority.cues import Cue, digest
from topicspider.analysis.priority.evidence import forget_other_topics, pack, unpack
from topicspider.analysis.priority.experience import Experience, Lesson
from topicspider.analysis.priority.features import chance_of, features_of, prior_odds
from topicspider.analysis.priority.learner import Learner
from topicspider.analysis.priority.meanings import Meanings
from topicspider.analysis.priority.sightings import Parent, Sightings
from topicspider.analysis.relevance import DEFAULT_THRESHOLD

if TYPE_CHECKING:
    from topicspider.analysis.priority.encoders import Encoder

# Seconds that the language model gets for each page. Early choices count most, so it gets more at first.
_STEADY_ALLOWANCE = 0.0003
_EARLY_ALLOWANCE = 0.018
_EARLY_PAGES = 40
_IDLE_SHARE = 0.25

_FIRST_FIT = 40  # lessons
_MOST_BETWEEN_FITS = 300

Ranked = list[tuple[float, bytes]]


@dataclass(frozen=True, slots=True)
class Fetched:
    """The outcome of a fetch. A failure or a duplicate has a score of 0."""

    url: str
    evidence: bytes | None
    score: float = 0.0
    cues: Mapping[str, Cue] | None = None


class Ranker:
    def __init__(self, keywords: Sequence[Keyword], threshold: float, model_name: str = "") -> None:
        self.topic = digest(repr((sorted(map(repr, keywords)), model_name)))
        self.meanings: Meanings | None = None
        self._keywords = keywords
        self._threshold = threshold or DEFAULT_THRESHOLD  # keeping every page does not make them all relevant
        self._sightings = Sightings(keywords)
        self._experience = Experience()
        self._learner = Learner()
        self._until_fit = _FIRST_FIT

    def use(self, encoder: "Encoder") -> None:
        self.meanings = Meanings(encoder, self._keywords)

    def allow(self, page_number: int, idle_seconds: float = 0.0) -> None:
        """Gives the language model its time for one page of this run, and a part of the pause after it."""
        if self.meanings:
            early = _EARLY_ALLOWANCE / (1 + page_number / _EARLY_PAGES) ** 2
            self.meanings.allow(_STEADY_ALLOWANCE + early + _IDLE_SHARE * idle_seconds)

    def read_link_to(self, page: Fetched) -> None:
        """Lets the language model read the link to a relevant page, for the lesson that follows."""
        if self.meanings and self.meanings.affordable and page.evidence and self._relevance(page) >= 0.5:
            self.meanings.read(unpack([page.evidence])["text"].tolist())

    def lesson_from(self, page: Fetched) -> Lesson | None:
        """What a fetch teaches; nothing if no link led to it."""
        if not page.evidence:
            return None
        records, relevance = self._records([page.evidence]), self._relevance(page)
        vector = self.meanings.vector_of(records["text"][0]) if self.meanings else None
        vector = np.zeros(0) if vector is None else vector
        features, record = self._features(records)[0], records[0]
        return Lesson(relevance, features, record["groups"], record["tokens"], vector.astype(np.float16))

    def learn(self, lessons: Sequence[Lesson]) -> None:
        for lesson in lessons:
            self._experience.add(lesson)
        self._until_fit -= len(lessons)

    def train(self) -> None:
        """Fits the learner anew if enough has happened since the last time."""
        if self._until_fit <= 0:
            self._learner.fit(self._experience.lessons)
            self._until_fit = min(len(self._experience.lessons) // 5, _MOST_BETWEEN_FITS)

    def rank(self, page: Fetched, links: Sequence[Link], evidence: Sequence[bytes | None]) -> Ranked:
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
        if not self.meanings or not self.meanings.affordable or not ranked:
            return []
        records = unpack([evidence for _, evidence in ranked])
        unread = np.flatnonzero((records["is_read"] == 0) & (records["text"] != b"")).tolist()
        return sorted(unread, key=lambda position: -ranked[position][0])[: self.meanings.affordable]

    def rank_again(self, evidence: Sequence[bytes | None]) -> Ranked:
        """Priorities in the light of all that was learned since. The language model reads the first links first."""
        if not evidence:
            return []
        records = self._records(evidence)
        if self.meanings:
            self.meanings.read(records["text"][records["is_read"] == 0].tolist())
        return self._ranked(records)

    def _as_parent(self, page: Fetched) -> Parent:
        relevance, cues = self._relevance(page), page.cues or {}
        if not page.evidence:
            return Parent(page.url, cues, relevance, theme=0.0, distance=0)
        record = self._records([page.evidence])[0]
        distance = 0 if relevance >= 0.5 else int(record["distance"]) + 1
        return Parent(page.url, cues, relevance, float(record["likeness"] * record["is_read"]), distance)

    def _relevance(self, page: Fetched) -> float:
        """A half at the threshold."""
        return 1 - 1 / (1 + min(page.score / self._threshold, 100) ** 2)

    def _records(self, evidence: Sequence[bytes | None]) -> np.ndarray:
        records = unpack(evidence)
        forget_other_topics(records, self.topic)
        return records

    def _features(self, records: np.ndarray) -> np.ndarray:
        return features_of(records, self._experience.yields(records["groups"]))

    def _ranked(self, records: np.ndarray) -> Ranked:
        if self.meanings:
            self.meanings.judge(records, *self._experience.relevant_links(self.meanings.size))
        features = self._features(records)
        odds = prior_odds(features) + self._learner.correction(features, records["tokens"])
        return list(zip(chance_of(odds).tolist(), pack(records), strict=True))
