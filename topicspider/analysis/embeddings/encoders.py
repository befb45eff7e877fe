"""Runs a sentence-embedding model from its files, without a deep-learning framework."""

import math
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from topicspider.analysis.embeddings.vocabulary import Vocabulary

PASSAGE_TOKENS = 128
_LABEL_TOKENS = 32
_LONGEST_TOKEN = 12  # characters, on average over a text
_BATCH_TOKENS = 512


class Encoder:
    """Turns texts into vectors of length 1. Several threads may use it at once."""

    def __init__(self, name: str, tokenizer: Path, weights: Path, sample: str) -> None:
        """`sample` shows which scripts the topic is written in."""
        self.name = name
        self._vocabulary = Vocabulary(tokenizer, sample)
        self._network: Callable[[np.ndarray], np.ndarray]
        if weights.suffix == ".onnx":
            self._network = _onnx_network(weights)
            self.seconds_per_token = 0.00015 if "quantized" in weights.name else 0.0005
        else:
            from topicspider.analysis.embeddings.bert import Bert

            self._network = bert = Bert(weights)
            self.seconds_per_token = bert.seconds_per_token

    def embed(self, texts: Sequence[str], most_tokens: int = PASSAGE_TOKENS) -> np.ndarray:
        """A row for each text, from its first tokens. The first text in a new script takes a second or two."""
        for text in texts:
            self._vocabulary.cover(text[: most_tokens * _LONGEST_TOKEN])
        return self.encode([self.tokenize(text, most_tokens) for text in texts])

    def embed_whole(self, text: str, window: int = PASSAGE_TOKENS) -> np.ndarray:
        """One vector for a text of any length: the mean over even parts of at most `window` tokens."""
        self._vocabulary.cover(text)
        first, *ids, last = self._vocabulary.ids_of(text)
        parts = np.array_split(np.array(ids, np.int64), max(1, math.ceil(len(ids) / (window - 2))))
        total = self.encode([[first, *part.tolist(), last] for part in parts]).sum(axis=0)
        return total / np.linalg.norm(total)

    def embed_passages(self, text: str, lengths: Sequence[int]) -> np.ndarray:
        """A row for each of the text's first passages, of so many tokens each, as far as the text goes."""
        self._vocabulary.cover(text[: sum(lengths) * _LONGEST_TOKEN])
        first, *ids, last = self.tokenize(text, sum(lengths) + 2)
        start, *later = np.split(np.array(ids, np.int64), np.cumsum(lengths)[:-1])
        passages = [start, *(passage for passage in later if len(passage) >= _LABEL_TOKENS)]
        return self.encode([[first, *passage.tolist(), last] for passage in passages])

    def tokenize(self, text: str, most_tokens: int = _LABEL_TOKENS) -> list[int]:
        ids = self._vocabulary.ids_of(text[: most_tokens * _LONGEST_TOKEN])
        return ids if len(ids) <= most_tokens else [*ids[: most_tokens - 1], ids[-1]]

    def encode(self, tokenized: Sequence[list[int]]) -> np.ndarray:
        """Texts of one length run together, so that no work goes into padding."""
        by_length: dict[int, list[int]] = {}
        for position, ids in enumerate(tokenized):
            by_length.setdefault(len(ids), []).append(position)
        vectors: dict[int, np.ndarray] = {}
        for length, positions in by_length.items():
            size = max(1, _BATCH_TOKENS // max(length, _LABEL_TOKENS))
            for start in range(0, len(positions), size):
                batch = positions[start : start + size]
                states = self._network(np.array([tokenized[position] for position in batch], np.int64))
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
