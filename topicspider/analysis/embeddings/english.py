"""Tells whether a few typed words are English, which decides whether the small model can read them."""

from topicspider.analysis.text.commonness import table
from topicspider.analysis.text.words import words

# The languages of wordfreq's tables that are often typed without a letter beyond ASCII.
_OTHER_LANGUAGES = "de fr es it pt nl sv da nb fi pl cs ro hu tr id ca sl sk sh fil".split()  # noqa: SIM905
_PLAINLY_ENGLISH = 3e-6  # as a share of running text
_RAREST = 5e-7  # just below the tables' end
_MORE_USUAL_ELSEWHERE = 10


def is_english(text: str) -> bool:
    """Names and jargon that no language claims count as English."""
    found = [word for word in words(text) if word.isalpha()]
    doubtful = [word for word in found if table("en").get(word, 0) < _PLAINLY_ENGLISH]
    foreign = sum(not word.isascii() or _belongs_elsewhere(word) for word in doubtful)
    return foreign <= len(found) / 6


def _belongs_elsewhere(word: str) -> bool:
    least = _MORE_USUAL_ELSEWHERE * table("en").get(word, _RAREST)
    return any(table(language).get(word, 0) >= least for language in _OTHER_LANGUAGES)
