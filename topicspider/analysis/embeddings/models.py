"""Finds the language model: in a folder, in the hub's cache, or on the hub."""

import re
from collections.abc import Sequence
from pathlib import Path

from topicspider.analysis.embeddings.encoders import Encoder
from topicspider.errors import UserError

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# In order of preference; the first is the fastest.
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "model.safetensors", "onnx/model.onnx", "model.onnx")
_DEFAULT_WEIGHTS = {ENGLISH: _WEIGHTS[:1], MULTILINGUAL: ("model.safetensors",)}
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_HUB_PATIENCE = 4.0  # seconds


def choose_model(setting: str, keywords: Sequence[str]) -> str | Path | None:
    """The hub name or the folder that TOPIC_MODEL stands for; None for no model."""
    setting = setting.strip()
    if setting.lower() in ("", "none"):
        return None
    if setting.lower() == "auto":
        foreign = sum(any(letter.isalpha() and not letter.isascii() for letter in text) for text in keywords)
        return MULTILINGUAL if foreign >= len(keywords) / 5 else ENGLISH
    folder = Path(setting).expanduser()
    if folder.is_dir():
        _files_in(folder)
        return folder
    if not _HUB_NAME.fullmatch(setting):
        raise UserError(f"TOPIC_MODEL is {setting!r}: not auto, none, a folder or a hub name such as {ENGLISH}")
    return setting


def is_at_hand(model: str | Path) -> bool:
    """Whether the model loads without the network."""
    return isinstance(model, Path) or _cached_files(model) is not None


def reach_hub(model: str) -> None:
    """Raises soon if the hub does not answer or lacks the model. A download would retry for minutes."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    get_hf_file_metadata(hf_hub_url(model, "tokenizer.json"), timeout=_HUB_PATIENCE)


def load_model(model: str | Path, keywords: Sequence[str]) -> Encoder:
    """Downloads the model unless it is at hand."""
    tokenizer, weights = _files_in(model) if isinstance(model, Path) else _cached_files(model) or _download(model)
    return Encoder(tokenizer, weights, sample=" ".join(keywords))


def _files_in(folder: Path) -> tuple[Path, Path]:
    weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
    if weights is None:
        raise UserError(f"TOPIC_MODEL: {folder} has none of {', '.join(_WEIGHTS)}")
    for name in ["tokenizer.json"] + ["config.json"] * (weights.suffix == ".safetensors"):
        if not (folder / name).is_file():
            raise UserError(f"TOPIC_MODEL: {folder} has no {name}")
    return folder / "tokenizer.json", weights


def _cached_files(model: str) -> tuple[Path, Path] | None:
    from huggingface_hub import try_to_load_from_cache

    tokenizer = try_to_load_from_cache(model, "tokenizer.json")
    try:
        return _files_in(Path(tokenizer).parent) if isinstance(tokenizer, str) else None
    except UserError:
        return None  # an earlier download was cut short


def _download(model: str) -> tuple[Path, Path]:
    """The hub's client locks each file and renames it when whole, so downloads may be killed or run twice."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    folder = Path(hf_hub_download(model, "tokenizer.json")).parent
    hf_hub_download(model, "config.json")
    for name in _DEFAULT_WEIGHTS.get(model, _WEIGHTS):
        try:
            hf_hub_download(model, name)
        except EntryNotFoundError:
            continue
        break
    return _files_in(folder)
