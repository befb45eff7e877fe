"""What is kept of a page so that it can be judged again and again: its typical words, and its meaning as a vector."""

import json
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from topicspider.analysis.embeddings.encoders import Encoder
from topicspider.analysis.text.typical import column_of, language_of, typical_words

_READ = 12_000  # characters
# The tokens of each passage that a model reads, from the start of the page. A slow model reads less.
_FAST_PASSAGES, _SLOW_PASSAGES = (100, 60), (108,)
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
    language = language_of(text, language)
    typical = typical_words(title, text, language)
    lead = text if text.startswith(title) else f"{title}\n{text}"
    vector = _vector_of(lead, encoder) if encoder else np.zeros(0, np.float32)
    return Profile(language, list(typical), np.array(list(typical.values()), np.float32), vector)


def unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) + 1e-9)


def _vector_of(text: str, encoder: Encoder) -> np.ndarray:
    is_fast = encoder.seconds_per_token <= _FAST_SECONDS_PER_TOKEN
    first, *others = encoder.embed_passages(text, _FAST_PASSAGES if is_fast else _SLOW_PASSAGES)
    return unit(_FIRST_PASSAGE_WEIGHT * first + sum(others))
