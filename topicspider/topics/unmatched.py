"""Finds keywords that were meant as a description: long phrases that no page has word for word."""

from collections.abc import Sequence

from topicspider.analysis.relevance.keywords import Keyword
from topicspider.analysis.text.matching import alternatives
from topicspider.analysis.text.particles import typed_words
from topicspider.items import IRRELEVANT, KEPT
from topicspider.store import Store

_LONG = 3  # words
_MOST_CHECKED = 10  # each may cost a pass over the pages


def unmatched_phrases(store: Store, keywords: Sequence[Keyword]) -> list[str]:
    """Longest first."""
    lengths = {keyword.text: _length(keyword.text) for keyword in keywords if keyword.weight > 0}
    longest = sorted((text for text in lengths if lengths[text] >= _LONG), key=lambda text: -lengths[text])
    return [
        text
        for text in longest[:_MOST_CHECKED]
        if not any(store.browsing.pages(verdict, keyword=text, limit=1) for verdict in (KEPT, IRRELEVANT))
    ]


def _length(keyword: str) -> int:
    return min(sum(len(typed_words(piece)) for piece in one.split()) for one in alternatives(keyword))
