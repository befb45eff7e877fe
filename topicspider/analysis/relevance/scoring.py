"""Scores a page against a topic's keywords.

A keyword earns the weight of each part of the page that has it; in the body it earns more the more densely it is
mentioned. The sum is scaled to the number of keywords, so that one threshold suits any topic.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from topicspider.analysis.body.main_text import Body
from topicspider.analysis.html.document import Document
from topicspider.analysis.relevance.border import Border
from topicspider.analysis.relevance.keywords import Keyword, Matcher
from topicspider.analysis.relevance.likeness import Classifier
from topicspider.analysis.relevance.parts import page_parts
from topicspider.analysis.relevance.worth import Worths
from topicspider.analysis.text.typical import language_of
from topicspider.errors import UserError
from topicspider.wording.messages import Message
from topicspider.wording.reasons import Reason

DEFAULT_THRESHOLD = 0.6
PART_WEIGHTS = {"title": 5.0, "description": 4.0, "headings": 3.0, "meta": 2.0, "body": 1.0, "elsewhere": 0.0}

# Lengths are in Latin characters. benchmarks/verdicts.py measures the effect of these constants.
_USUAL_LENGTH = {"title": 100, "description": 300, "headings": 100, "meta": 300, "elsewhere": 1000}
_THOUSAND_WORDS = 6000
_MENTION = 1.5  # what one in a thousand words earns of the body's weight
_LENGTH_EXPONENT = 0.9  # a long text treats many things, and none of them densely
_LEAD_BONUS = 15  # extra mentions that one in the very first line counts for
_LEAD_LENGTH = 4500  # here the bonus has fallen to a quarter
_PASSAGE = 400  # a keyword that comes again within this length is partly the same mention
_PASSING = 3  # a text's only mention of any keyword counts a quarter, each of three almost fully
_SHORT_TEXT = 1500
_MOST_EXPLAINED = 20


@dataclass(frozen=True, slots=True)
class Relevance:
    """`matched` lists the keywords found, best first. `detail` is plain data that explains the score:

    keywords: for the best keywords, their `points` and how often each part has them (`counts`)
    missing, excluded: the required keywords that the page lacks and the excluded ones that it has, if any
    about: for a topic in the user's own words, the learned `words` found, and whether it was judged `by_meaning`
    examples: if there is a classifier, the score `before` it had its say, and the `terms` that moved it
    resemblance, marks: the same for its likeness to the clear pages, and for marks in review, if they moved the score
    """

    score: float
    matched: list[str]
    detail: dict[str, Any]

    @property
    def is_vetoed(self) -> bool:
        return "missing" in self.detail or "excluded" in self.detail

    def shifted_by(self, classifier: Classifier | None, text: str) -> "Relevance":
        if classifier is None or self.is_vetoed:
            return self
        score, terms = classifier.shift(self.score, text)
        examples = {"before": round(self.score, 3), "terms": terms}
        return Relevance(_rounded(score), self.matched, self.detail | {"examples": examples})

    def moved_by(self, border: Border | None, text: str) -> "Relevance":
        if border is None or self.is_vetoed:
            return self
        score, terms = border.shift(self.score, text)
        if _rounded(score) == self.score:
            return self
        return Relevance(_rounded(score), self.matched, self.detail | {"marks": {"before": self.score, "terms": terms}})


class Scorer:
    def __init__(
        self,
        keywords: Sequence[Keyword],
        part_weights: Mapping[str, float] | None = None,
        classifier: Classifier | None = None,
        border: Border | None = None,
    ) -> None:
        self._classifier, self._border = classifier, border
        self.keywords = list(keywords)
        self._matcher = Matcher(keywords)
        self._part_weights = checked_part_weights(part_weights or {})
        self._worths = Worths(self.keywords)
        self._required = [index for index, keyword in enumerate(keywords) if keyword.required]

    def score(self, document: Document, body: Body, language: str | None = None) -> Relevance:
        return self.score_parts(page_parts(document, body), language)

    def score_parts(self, parts: Mapping[str, str], language: str | None = None) -> Relevance:
        """Scores texts by the name of their part; parts may be left out."""
        language = language_of(parts.get("body", ""), language)
        worths = self._worths.on(language)
        counts: dict[int, dict[str, int]] = {}
        points: dict[int, float] = {}
        found = {part: self._mentions(part, text, language) for part, text in parts.items()}
        # Sites copy one description onto many pages; the longer a text stays silent on a keyword, the less it is true.
        unproven = min(1.0, _SHORT_TEXT / (len(parts.get("body", "")) or 1))
        for part, mentions in found.items():
            weight = self._part_weights[part]
            for index, (count, amount) in mentions.items():
                counts.setdefault(index, {})[part] = count
                if part in ("description", "meta") and index not in found.get("body", ()):
                    amount *= unproven
                if weight:
                    points[index] = points.get(index, 0.0) + weight * amount * worths[index]
        ranked = sorted(counts, key=lambda index: (-abs(points.get(index, 0.0)), index))
        explained = {
            self.keywords[index].text: {"points": round(points.get(index, 0.0), 3), "counts": counts[index]}
            for index in ranked[:_MOST_EXPLAINED]
        }
        vetoes = self._vetoes(points)
        score = 0.0 if vetoes else max(math.fsum(points.values()), 0.0)
        detail: dict[str, Any] = {"keywords": explained, **vetoes}
        matched = [self.keywords[index].text for index in ranked if index in points and worths[index] >= 0]
        relevance, body = Relevance(_rounded(score), matched, detail), parts.get("body", "")
        return relevance.shifted_by(self._classifier, body).moved_by(self._border, body)

    def _mentions(self, part: str, text: str, language: str) -> dict[int, tuple[int, float]]:
        """For each keyword in the text: how often it occurs, and how many times it earns the part's weight."""
        found = self._matcher.offsets(text, language)
        if not found:
            return {}
        # A Chinese character says as much as three letters, which is what it takes in UTF-8.
        is_dense = language in ("zh", "ja")
        width = len(text.encode(errors="replace")) / len(text) if is_dense else 1.0
        length = len(text) * width
        if part != "body":
            # Stuffing a part with words thins each of them out.
            share = _USUAL_LENGTH[part] / length
            return {index: (len(offsets), min(1.0, len(offsets) * share)) for index, offsets in found.items()}
        mentions, distinct = dict.fromkeys(found, 0.0), 0.0
        for index, offsets in found.items():
            for earlier, offset in pairwise([-math.inf, *offsets]):
                novelty = min(1.0, abs(offset - earlier) * width / _PASSAGE)
                distinct += novelty * (self.keywords[index].weight > 0)
                mentions[index] += novelty * (1 + _LEAD_BONUS / (1 + offset * width / _LEAD_LENGTH) ** 2)
        distinct = max(distinct, 1.0)
        # The length is weighted as the mentions are, and padded so that one word cannot carry a tiny page.
        thousands = (length + _LEAD_BONUS * length / (1 + length / _LEAD_LENGTH)) / _THOUSAND_WORDS
        scale = _MENTION * distinct**3 / (distinct**3 + _PASSING) / (1 + thousands**_LENGTH_EXPONENT)
        return {index: (len(offsets), mentions[index] * scale) for index, offsets in found.items()}

    def _vetoes(self, found: Mapping[int, float]) -> dict[str, list[str]]:
        vetoes = {
            "missing": [self.keywords[index].text for index in self._required if index not in found],
            "excluded": [self.keywords[index].text for index in found if self.keywords[index].excluded],
        }
        return {kind: texts for kind, texts in vetoes.items() if texts}


def objection(relevance: Relevance, threshold: float) -> Reason:
    """Why a page that scored below the threshold is dropped."""
    if excluded := relevance.detail.get("excluded"):
        return Reason("excluded_keyword", words=", ".join(excluded[:5]))
    if missing := relevance.detail.get("missing"):
        return Reason("missing_keyword", words=", ".join(missing[:5]))
    return Reason("irrelevant_score", score=relevance.score, threshold=threshold)


def checked_part_weights(chosen: Mapping[str, Any]) -> dict[str, float]:
    """The default weights with the user's laid over them."""
    for part, weight in chosen.items():
        if part not in PART_WEIGHTS:
            raise UserError(
                Message(
                    "TOPIC_PART_WEIGHTS has no part {part!r}: choose from {names}",
                    part=part,
                    names=", ".join(PART_WEIGHTS),
                )
            )
        if not isinstance(weight, int | float) or not 0 <= weight < math.inf:
            raise UserError(
                Message(
                    "TOPIC_PART_WEIGHTS needs a number from 0 up for {part}, not {weight!r}", part=part, weight=weight
                )
            )
    return PART_WEIGHTS | {part: float(weight) for part, weight in chosen.items()}


def _rounded(score: float) -> float:
    return float(f"{score:.4g}")
