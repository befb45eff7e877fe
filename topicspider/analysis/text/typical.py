"""The words that are typical of a text, by which texts in any language are compared."""

import heapq
import math
import re
from collections import Counter
from functools import lru_cache
from itertools import accumulate, pairwise
from zlib import crc32

from topicspider.analysis.text.commonness import rarity, table, table_language
from topicspider.analysis.text.letters import MARKS, plain
from topicspider.analysis.text.particles import without_particles
from topicspider.analysis.text.stemming import stem, stemming_language
from topicspider.analysis.text.words import HAN, fold, has_chinese, words

COLUMNS = 1 << 18

_LEAD_WORDS = 150  # which count twice
_TITLE_WEIGHT = 3
_MOST_WORDS = 120
_LONGEST_WORD = 40
_STEM_LETTERS = 7  # so that "astronomy" meets "astronomer"
_KATAKANA, _HANGUL = "\u30a1-\u30fa\u30fc", "\uac00-\ud7a3"
# Hiragana are left out: they mostly spell grammar.
_PIECE = re.compile(
    rf"([{HAN}]+)|([{_HANGUL}]+)|([{_KATAKANA}]+|(?:[^\W_{HAN}{_HANGUL}\u3041-\u30ff]+[{MARKS}]*)+)",
)


def content_words(text: str) -> list[str]:
    """The folded words in order, with their vowel signs and without Japanese and Korean particles."""
    if text.isascii():
        return words(text)
    found: list[str] = []
    for han, hangul, other in _PIECE.findall(fold(text)):
        found += _chinese_words(han) if han else [other or without_particles(hangul)]
    return found


def language_of(text: str, declared: str | None) -> str:
    """By the name that the tables of word frequencies have for it."""
    return table_language(declared or ("zh" if has_chinese(text[:1500]) else "en"))


def typical_words(title: str, text: str, language: str) -> dict[str, float]:
    """With their weights, heaviest first."""
    found, shares = content_words(text), table(language)
    spelled = plain if language == "zh" else str  # the table has simplified characters
    counts = Counter(found + found[:_LEAD_WORDS] + content_words(title) * _TITLE_WEIGHT)
    weights = {
        word: math.log1p(count) * worth**0.5
        for word, count in counts.items()
        if 1 < len(word) < _LONGEST_WORD and word[0].isalpha() and (worth := rarity(shares.get(spelled(word), 0.0)))
    }
    return {word: weights[word] for word in heapq.nlargest(_MOST_WORDS, weights, key=weights.__getitem__)}


@lru_cache(maxsize=100_000)
def column_of(word: str, language: str) -> int:
    """The same for all inflections of a folded word."""
    return crc32(stem(word, stemming_language(language))[:_STEM_LETTERS].encode()) % COLUMNS


def _chinese_words(run: str) -> list[str]:
    """As they are written, although the segmenter knows only simplified characters."""
    ends = accumulate(map(len, words(plain(run))), initial=0)
    return [run[start:end] for start, end in pairwise(ends)]
