"""The whole classifier, and its file: plain arrays in a zip, with no pickle."""

from dataclasses import dataclass, fields
from functools import cache
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from topicspider.analysis.body.classifier.features import features
from topicspider.analysis.body.classifier.lexicon import PAGE_KINDS, Lexicon, LinearWeights, NumberedPage, logistic
from topicspider.analysis.body.classifier.network import Candidates, Network
from topicspider.analysis.body.classifier.terms import Vocabulary

MODEL_FILE = "body.npz"
_SURE = 0.5  # log odds
_VOCABULARIES = ("words", "names", "clues")


@dataclass(slots=True)
class Model:
    """A linear first opinion on each block, then a network that weighs it in the context of the whole page."""

    lexicon: Lexicon
    linear: LinearWeights
    network: Network

    def judge(self, numbered: NumberedPage) -> tuple[np.ndarray, str]:
        """The chance that each block is main text, and the kind of page."""
        # The matrices are small: more threads would only spin, and double the crawler's CPU time.
        with _thread_pools().limit(limits=1, user_api="blas"):
            opinion = self.linear.opinion(numbered)
            candidates = Candidates(numbered.survey, opinion.chance)
            chance = np.zeros_like(opinion.chance)
            chance[candidates.blocks] = logistic(self.network.log_odds(features(numbered, opinion), candidates))
        kind = PAGE_KINDS[opinion.page_kinds.argmax()]
        # A page with few clues leans one way or another by chance.
        return chance, kind if kind == "article" or opinion.page_kinds.max() > _SURE else "unknown"

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {"idf": self.lexicon.idf}
        for name in _VOCABULARIES:
            arrays[name] = np.frombuffer("\n".join(getattr(self.lexicon, name).tokens).encode(), np.uint8)
        for part in (self.linear, self.network):
            arrays |= {field.name: getattr(part, field.name) for field in fields(part)}
        with path.open("wb") as file:
            np.savez_compressed(file, **arrays)

    @classmethod
    def load(cls, content: bytes) -> "Model":
        arrays = np.load(BytesIO(content), allow_pickle=False)
        words, names, clues = (Vocabulary(arrays[name].tobytes().decode().split("\n")) for name in _VOCABULARIES)
        linear = LinearWeights(*(arrays[field.name] for field in fields(LinearWeights)))
        network = Network(*(arrays[field.name] for field in fields(Network)))
        return cls(Lexicon(words, names, clues, arrays["idf"]), linear, network)


@cache
def shipped_model() -> Model:
    return Model.load((files(__package__) / MODEL_FILE).read_bytes())


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
