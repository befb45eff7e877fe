"""Tells how near the topic a link's text is in meaning, within an allowance of processor time."""

from collections.abc import Sequence

import numpy as np

from topicspider.analysis.embeddings.encoders import Encoder
from topicspider.analysis.relevance.keywords import Keyword
from topicspider.analysis.text.commonness import rarity, table, table_language
from topicspider.analysis.text.words import words

MOST_SAVED_SECONDS = 0.3  # also the longest that one page waits for the model

_MOST_KEYWORDS = 40
_KEYWORDS_WORTH = 8.0  # in relevant pages
_TOKENS_PER_BATCH = 6  # what it costs just to run the model, which it does once for each length of text
_LEAST_SECONDS = 0.015  # time is saved up until it pays for whole batches
_SHORT_TEXT_TOKENS = 4
_SAMPLE = 256
_USUAL_SPREAD = 0.1  # of cosines; assumed until enough links are read
_ASSUMED_TEXTS = 5
_RARITY_SPREAD = 0.25
_SHARED_BY = 4  # addresses
_TELLING = 1.5  # the likeness at which a shared text still counts


class Similarity:
    """Measures texts in standard deviations above the crawl's ordinary link.

    likeness: to the keywords and to the links that led to relevant pages.
    rarity: of the text's rarest word in everyday use of the language.
    """

    def __init__(self, encoder: Encoder, keywords: Sequence[Keyword], language: str = "en", memory: int = 8192) -> None:
        self._encoder, self._shares = encoder, table(table_language(language))
        self._seconds = MOST_SAVED_SECONDS
        wanted = sorted((keyword for keyword in keywords if keyword.weight > 0), key=lambda keyword: -keyword.weight)
        texts = [keyword.text for keyword in wanted[:_MOST_KEYWORDS]]
        vectors = encoder.encode([encoder.tokenize(text) for text in [*texts, ", ".join(texts)]])
        weights = np.array([keyword.weight for keyword in wanted[:_MOST_KEYWORDS]], np.float32)
        self.keywords = vectors[:-1]
        self.topic = _unit(_unit(weights @ self.keywords) + vectors[-1])
        self.size = len(self.topic)
        self._vectors = np.zeros((memory, self.size), np.float32)  # of the last texts read, in a ring
        self._rarity = np.zeros(memory, np.float32)
        self._addresses = np.zeros(memory, np.int64)  # how many have each text
        self._rows: dict[bytes, int] = {}  # oldest first
        self._texts_read = 0

    @property
    def model(self) -> str:
        return self._encoder.name

    def allow(self, seconds: float) -> None:
        self._seconds = min(self._seconds + seconds, MOST_SAVED_SECONDS)

    @property
    def affordable(self) -> int:
        """At most how many texts the saved time pays for."""
        if self._seconds < _LEAST_SECONDS:
            return 0
        return 1 + int(self._seconds / (_SHORT_TEXT_TOKENS * self._encoder.seconds_per_token))

    def vector_of(self, text: bytes) -> np.ndarray | None:
        """The vector of a text that was read lately."""
        row = self._rows.get(text)
        return None if row is None else self._vectors[row]

    def judge(self, records: np.ndarray, relevant: np.ndarray, count: float) -> None:
        """Sets the likeness and rarity of the records whose texts were read lately.

        `relevant` is the sum of the vectors of `count` links that led to relevant pages.
        """
        texts = records["text"].tolist()
        rows = np.array([self._rows.get(text, -1) for text in texts])
        known = np.flatnonzero(rows >= 0)
        if not len(known):
            return
        rows = rows[known]
        sample = slice(0, len(self._rows), 1 + len(self._rows) // _SAMPLE)
        ordinary = self._vectors[sample]
        centre = ordinary.sum(axis=0) / (len(ordinary) + _ASSUMED_TEXTS)
        direction = _unit(_KEYWORDS_WORTH * (self.topic - centre) + relevant - count * centre)
        records["likeness"][known] = _standardised(self._vectors[rows] @ direction, ordinary @ direction)
        records["rarity"][known] = (self._rarity[rows] - self._rarity[sample].mean()) / _RARITY_SPREAD
        np.add.at(self._addresses, rows[records["is_read"][known] == 0], 1)
        records["is_read"][known] = 1
        # "Overview" or "Part two" leads to many pages, and says nothing against any of them.
        silent = known[(self._addresses[rows] >= _SHARED_BY) & (records["likeness"][known] < _TELLING)]
        if len(silent):
            records["is_read"][silent], records["text"][silent] = 0, b""

    def read(self, texts: list[bytes]) -> None:
        """Runs the model on as many of the first texts as the saved time pays for."""
        if not self.affordable:
            return
        chosen: dict[bytes, list[int]] = {}
        lengths: set[int] = set()
        for text in texts:
            if self._seconds <= 0:
                break
            if text and text not in self._rows and text not in chosen:
                ids = chosen[text] = self._encoder.tokenize(text.decode(errors="ignore"))
                tokens = len(ids) + (0 if len(ids) in lengths else _TOKENS_PER_BATCH)
                lengths.add(len(ids))
                self._seconds -= tokens * self._encoder.seconds_per_token
        if not chosen:
            return
        vectors = self._encoder.encode(list(chosen.values()))
        for text, vector in zip(chosen, vectors, strict=True):
            if len(self._rows) == len(self._vectors):
                del self._rows[next(iter(self._rows))]
            row = self._rows[text] = self._texts_read % len(self._vectors)
            shares = (self._shares.get(word, 0.0) for word in words(text.decode(errors="ignore")))
            self._vectors[row], self._rarity[row] = vector, rarity(min(shares, default=1.0))
            self._addresses[row] = 0
            self._texts_read += 1


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) + 1e-9)


def _standardised(values: np.ndarray, ordinary: np.ndarray) -> np.ndarray:
    mean = ordinary.mean()
    squares = ((ordinary - mean) ** 2).sum() + _ASSUMED_TEXTS * _USUAL_SPREAD**2
    return (values - mean) / np.sqrt(squares / (len(ordinary) + _ASSUMED_TEXTS))
