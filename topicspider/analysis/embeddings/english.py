"""Tells whether a few typed words are English, which decides whether the small model can read them."""

from functools import cache

from topicspider.analysis.text.commonness import common_words, table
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
    foreign = sum(not word.isascii() or word in _foreign_words() for word in doubtful)
    return foreign <= len(found) / 6


@cache
def _foreign_words() -> set[str]:
    """Gathered once, since the languages' whole tables take half a second to load and are too large to keep."""
    english = table("en")
    return {
        word
        for language in _OTHER_LANGUAGES
        for word, share in common_words(language, _MORE_USUAL_ELSEWHERE * _RAREST)
        if word.isascii() and share >= _MORE_USUAL_ELSEWHERE * english.get(word, _RAREST)
    }
