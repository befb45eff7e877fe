"""Lets a question in any language find pages that the English model has read.

The multilingual model gives a text and its translation nearly the same vector. A rotation, fitted on English phrases
that both models have read, carries that vector over. `python -m topicspider.training.bridge` fits it.
"""

from functools import cache
from importlib.resources import files

import numpy as np


def to_english_space(vectors: np.ndarray) -> np.ndarray:
    return vectors @ _matrix()


@cache
def _matrix() -> np.ndarray:
    with (files(__package__) / "bridge.npz").open("rb") as file:
        return np.load(file)["matrix"].astype(np.float32)
