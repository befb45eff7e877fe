"""Lets a question in any language find pages that the English model has read.

The multilingual model gives a text and its translation nearly the same vector. A linear map, fitted on English phrases
that both models have read, carries that vector over. `python -m topicspider.training.bridge` makes the map.
"""

from functools import cache
from importlib.resources import files

import numpy as np


def to_english_space(vectors: np.ndarray) -> np.ndarray:
    mapped = vectors @ _matrix()
    return mapped / np.linalg.norm(mapped, axis=1, keepdims=True)


@cache
def _matrix() -> np.ndarray:
    with (files(__package__) / "bridge.npz").open("rb") as file:
        return np.load(file)["matrix"].astype(np.float32)
