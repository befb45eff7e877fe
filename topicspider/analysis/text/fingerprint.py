"""Finds pages with the same text: a sketch names the candidates, and a comparison of the texts decides."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from itertools import chain, zip_longest

import numpy as np

from topicspider.analysis.text.counters import LONGEST_LINE, without_counters

BANDS = 6
ROWS = 4
MAX_NOTE_LENGTH = 500  # in characters, all of a copy's notes together
MAX_COUNTERS = 4  # lines; more are a table of figures

_SHINGLE_BYTES = 16  # about three English words or five Chinese characters
_EMPTY = np.iinfo(np.uint64).max
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD_OR_SIGN = re.compile(rf"[^\W{_UNSPACED}]+|\S")
_TYPOGRAPHY = str.maketrans("‘’“”–—−", "''\"\"---")
_SMALL_DIGITS = re.compile("[²³¹⁰⁴-⁹₀-₉]+")
_NOTE = re.compile(
    r"\W*(?:(?:an earlier version of )?this (?:story|article|text|post|piece|report) (?:\w+ ){0,3}"
    r"(?:corrected|updated|amended|misstated|reprinted|republished|published|appeared)\b"
    r"|(?:reprinted|republished|reproduced|originally published|first published|additional reporting)"
    r" (?:by|with|from|in|on|at|under)\b"
    r"|corrected on (?:\w+day|(?:\w+ ){1,2}\d{1,4}(?:, \d{4})?)\.?$"
    r"|(?:©|copyright (?:©|\(c\)|\d{4}))|all rights reserved"
    r"|(?:correction|credits?|photo|korrektur|rectificatif|corrección|责任编辑|更正) ?:(?![\d\W]*$)|本文转载|转载自)"
)
_PRINT_VIEW = re.compile(
    r"^print(?: view| version)? ?[:|-]|[-|(\[] ?print(?:able|er.friendly)?(?: view| version| page)?[)\]]?$"
    r"|打印(?:版|页|预览)"
)

Line = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Fingerprint:
    digest: str
    bands: list[int]


def fingerprint(text: str) -> Fingerprint:
    """Equal digests mean equal text, case and spacing aside. Texts that share a band may be near duplicates."""
    content = b" ".join(_fold(text).encode(errors="replace").split())
    return Fingerprint(blake2b(content, digest_size=16).hexdigest(), _bands(content))


@lru_cache(maxsize=256)
def title_key(title: str | None) -> int:
    """Pages with different keys are never near duplicates, unless one of the keys is 0."""
    name = " ".join(_name(title)).encode(errors="replace")
    return int.from_bytes(blake2b(name, digest_size=3).digest()) if name else 0


def is_near_duplicate(title_a: str | None, text_a: str, title_b: str | None, text_b: str) -> bool:
    """Whether a reader of one page would learn nothing from the other. In doubt there is something to learn.

    They may differ in case and spacing, in counters and clocks, and in a credit or a correction note that one adds.
    """
    name_a, name_b = _name(title_a), _name(title_b)
    if (name_a and name_b and name_a != name_b) or abs(len(text_a) - len(text_b)) > len(text_a) / 4 + MAX_NOTE_LENGTH:
        return False
    text_a, text_b = (_SMALL_DIGITS.sub(r"^\g<0>", text) for text in (text_a, text_b))  # or 10² would fold to 102
    lines_a, lines_b = (_fold(text).translate(_TYPOGRAPHY).splitlines() for text in (text_a, text_b))
    a, b = _Wording(lines_a, set(lines_b), name_a or name_b), _Wording(lines_b, set(lines_a), name_a or name_b)
    if a.says_the_same(b) and max(a.counters, b.counters) <= MAX_COUNTERS and max(a.notes, b.notes) <= MAX_NOTE_LENGTH:
        return not (a.notes and b.notes)  # each names another source
    return " ".join(lines_a).split() == " ".join(lines_b).split()


class _Wording:
    """A text's lines, without the headline, the counters and the notes that the other text does not have."""

    def __init__(self, lines: list[str], others: set[str], name: Line) -> None:
        self.lines: list[str] = []
        self.counters = self.notes = 0
        for line in filter(str.strip, lines):
            if line in others:
                self.lines.append(line)
            elif _NOTE.match(line):
                self.notes += len(line)
            elif (rest := without_counters(line)) != line:
                self.counters += 1
                self.lines += [rest] * any(map(str.isalnum, rest))
            elif len(line) > LONGEST_LINE or _name(line) != name:
                self.lines.append(line)

    def says_the_same(self, other: "_Wording") -> bool:
        words, other_words = (chain.from_iterable(map(_words, one.lines)) for one in (self, other))
        return bool(self.lines) and all(mine == theirs for mine, theirs in zip_longest(words, other_words))


def folded_words(line: str) -> list[str]:
    """Its words and signs, whatever their case and typography."""
    return _words(_fold(line).translate(_TYPOGRAPHY))


def _words(line: str) -> list[str]:
    return _WORD_OR_SIGN.findall(line)


def _name(title: str | None) -> Line:
    return tuple(_words(_PRINT_VIEW.sub("", _fold(title or "").translate(_TYPOGRAPHY))))


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def _bands(content: bytes) -> list[int]:
    """One-permutation MinHash over runs of bytes, which needs no notion of a word."""
    if len(content) < _SHINGLE_BYTES:
        return []
    octets = np.ndarray(len(content) - 7, dtype="<u8", buffer=content, strides=1)
    hashes = _mix(_mix(octets[:-8]) + octets[8:])
    least = np.full(BANDS * ROWS, _EMPTY, dtype="<u8")
    bins = ((hashes & 0xFFFF) * (BANDS * ROWS)) >> 16
    np.minimum.at(least, bins.astype(np.intp), hashes)
    rows = (row for row in least.reshape(BANDS, ROWS) if row.min() != _EMPTY)
    return [int.from_bytes(blake2b(row.tobytes(), digest_size=8).digest(), signed=True) for row in rows]


def _mix(values: np.ndarray) -> np.ndarray:
    values = (values ^ (values >> 31)) * np.uint64(0x9E3779B97F4A7C15)
    return values ^ (values >> 29)
