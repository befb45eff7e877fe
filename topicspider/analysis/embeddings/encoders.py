"""Runs a sentence-embedding model from its files, without a deep-learning framework."""

import json
import os
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

MOST_TOKENS = 32
_BATCH = 16
_LARGE_VOCABULARY = 100_000
_COMMON_PIECES = 20_000


class Encoder:
    """Turns short texts into vectors of length 1."""

    def __init__(self, tokenizer: Path, weights: Path, sample: str) -> None:
        """`sample` shows which scripts the topic is written in."""
        self._tokenizer, self._ids = _load_tokenizer(tokenizer, sample)
        self._network: Callable[[np.ndarray], np.ndarray]
        if weights.suffix == ".onnx":
            self._network = _onnx_network(weights)
            self.seconds_per_token = 0.00015 if "quantized" in weights.name else 0.0005
        else:
            from topicspider.analysis.embeddings.bert import Bert

            self._network = bert = Bert(weights)
            self.seconds_per_token = bert.seconds_per_token

    def tokenize(self, text: str) -> list[int]:
        ids = self._tokenizer.encode(text, padding=None, truncation=None).ids
        return ids if len(ids) <= MOST_TOKENS else [*ids[: MOST_TOKENS - 1], ids[-1]]

    def encode(self, tokenized: Sequence[list[int]]) -> np.ndarray:
        """Texts of one length run together, so that no work goes into padding."""
        by_length: dict[int, list[int]] = {}
        for position, ids in enumerate(tokenized):
            by_length.setdefault(len(ids), []).append(position)
        vectors: dict[int, np.ndarray] = {}
        for positions in by_length.values():
            for start in range(0, len(positions), _BATCH):
                batch = positions[start : start + _BATCH]
                ids_of_batch = np.array([tokenized[position] for position in batch], np.int64)
                states = self._network(ids_of_batch if self._ids is None else self._ids[ids_of_batch])
                vectors.update(zip(batch, states.mean(axis=1), strict=True))
        found = np.array([vectors[position] for position in range(len(tokenized))], np.float32)
        return found / np.linalg.norm(found, axis=1, keepdims=True)


def _onnx_network(path: Path) -> Callable[[np.ndarray], np.ndarray]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # the runtime would otherwise report to its maker
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    names = [expected.name for expected in session.get_inputs()]

    def run(ids: np.ndarray) -> np.ndarray:
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return session.run(None, {name: inputs[name] for name in names})[0]

    return run


def _load_tokenizer(path: Path, sample: str) -> tuple[Any, np.ndarray | None]:
    """The tokenizer, and the model's id for each of its own if they differ.

    A vocabulary for a hundred languages takes 350 MB, so only the commonest pieces, single
    characters and the scripts of `sample` stay.
    """
    from tokenizers import Tokenizer  # like the runtimes, only once a model is used

    description = json.loads(path.read_bytes())
    model = description["model"]
    if model.get("type") != "Unigram" or len(model["vocab"]) < _LARGE_VOCABULARY:
        return Tokenizer.from_file(str(path)).compile(), None
    vocabulary = model["vocab"]
    scripts = {_script(character) for character in sample if character.isalpha() and not character.isascii()}
    kept = [
        number
        for number, (piece, _) in enumerate(vocabulary)
        if number < _COMMON_PIECES or len(piece) == 1 or _script(max(piece.lstrip("▁"))) in scripts
    ]
    model["vocab"] = [vocabulary[number] for number in kept]
    description["added_tokens"] = [token for token in description["added_tokens"] if token["id"] < _COMMON_PIECES]
    return Tokenizer.from_str(json.dumps(description)).compile(), np.array(kept, np.int64)


def _script(character: str) -> str:
    return unicodedata.name(character, "").partition(" ")[0]
