"""How near each page is to a question, by the crawl's language model."""

import re
import threading
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from topicspider.analysis.embeddings import models
from topicspider.analysis.embeddings.bridge import to_english_space
from topicspider.analysis.embeddings.encoders import Encoder
from topicspider.analysis.embeddings.english import is_english
from topicspider.analysis.text.commonness import frequency
from topicspider.errors import UserError
from topicspider.search.scan import cosines_of, scan_of
from topicspider.search.words import WordMatches
from topicspider.store import Store

# The cosine below which a passage seldom answers a question.
_FLOORS = {models.ENGLISH: 0.33, models.MULTILINGUAL: 0.37}
_OTHER_FLOOR = 0.27  # over the bridge, or with a model that we have not measured
_NONSENSE = 0.25  # is added for letters that are no words, which a model finds near to any code or name
_FOREIGN_WORDS = 0.25  # with fewer that no page has, a question is in the pages' language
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


def nearness_to(store: Store, words: WordMatches) -> Nearness | None:
    """None if the crawl has no vectors. Raises MissingModel rather than download one."""
    if not (space := store.passages.space()) or not space.serial:
        return None
    question, floor = words.query.text, _FLOORS.get(space.model, _OTHER_FLOOR)
    if space.model == models.ENGLISH and words.unknown_share >= _FOREIGN_WORDS and not is_english(question):
        vector = to_english_space(_encoder(models.MULTILINGUAL, question).embed([question]))[0]
        floor = _OTHER_FLOOR
    else:
        vector = _encoder(space.model, question).embed([question])[0]
    if words.unknown_share == 1 and _is_nonsense(question):
        floor += _NONSENSE
    return Nearness(vector, *scan_of(store, space).nearest(store, space, vector, words.size), floor)


def _is_nonsense(question: str) -> bool:
    return is_english(question) and not any(map(frequency, re.findall("[a-z]{2,}", question.lower())))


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
