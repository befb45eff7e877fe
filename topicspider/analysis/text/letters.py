"""Takes from folded text the differences that a reader overlooks: accents, and traditional Chinese characters."""

import re
import unicodedata
from functools import cache
from typing import Any

from topicspider.analysis.text.words import HAN

# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces, and Korean joins particles to its words.
UNSPACED = "\u0e01-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc\uac00-\ud7a3" + HAN
# Accents, and the vowel points that Hebrew and Arabic mostly leave out.
_ACCENTS = "\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670"
# Parts of a word that are no letters to `\w`. The second range has the vowel signs of India's scripts.
MARKS = _ACCENTS + "\u0900-\u0963\u0966-\u0dff"

_ACCENT = re.compile(f"[{_ACCENTS}]")
_ACCENTED = "\u00e0-\u024f\u0390\u03ac-\u03b0\u03ca-\u03ce\u0451\u0622-\u0625\u1e00-\u1fff" + _ACCENTS
_ACCENTED_RUN, _UNPLAIN_RUN = re.compile(f"[{_ACCENTED}]+"), re.compile(f"[{_ACCENTED}{HAN}]+")
_UNDECOMPOSED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})


def plain(folded: str) -> str:
    return folded if folded.isascii() else _UNPLAIN_RUN.sub(_plain_run, folded)


def unaccented(folded: str) -> str:
    """As `plain`, but Chinese stays as it is written."""
    return _ACCENTED_RUN.sub(_plain_run, folded)


def _plain_run(run: re.Match[str]) -> str:
    return run[0].translate(_plain_letters)


class _PlainLetters(dict[int, str]):
    """Chinese is converted a character at a time, so that a word comes out the same in any sentence."""

    def __missing__(self, code: int) -> str:
        letter = _ACCENT.sub("", unicodedata.normalize("NFD", chr(code))).translate(_UNDECOMPOSED)
        if letter >= "\u3400":
            letter = _simplifier().convert(letter)
        return self.setdefault(code, letter)


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("tw2s")


_plain_letters = _PlainLetters()
