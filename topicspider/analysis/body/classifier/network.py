"""Evaluates a committee of small neural networks, which are stored side by side as one."""

from dataclasses import dataclass

import numpy as np


@dataclass(slots=True)
class Network:
    """One hidden layer. Features are held within what training saw, so that an odd page gets no wild verdict."""

    lowest: np.ndarray
    highest: np.ndarray
    hidden: np.ndarray  # by unit and feature
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    def log_odds(self, features: np.ndarray) -> np.ndarray:
        """`features` has a row for each feature and a column for each block."""
        units = self.hidden @ np.minimum(np.maximum(features, self.lowest), self.highest)
        units += self.hidden_bias
        return self.output @ np.maximum(units, 0, out=units) + self.output_bias
