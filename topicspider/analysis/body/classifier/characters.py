"""Counts kinds of character in every block at once. These counts mean the same in any language."""

import unicodedata
from enum import IntEnum
from functools import cache

import numpy as np


class Kind(IntEnum):
    LETTER = 0
    CAPITAL = 1
    WIDE_LETTER = 2
    DIGIT = 3
    SPACE = 4
    LINE_BREAK = 5
    COMMA = 6
    STOP = 7
    QUESTION = 8
    EXCLAMATION = 9
    COLON = 10
    QUOTE = 11
    BRACKET = 12
    CURRENCY = 13
    SEPARATOR = 14
    ELLIPSIS = 15
    OTHER = 16


_PUNCTUATION = {
    Kind.SPACE: " \t",
    Kind.LINE_BREAK: "\n",
    Kind.COMMA: ",;，、；،",
    Kind.STOP: ".。．।۔։።",
    Kind.QUESTION: "?？؟",
    Kind.EXCLAMATION: "!！",
    Kind.COLON: ":：",
    Kind.QUOTE: "\"'“”‘’„「」『』",
    Kind.BRACKET: "()[]（）【】",
    Kind.SEPARATOR: "|｜/>»›·•→©@",
    Kind.ELLIPSIS: "…",
}
_WIDE_LETTER_SIZE = 3  # a Chinese character says about as much as three Latin letters


class Characters:
    """`counts` has a row for each kind and a column for each text; `size` is how much each text says."""

    def __init__(self, texts: list[str]) -> None:
        lengths = np.fromiter(map(len, texts), np.intp, len(texts))
        ends = lengths.cumsum()
        kinds = _kind_table().take(_code_points("".join(texts)), mode="clip")
        cells = np.repeat(np.arange(len(texts)) * len(Kind), lengths) + kinds
        self.lengths = lengths
        self.counts = np.bincount(cells, minlength=len(texts) * len(Kind)).astype(np.int32).reshape(-1, len(Kind)).T
        self.first = kinds[ends - lengths]
        self.last = kinds[ends - 1]
        self.before_last = kinds[np.maximum(ends - 2, ends - lengths)]
        in_words = self.counts[: Kind.SPACE].sum(axis=0)
        self.size = in_words + (_WIDE_LETTER_SIZE - 1) * self.counts[Kind.WIDE_LETTER] + 1.0


def split_words(text: str) -> list[str]:
    """The runs of letters, digits and NULs; several times faster than a regular expression."""
    codes = _code_points(text)
    in_word = _kind_table().take(codes, mode="clip") < Kind.SPACE
    return np.where(in_word, codes, np.uint32(ord(" "))).tobytes().decode("utf-32-le").split()


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "replace"), "<u4")


@cache
def _kind_table() -> np.ndarray:
    by_category = {"Lu": Kind.CAPITAL, "Nd": Kind.DIGIT, "Sc": Kind.CURRENCY}
    by_category |= dict.fromkeys(("Ll", "Lt", "Lm", "Lo", "Mn", "Mc"), Kind.LETTER)
    categories = map(unicodedata.category, map(chr, range(0x3040)))
    table = np.full(0x10000, Kind.OTHER, np.uint8)
    table[:0x3040] = [by_category.get(category, Kind.OTHER) for category in categories]
    table[0x3040:0xA000] = table[0xAC00:0xD7B0] = Kind.WIDE_LETTER  # kana and Han; Hangul
    table[0xFF10:0xFF1A] = Kind.DIGIT
    table[0xFF21:0xFF3B] = table[0xFF41:0xFF5B] = table[0] = Kind.LETTER
    table[0x30FB] = Kind.SEPARATOR
    for kind, signs in _PUNCTUATION.items():
        table[[ord(sign) for sign in signs]] = kind
    return table
