"""Chooses the language model, and finds it: in a folder, in the hub's cache, or on the hub."""

import logging
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from topicspider.analysis.embeddings.encoders import Encoder
from topicspider.analysis.embeddings.english import is_english
from topicspider.analysis.embeddings.hub import Download, HubError, MissingFile
from topicspider.errors import UserError
from topicspider.wording.messages import Message

logger = logging.getLogger("topicspider")

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# Stored vectors and measured cuts hold for these very weights.
REVISIONS = {
    ENGLISH: "751bff37182d3f1213fa05d7196b954e230abad9",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
# In order of preference; the first is the fastest.
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "model.safetensors", "onnx/model.onnx", "model.onnx")
_DEFAULT_WEIGHTS = {ENGLISH: _WEIGHTS[:1], MULTILINGUAL: ("model.safetensors",)}
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_FOREIGN_PAGES = 0.1  # the share from which the multilingual model is needed
_FOREIGN_TEXTS = 0.2

Model = str | Path


def choose_model(
    setting: str, texts: Sequence[str] = (), languages: Mapping[str | None, int] | None = None
) -> Model | None:
    """The hub name or the folder that TOPIC_MODEL stands for; None for no model.

    `texts` are what the user typed, and `languages` counts the pages by their language.
    """
    setting = setting.strip()
    if setting.lower() in ("", "none"):
        return None
    if setting.lower() == "auto":
        known = {language: count for language, count in (languages or {}).items() if language}
        if sum(known.values()) - known.get("en", 0) > _FOREIGN_PAGES * sum(known.values()):
            return MULTILINGUAL
        foreign = sum(not is_english(text) for text in texts)
        return MULTILINGUAL if foreign and foreign >= _FOREIGN_TEXTS * len(texts) else ENGLISH
    folder = Path(setting).expanduser()
    if folder.is_dir():
        _files_in(folder)
        return folder
    if not _HUB_NAME.fullmatch(setting):
        raise UserError(
            Message(
                "TOPIC_MODEL is {setting!r}: not auto, none, a folder or a hub name such as {english}",
                setting=setting,
                english=ENGLISH,
            )
        )
    return setting


def is_at_hand(model: Model) -> bool:
    """Whether the model loads without the network."""
    return isinstance(model, Path) or _cached_files(download_of(model)) is not None


def download_of(model: Model) -> Download:
    return Download(str(model), REVISIONS.get(str(model), "main"))


def load_model(model: Model, texts: Sequence[str] = (), download: Download | None = None) -> Encoder:
    """Downloads the model unless it is at hand, and logs the progress. `texts` show the scripts that it will read."""
    if isinstance(model, Path):
        tokenizer, weights = _files_in(model)
    else:
        download = download or download_of(model)
        try:
            tokenizer, weights = _cached_files(download) or _fetched_files(download)
        except (HubError, OSError) as error:
            raise UserError(
                Message("the language model {model} is missing: {cause}", model=model, cause=error)
            ) from error
    return Encoder(str(model), tokenizer, weights, sample=" ".join(texts))


def _files_in(folder: Path) -> tuple[Path, Path]:
    weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
    if weights is None:
        raise UserError(Message("TOPIC_MODEL: {folder} has none of {names}", folder=folder, names=", ".join(_WEIGHTS)))
    for name in ["tokenizer.json"] + ["config.json"] * (weights.suffix == ".safetensors"):
        if not (folder / name).is_file():
            raise UserError(Message("TOPIC_MODEL: {folder} has no {name}", folder=folder, name=name))
    return folder / "tokenizer.json", weights


def _cached_files(download: Download) -> tuple[Path, Path] | None:
    folder = download.cached_folder()
    try:
        return _files_in(folder) if folder else None
    except UserError:
        return None  # an earlier download was cut short


def _fetched_files(download: Download) -> tuple[Path, Path]:
    download.fetch("config.json")
    logger.info("Downloading the language model %s, which is needed only once.", download.model)
    download.fetch("tokenizer.json")
    for name in _DEFAULT_WEIGHTS.get(download.model, _WEIGHTS):
        try:
            return _files_in(download.fetch(name))
        except MissingFile:
            continue
    raise MissingFile(Message("the hub has none of {names} for it", names=", ".join(_WEIGHTS)))
