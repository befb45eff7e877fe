"""How common a word is in everyday English and Chinese, by the tables of the wordfreq package."""

import gzip
import math
from functools import cache
from importlib.metadata import distribution

import msgpack

from topicspider.analysis.text.inflections import inflections

RARE = 1e-6  # the tables end at once in a million words
_FUNCTION_WORD = 1e-3
_PHRASE_SHARE = 0.1  # of the uses of a phrase's rarest word


def frequency(word: str) -> float:
    """The share of running text that this folded word makes up; 0 for a rare word or another language."""
    return table("en" if word.isascii() else "zh").get(word, 0.0)


def rarity(share: float) -> float:
    """How much a word of this frequency says about a text: from 0 for "the" to 1 for a rare word."""
    return max(0.0, math.log(_FUNCTION_WORD / max(share, RARE)) / math.log(_FUNCTION_WORD / RARE))


def keyword_frequency(phrase: str) -> float:
    """The same for a folded word or phrase in all of its inflections."""
    shares = [sum(map(frequency, inflections(word))) for word in phrase.split()]
    return min(shares, default=0.0) * (_PHRASE_SHARE if len(shares) > 1 else 1)


@cache
def table(language: str) -> dict[str, float]:
    # Reading the file takes 6 ms; importing wordfreq with its tokenisers would add 230 ms to every start.
    file = distribution("wordfreq").locate_file(f"wordfreq/data/small_{language}.msgpack.gz")
    with gzip.open(str(file)) as packed:
        _header, *bands = msgpack.unpack(packed)
    return {word: 10 ** (-centibels / 100) for centibels, band in enumerate(bands) for word in band}
