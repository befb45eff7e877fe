"""How common a word is in everyday language, by the tables of the wordfreq package."""

import gzip
import math
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.metadata import distribution
from itertools import repeat, takewhile
from pathlib import Path

import msgpack

from topicspider.analysis.text.inflections import inflections

RARE = 1e-6  # the tables end at once in a million words
_FUNCTION_WORD = 1e-3
_PHRASE_SHARE = 0.1  # of the uses of a phrase's rarest word
_TABLE_NAMES = {"no": "nb", "nn": "nb", "hr": "sh", "bs": "sh", "sr": "sh", "tl": "fil"}


def frequency(word: str) -> float:
    """The share of running text that this folded word makes up; 0 for a rare word or another language."""
    return table("en" if word.isascii() else "zh").get(word, 0.0)


def rarity(share: float) -> float:
    """How much a word of this frequency says about a text: from 0 for "the" to 1 for a rare word."""
    return max(0.0, math.log(_FUNCTION_WORD / max(share, RARE)) / math.log(_FUNCTION_WORD / RARE))


def keyword_frequency(phrase: str, language: str | None = None) -> float:
    """The same for a folded word or phrase in all of its English inflections; in `language`, if one is given."""
    share_of = frequency if language is None else lambda word: table(language).get(word, 0.0)
    shares = [sum(map(share_of, inflections(word) if language in (None, "en") else [word])) for word in phrase.split()]
    return min(shares, default=0.0) * (_PHRASE_SHARE if len(shares) > 1 else 1)


def commonest_languages(words: set[str], least_share: float) -> dict[str, tuple[float, str]]:
    """For those folded words that are this frequent in some language: their highest share, and its language."""
    found: dict[str, tuple[float, str]] = {}
    for language in _files():
        for share, band in _bands(language):
            if share < least_share:
                break
            for word in words.intersection(band):
                found[word] = max(found.get(word, (0.0, "")), (share, language))
    return found


def common_words(language: str, least_share: float) -> Iterator[tuple[str, float]]:
    """Each with its share. The rest of the table is not read."""
    for share, band in takewhile(lambda row: row[0] >= least_share, _bands(language)):
        yield from zip(band, repeat(share))


def table_language(language: str) -> str:
    """The name under which the tables know the language."""
    code = language.lower().replace("_", "-").partition("-")[0]
    return _TABLE_NAMES.get(code, code)


def table(language: str) -> dict[str, float]:
    """Empty for a language that wordfreq lacks."""
    return _table(language) if language in _files() else {}


@lru_cache(maxsize=6)  # 4 MB each
def _table(language: str) -> dict[str, float]:
    return {word: share for share, band in _bands(language) for word in band}


def _bands(language: str) -> Iterator[tuple[float, list[str]]]:
    """The words of each frequency, commonest first."""
    with gzip.open(_files()[language]) as packed:
        unpacker = msgpack.Unpacker(packed, read_size=1 << 15)
        count = unpacker.read_array_header() - 1
        unpacker.skip()  # the file's header
        for centibels in range(count):
            yield 10 ** (-centibels / 100), unpacker.unpack()


@cache
def _files() -> dict[str, Path]:
    # Reading a file takes 6 ms; importing wordfreq with its tokenisers would add 230 ms to every start.
    folder = Path(str(distribution("wordfreq").locate_file("wordfreq/data")))
    return {file.name.partition(".")[0].removeprefix("small_"): file for file in sorted(folder.glob("small_*.gz"))}
