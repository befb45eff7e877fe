"""Scores a page against a topic's keywords.

A keyword earns the weight of each part of the page that has it; in the body it earns that weight for each
mention in a thousand words. The sum is scaled to the number of keywords, so that one threshold suits any topic.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from topicspider.analysis.body.main_text import Body
from topicspider.analysis.html.document import Document
from topicspider.analysis.relevance.keywords import Keyword, Matcher, identity
from topicspider.analysis.relevance.likeness import Classifier
from topicspider.analysis.relevance.parts import page_parts
from topicspider.analysis.text.commonness import RARE, keyword_frequency
from topicspider.analysis.text.matching import searchable
from topicspider.analysis.text.words import has_chinese
from topicspider.errors import UserError
from topicspider.wording.reasons import Reason

DEFAULT_THRESHOLD = 0.6
PART_WEIGHTS = {"title": 5.0, "description": 4.0, "headings": 3.0, "meta": 2.0, "body": 1.0, "elsewhere": 0.0}

# Lengths are in Latin characters. benchmarks/verdicts.py measures the effect of these constants.
_USUAL_LENGTH = {"title": 100, "description": 300, "headings": 100, "meta": 300, "elsewhere": 1000}
_THOUSAND_WORDS = 6000
_LEAD_BONUS = 11  # extra mentions that one in the very first line counts for
_LEAD_LENGTH = 4000  # here the bonus has fallen to a quarter
_SHORT_TEXT = 1500
_PASSING_MENTION = 0.5  # what the only mention of any keyword in a text counts for
_EVERYDAY = 1e-5  # words more frequent than this turn up by chance, and count for less
_EVERYDAY_DISCOUNT = 0.27
_BREADTH_EXPONENT = 0.75
_MOST_EXPLAINED = 20


@dataclass(frozen=True, slots=True)
class Relevance:
    """`matched` lists the keywords found, best first. `detail` is plain data that explains the score:

    keywords: for the best keywords, their `points` and how often each part has them (`counts`)
    missing, excluded: the required keywords that the page lacks and the excluded ones that it has, if any
    examples: if there is a classifier, the score `before` it had its say, and the `terms` that moved it
    """

    score: float
    matched: list[str]
    detail: dict[str, Any]


class Scorer:
    def __init__(
        self,
        keywords: Sequence[Keyword],
        part_weights: Mapping[str, float] | None = None,
        classifier: Classifier | None = None,
    ) -> None:
        self._classifier = classifier
        self.keywords = list(keywords)
        self._matcher = Matcher(keywords)
        self._part_weights = checked_part_weights(part_weights or {})
        self._worth = _worth_of(self.keywords)
        self._required = [index for index, keyword in enumerate(keywords) if keyword.required]

    def score(self, document: Document, body: Body) -> Relevance:
        return self.score_parts(page_parts(document, body))

    def score_parts(self, parts: Mapping[str, str]) -> Relevance:
        """Scores texts by the name of their part; parts may be left out."""
        counts: dict[int, dict[str, int]] = {}
        points: dict[int, float] = {}
        found = {part: self._mentions(part, searchable(text)) for part, text in parts.items()}
        # Sites copy one description onto many pages; the longer a text stays silent on a keyword, the less it is true.
        unproven = min(1.0, _SHORT_TEXT / (len(parts.get("body", "")) or 1))
        for part, mentions in found.items():
            weight = self._part_weights[part]
            for index, (count, amount) in mentions.items():
                counts.setdefault(index, {})[part] = count
                if part in ("description", "meta") and index not in found.get("body", ()):
                    amount *= unproven
                if weight:
                    points[index] = points.get(index, 0.0) + weight * amount * self._worth[index]
        ranked = sorted(counts, key=lambda index: (-abs(points.get(index, 0.0)), index))
        explained = {
            self.keywords[index].text: {"points": round(points.get(index, 0.0), 3), "counts": counts[index]}
            for index in ranked[:_MOST_EXPLAINED]
        }
        vetoes = self._vetoes(points)
        score = 0.0 if vetoes else max(math.fsum(points.values()), 0.0)
        detail: dict[str, Any] = {"keywords": explained, **vetoes}
        if self._classifier and not vetoes:
            shifted, terms = self._classifier.shift(score, parts.get("body", ""))
            score, detail["examples"] = shifted, {"before": round(score, 3), "terms": terms}
        matched = [self.keywords[index].text for index in ranked if index in points and self._worth[index] >= 0]
        return Relevance(float(f"{score:.4g}"), matched, detail)

    def _mentions(self, part: str, text: str) -> dict[int, tuple[int, float]]:
        """For each keyword in the text: how often it occurs, and how many times it earns the part's weight."""
        found = list(self._matcher.occurrences(text))
        if not found:
            return {}
        counts = Counter(index for index, _ in found)
        # A Chinese character says as much as three letters, which is what it takes in UTF-8.
        width = len(text.encode(errors="replace")) / len(text) if has_chinese(text) else 1.0
        length = len(text) * width
        if part != "body":
            # Stuffing a part with words thins each of them out.
            share = _USUAL_LENGTH[part] / length
            return {index: (count, min(1.0, count * share)) for index, count in counts.items()}
        mentions = dict.fromkeys(counts, 0.0)
        for index, offset in found:
            mentions[index] += 1 + _LEAD_BONUS / (1 + offset * width / _LEAD_LENGTH) ** 2
        # The length is weighted as the mentions are, and padded so that one word cannot carry a tiny page.
        thousands = 1 + (length + _LEAD_BONUS * length / (1 + length / _LEAD_LENGTH)) / _THOUSAND_WORDS
        scale = (_PASSING_MENTION if len(found) == 1 else 1.0) / thousands
        return {index: (count, mentions[index] * scale) for index, count in counts.items()}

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
            raise UserError(f"TOPIC_PART_WEIGHTS has no part {part!r}: choose from {', '.join(PART_WEIGHTS)}")
        if not isinstance(weight, int | float) or not 0 <= weight < math.inf:
            raise UserError(f"TOPIC_PART_WEIGHTS needs a number from 0 up for {part}, not {weight!r}")
    return PART_WEIGHTS | {part: float(weight) for part, weight in chosen.items()}


def _worth_of(keywords: list[Keyword]) -> list[float]:
    """What each keyword adds to the score when it earns a weight of 1."""
    frequencies = [keyword_frequency(identity(keyword)) for keyword in keywords]
    wanted = [index for index, keyword in enumerate(keywords) if keyword.weight > 0]
    if not wanted:
        return [0.0] * len(keywords)
    # A long list of rare names is hardly ever met by chance, so it must not raise the bar as common words do.
    common = sum(frequencies[index] >= RARE for index in wanted)
    breadth = min(len(wanted), 10 + common)
    usual_weight = math.hypot(*(keywords[index].weight for index in wanted)) / math.sqrt(len(wanted))
    scale = breadth**_BREADTH_EXPONENT * usual_weight
    return [
        keyword.weight / scale / max(share / _EVERYDAY, 1) ** _EVERYDAY_DISCOUNT
        for keyword, share in zip(keywords, frequencies, strict=True)
    ]
