"""What is kept of a page so that it can be judged again and again: its typical words, and its meaning as a vector."""

import heapq
import json
import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from zlib import crc32

import numpy as np

from topicspider.analysis.embeddings.encoders import Encoder
from topicspider.analysis.text.commonness import rarity, table, table_language
from topicspider.analysis.text.stemming import stem, stemming_language
from topicspider.analysis.text.words import has_chinese, words

COLUMNS = 1 << 18

_READ = 12_000  # characters
_LEAD_WORDS = 150  # which count twice
_TITLE_WEIGHT = 3
_MOST_WORDS = 120
_LONGEST_WORD = 40
_STEM_LETTERS = 7  # so that "astronomy" meets "astronomer"
# The tokens of each passage that a model reads, from the start of the page. A slow model reads less.
_FAST_PASSAGES, _SLOW_PASSAGES = (100, 80), (108,)
_FAST_SECONDS_PER_TOKEN = 0.0003
_FIRST_PASSAGE_WEIGHT = 1.3


@dataclass(frozen=True)
class Profile:
    language: str
    words: list[str]
    weights: np.ndarray
    vector: np.ndarray  # empty without a model

    @cached_property
    def columns(self) -> np.ndarray:
        return np.array([column_of(word, self.language) for word in self.words], np.int32)

    def to_bytes(self) -> bytes:
        head = json.dumps([self.language, *self.words], ensure_ascii=False, separators=(",", ":"))
        return head.encode() + b"\n" + np.concatenate([self.weights, self.vector]).astype("<f2").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Profile":
        head, _, tail = data.partition(b"\n")
        (language, *typical), numbers = json.loads(head), np.frombuffer(tail, "<f2").astype(np.float32)
        return cls(language, typical, numbers[: len(typical)], numbers[len(typical) :])


def profile_of(title: str | None, text: str, language: str | None, encoder: Encoder | None) -> Profile:
    title, text = (title or "")[:_READ], text[:_READ]
    language = table_language(language or ("zh" if has_chinese(text[:500]) else "en"))
    found, shares = words(text), table(language)
    counts = Counter(found + found[:_LEAD_WORDS] + words(title) * _TITLE_WEIGHT)
    weights = {
        word: math.log1p(count) * worth**0.5
        for word, count in counts.items()
        if 1 < len(word) < _LONGEST_WORD and word[0].isalpha() and (worth := rarity(shares.get(word, 0.0)))
    }
    typical = heapq.nlargest(_MOST_WORDS, weights, key=weights.__getitem__)
    lead = text if text.startswith(title) else f"{title}\n{text}"
    vector = _vector_of(lead, encoder) if encoder else np.zeros(0, np.float32)
    return Profile(language, typical, np.array([weights[word] for word in typical], np.float32), vector)


@lru_cache(maxsize=100_000)
def column_of(word: str, language: str) -> int:
    """The same for all inflections of a folded word."""
    return crc32(stem(word, stemming_language(language))[:_STEM_LETTERS].encode()) % COLUMNS


def unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) + 1e-9)


def _vector_of(text: str, encoder: Encoder) -> np.ndarray:
    is_fast = encoder.seconds_per_token <= _FAST_SECONDS_PER_TOKEN
    first, *others = encoder.embed_passages(text, _FAST_PASSAGES if is_fast else _SLOW_PASSAGES)
    return unit(_FIRST_PASSAGE_WEIGHT * first + sum(others))
