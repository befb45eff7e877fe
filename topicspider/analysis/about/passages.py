"""Finds the passage of a page that shows best why it is on a topic."""

import math
import textwrap
from collections.abc import Sequence

from topicspider.analysis.relevance.keywords import Keyword, Matcher
from topicspider.analysis.text.commonness import table_language

_READ = 50_000  # characters
_LENGTH = 400
_SHORTEST = 60  # a heading or a label explains little


def fitting_passage(text: str, words: Sequence[Keyword], language: str | None) -> str:
    """The one with most of the words, by their weights. If none has any it is the first, which the model read."""
    matcher, language = Matcher(words), table_language(language or "en")
    passages = [part for line in text[:_READ].splitlines() for part in textwrap.wrap(line, _LENGTH)]

    def fit(passage: str) -> float:
        found = matcher.offsets(passage, language)
        worth = sum(words[index].weight * math.sqrt(len(offsets)) for index, offsets in found.items())
        return (worth + 0.01) * min(1.0, len(passage.encode(errors="replace")) / _SHORTEST) ** 2

    return max(passages, key=fit, default="")
