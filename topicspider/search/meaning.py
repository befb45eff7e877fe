"""How near each page is to a question, by the crawl's language model."""

import threading
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from topicspider.analysis.embeddings import models
from topicspider.analysis.embeddings.bridge import to_english_space
from topicspider.analysis.embeddings.encoders import Encoder
from topicspider.analysis.embeddings.english import is_english
from topicspider.errors import UserError
from topicspider.search.scan import cosines_of, scan_of
from topicspider.store import Store

_FLOOR = 0.3  # unrelated texts seldom come nearer
_encoders: dict[str, Encoder] = {}
_loading = threading.Lock()


class MissingModel(Exception):
    """Its argument is the model's name."""


@dataclass
class Nearness:
    question: np.ndarray
    cosines: np.ndarray  # of each page's nearest passage, by the page's id; NaN if it has no vectors
    page_count: int  # of those with vectors
    floor: float

    def of_passages(self, vectors: bytes) -> list[float]:
        return cosines_of(np.frombuffer(vectors, np.int8).reshape(-1, len(self.question)), self.question).tolist()


def nearness_to(store: Store, question: str, size: int, may_be_foreign: bool) -> Nearness | None:
    """None if the crawl has no vectors. Raises MissingModel rather than download one."""
    if not (space := store.passages.space()) or not space.serial:
        return None
    if space.model == models.ENGLISH and may_be_foreign and not is_english(question):
        vector = to_english_space(_encoder(models.MULTILINGUAL, question).embed([question]))[0]
    else:
        vector = _encoder(space.model, question).embed([question])[0]
    return Nearness(vector, *scan_of(store, space).nearest(store, space, vector, size), _FLOOR)


def model_named(name: str) -> models.Model:
    """A crawl stores a folder by its absolute path."""
    return Path(name) if Path(name).is_absolute() else name


def _encoder(name: str, sample: str) -> Encoder:
    with _loading:
        if name not in _encoders:
            if not models.is_at_hand(model_named(name)):
                raise MissingModel(name)
            try:
                _encoders[name] = models.load_model(model_named(name), [sample])
            except UserError:  # its folder is on another machine
                raise MissingModel(name) from None
        return _encoders[name]
