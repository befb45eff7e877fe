"""Finds pages with the same text: a sketch names the candidates, and a comparison of the texts decides."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from hashlib import blake2b
from itertools import chain, pairwise

import numpy as np

BANDS = 6
ROWS = 4
# Both texts may add this much to what they share: a credit line, a correction.
MAX_ADDED_SHARE = 0.12
MAX_ADDED_WORDS = 80
MAX_REWORDED_SHARE = 0.04
WORDS_PER_CHANGED_FACT = 400
MAX_CHANGED_FACTS = 2  # a date and a count of views
MIN_WORDS_UNDER_NEW_TITLE = 150

_SHINGLE_BYTES = 16  # about three English words or five Chinese characters
_SHORT_LINE_WORDS = 12
_EMPTY = np.iinfo(np.uint64).max
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[$€£¥]?[^\W{_UNSPACED}]+[+#€]*")
_PRICE_OR_CODE = re.compile(r"[$€£¥]\d|\d€|[a-z]\d{2}|\d{3}[a-z]{2}")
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


def is_near_duplicate(title_a: str | None, text_a: str, title_b: str | None, text_b: str) -> bool:
    """Whether one page can stand for the other. In doubt it cannot, as a dropped page is lost."""
    if min(len(text_a), len(text_b)) < 0.75 * max(len(text_a), len(text_b)):
        return False
    name_a, name_b = _name(title_a), _name(title_b)
    if _are_siblings(name_a, name_b):
        return False
    lines_a, lines_b = _lines(text_a, name_a), _lines(text_b, name_b)
    size = min(sum(map(len, lines_a)), sum(map(len, lines_b)))
    if not size:
        return name_a == name_b and _fold(text_a).split() == _fold(text_b).split()
    a, b = _Changes(lines_a, lines_b), _Changes(lines_b, lines_a)
    if max(a.added, b.added) > min(MAX_ADDED_SHARE * size, MAX_ADDED_WORDS):
        return False
    if name_a != name_b:
        # A reprint under a new headline adds to the story, but replaces nothing in it.
        return (
            size >= MIN_WORDS_UNDER_NEW_TITLE and not (a.words and b.words) and not _names_differ(a, b, name_a, name_b)
        )
    if (a.paragraphs and b.paragraphs) or (a.has_own_subject() and b.has_own_subject()):
        return False
    allowed_facts = min(1 + size // WORDS_PER_CHANGED_FACT, MAX_CHANGED_FACTS)
    reworded = max(a.words - a.added, b.words - b.added)
    return reworded <= MAX_REWORDED_SHARE * size and min(a.facts, b.facts) <= allowed_facts


class _Changes:
    """What `lines` say that `others` do not."""

    def __init__(self, lines: list[Line], others: list[Line]):
        self.words = 0
        self.added = 0  # of these words, those in wholly new lines
        self.paragraphs = 0  # wholly new long lines
        self.facts = 0  # changed short lines and numbers: names, prices, rows of a table
        self.heading = False
        self.vocabulary: Counter[str] = Counter()
        self.other_words = {word for line in others for word in line}
        shared = set(others)
        own = [line for line in lines if line not in shared]
        known = set(pairwise(chain.from_iterable(others))) if own else set()
        for line in own:
            new = _new_words(line, known)
            if new:
                self._count(line, new)
                self.heading |= line is lines[0] and len(line) < _SHORT_LINE_WORDS

    def has_own_subject(self) -> bool:
        """Whether the changes hold a heading, a price, a product code, or a name that recurs."""
        own = [word for word in self.vocabulary if word not in self.other_words]
        is_named = any(word.isalpha() and self.vocabulary[word] > 1 for word in own)
        return self.heading or is_named or any(map(_PRICE_OR_CODE.search, own))

    def _count(self, line: Line, new: list[str]) -> None:
        self.words += len(new)
        self.vocabulary.update(new)
        is_short = len(line) < _SHORT_LINE_WORDS
        is_new = len(new) > len(line) / 2
        self.added += len(new) * is_new
        self.paragraphs += is_new and not is_short
        self.facts += 1 if is_short else len({word for word in new if not word.isalpha()})


def _names_differ(a: _Changes, b: _Changes, name_a: Line, name_b: Line) -> bool:
    """Whether a page's own text is about what only its own title names."""
    return bool(a.vocabulary.keys() & (set(name_a) - set(name_b)) or b.vocabulary.keys() & (set(name_b) - set(name_a)))


def _are_siblings(name_a: Line, name_b: Line) -> bool:
    """Titles from one mould, such as "Shirt, red" and "Shirt, blue", name different things."""
    if name_a == name_b or not name_a or not name_b:
        return False
    return 2 * len(set(name_a) & set(name_b)) >= max(len(set(name_a)), len(set(name_b)))


def _new_words(line: Line, known: set[tuple[str, str]]) -> list[str]:
    """The words that the other text has beside neither of their neighbours."""
    is_known = [False, *(pair in known for pair in pairwise(line)), False]
    return [word for place, word in enumerate(line) if not (is_known[place] or is_known[place + 1])]


def _lines(text: str, title: Line) -> list[Line]:
    lines = (tuple(_WORD.findall(line)) for line in _fold(text).splitlines())
    return [line for line in lines if line and line != title]


def _name(title: str | None) -> Line:
    return tuple(_WORD.findall(_PRINT_VIEW.sub("", _fold(title or ""))))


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
