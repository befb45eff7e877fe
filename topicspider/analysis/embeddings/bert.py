"""A BERT encoder in NumPy, for models that are published as safetensors only."""

import json
import math
from pathlib import Path

import numpy as np
from safetensors import safe_open
from threadpoolctl import threadpool_limits

from topicspider.wording.messages import Message

_WORDS = "embeddings.word_embeddings.weight"
_SECONDS_PER_WEIGHT = 4e-11


class Bert:
    def __init__(self, weights: Path) -> None:
        config = json.loads(weights.with_name("config.json").read_bytes())
        if config.get("model_type") != "bert":
            raise ValueError(
                Message("only BERT models run from safetensors, and this one is {kind}", kind=config.get("model_type"))
            )
        threadpool_limits(1, "blas")  # the matrices are small, and idle threads spin
        self._heads = config["num_attention_heads"]
        self._layers = config["num_hidden_layers"]
        self._epsilon = config["layer_norm_eps"]
        with safe_open(weights, "numpy", backend="pread") as file:
            self._weights = {name: file.get_tensor(name) for name in file.keys() if name != _WORDS}  # noqa: SIM118
        self._words = _RowsOnDisk(weights, _WORDS)
        self.seconds_per_token = _SECONDS_PER_WEIGHT * sum(weight.size for weight in self._weights.values())

    def __call__(self, ids: np.ndarray) -> np.ndarray:
        """The last states of a batch of texts of one length."""
        states = self._words.read(ids) + self._weights["embeddings.position_embeddings.weight"][: ids.shape[1]]
        states = self._norm(states + self._weights["embeddings.token_type_embeddings.weight"][0], "embeddings")
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            attended = self._linear(self._attend(states, f"{layer}.attention.self"), f"{layer}.attention.output.dense")
            states = self._norm(states + attended, f"{layer}.attention.output")
            inner = _gelu(self._linear(states, f"{layer}.intermediate.dense"))
            states = self._norm(states + self._linear(inner, f"{layer}.output.dense"), f"{layer}.output")
        return states

    def _attend(self, states: np.ndarray, name: str) -> np.ndarray:
        by_head = (*states.shape[:2], self._heads, -1)
        query, key, value = (
            self._linear(states, f"{name}.{part}").reshape(by_head).swapaxes(1, 2) for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) / math.sqrt(query.shape[-1])
        attention = np.exp(scores - scores.max(axis=-1, keepdims=True))
        attention /= attention.sum(axis=-1, keepdims=True)
        return (attention @ value).swapaxes(1, 2).reshape(states.shape)

    def _linear(self, states: np.ndarray, name: str) -> np.ndarray:
        rows = states.reshape(-1, states.shape[-1]) @ self._weights[f"{name}.weight"].T
        return rows.reshape(*states.shape[:2], -1) + self._weights[f"{name}.bias"]

    def _norm(self, states: np.ndarray, name: str) -> np.ndarray:
        centred = states - states.mean(axis=-1, keepdims=True)
        scaled = centred / np.sqrt((centred * centred).mean(axis=-1, keepdims=True) + self._epsilon)
        return scaled * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]


class _RowsOnDisk:
    """The table of words is most of a multilingual model. Mapped or loaded, it would all end up in memory."""

    def __init__(self, path: Path, name: str) -> None:
        self._path = path
        with path.open("rb") as file:
            header_size = int.from_bytes(file.read(8), "little")
            entry = json.loads(file.read(header_size))[name]
        self._type = np.dtype({"F32": "<f4", "F16": "<f2"}[entry["dtype"]])
        self._start = 8 + header_size + entry["data_offsets"][0]
        self._row_size = entry["shape"][1] * self._type.itemsize

    def read(self, ids: np.ndarray) -> np.ndarray:
        rows = bytearray()
        with self._path.open("rb", buffering=0) as file:
            for number in ids.ravel().tolist():
                file.seek(self._start + number * self._row_size)
                rows += file.read(self._row_size)
        return np.frombuffer(rows, self._type).astype(np.float32).reshape(*ids.shape, -1)


def _gelu(x: np.ndarray) -> np.ndarray:
    return 0.5 * x * (1 + np.tanh(0.7978846 * (x + 0.044715 * x * x * x)))
