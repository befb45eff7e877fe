"""Splits text into the pieces that a model knows."""

import json
import threading
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

_LARGE = 100_000
_COMMON_PIECES = 20_000
_LEAST_SHARE = 0.15  # of a text's letters; a quoted word is not worth loading its script


class Vocabulary:
    """One for a hundred languages takes 350 MB, so it holds only common pieces, letters and the scripts met so far."""

    def __init__(self, path: Path, sample: str) -> None:
        self._path = path
        self._scripts = _scripts_of(sample)
        self._lock = threading.Lock()
        self._loaded = self._load()

    def ids_of(self, text: str) -> list[int]:
        tokenizer, model_ids = self._loaded
        ids = tokenizer.encode(text.encode(errors="replace").decode(), padding=None, truncation=None).ids
        return [model_ids[number] for number in ids] if model_ids else ids

    def cover(self, text: str) -> None:
        """Loads the pieces of the text's scripts, if they were left out."""
        with self._lock:
            if self._loaded[1] and (new := _scripts_of(text) - self._scripts):
                self._scripts |= new
                self._loaded = self._load()

    def _load(self) -> tuple[Any, list[int]]:
        """The tokenizer, and the model's id for each of its own if they differ."""
        from tokenizers import Tokenizer  # like the runtimes, only once a model is used

        description = json.loads(self._path.read_bytes())
        model = description["model"]
        if model.get("type") != "Unigram" or len(model["vocab"]) < _LARGE:
            return Tokenizer.from_file(str(self._path)).compile(), []
        pieces = model["vocab"]
        kept = [
            number
            for number, (piece, _) in enumerate(pieces)
            if number < _COMMON_PIECES or len(piece) == 1 or _script(max(piece.lstrip("▁"))) in self._scripts
        ]
        model["vocab"] = [pieces[number] for number in kept]
        description["added_tokens"] = [token for token in description["added_tokens"] if token["id"] < _COMMON_PIECES]
        return Tokenizer.from_str(json.dumps(description)).compile(), kept


def _scripts_of(text: str) -> set[str]:
    counts = Counter(map(_script, filter(str.isalpha, text)))
    return {script for script, count in counts.items() if count >= _LEAST_SHARE * counts.total()}


def _script(character: str) -> str:
    return unicodedata.name(character, "").partition(" ")[0]
