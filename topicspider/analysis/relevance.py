"""Scores a page against a topic's keywords."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from topicspider.analysis.keywords import Keyword, Matcher

DEFAULT_THRESHOLD = 10.0
PART_WEIGHTS = {"title": 5.0, "description": 4.0, "headings": 3.0, "meta": 2.0, "body": 1.0, "links": 1.0}


@dataclass(frozen=True, slots=True)
class Relevance:
    score: float
    matched: list[str]
    detail: dict[str, Any]


class Scorer:
    def __init__(self, keywords: Sequence[Keyword], part_weights: Mapping[str, float] | None = None) -> None:
        self.keywords = list(keywords)
        self._matcher = Matcher(keywords)
        self._part_weights = PART_WEIGHTS | dict(part_weights or {})

    def score(self, document: Any, body: Any) -> Relevance:
        parts = {
            "title": document.title,
            "description": "\n".join(document.meta.get(name, "") for name in ("description", "keywords")),
            "headings": "\n".join(document.headings),
            "body": body.text,
        }
        score = 0.0
        found: dict[str, dict[str, int]] = {}
        for part, text in parts.items():
            for index, count in self._matcher.find(text).items():
                keyword = self.keywords[index]
                found.setdefault(keyword.text, {})[part] = count
                amount = 1000 * count / (len(text) / 6 + 300) if part == "body" else 1
                score += self._part_weights[part] * keyword.weight * amount
        return Relevance(max(score, 0.0), list(found), {"found": found})
