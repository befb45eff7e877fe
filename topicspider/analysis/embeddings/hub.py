"""Fetches a model's files from the Hugging Face hub into the cache of the hub's client.

That client starts a file again at byte 0 in each process, so the bytes are fetched here, where a later run can go on.
"""

import hashlib
import logging
import os
import time
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock

from topicspider.authorities import tls_context
from topicspider.wording.messages import Message

logger = logging.getLogger("topicspider")

ANSWER_PATIENCE = 4.0  # seconds
SILENCE_PATIENCE = 20.0  # in the middle of a file
_BETWEEN_REPORTS = 5.0
_FRUITLESS_TRIES = 2
_SHA256_LENGTH = 64


class HubError(Exception):
    """The hub is out of reach, or lacks or spoils a file."""


class MissingFile(HubError):
    """The hub answers, but has no such file."""


class Download:
    """One model's files. Other threads may read how far it has come."""

    def __init__(self, model: str, revision: str) -> None:
        self.model = model
        self.heard_at: float | None = None  # when the hub last sent anything, by time.monotonic
        self.seconds_left = 0.0
        self._revision = revision
        self._reported_at = time.monotonic()

    def cached_folder(self) -> Path | None:
        ref = self._root / "refs" / self._revision
        folder = self._root / "snapshots" / (ref.read_text() if ref.is_file() else self._revision)
        return folder if folder.is_dir() else None

    @property
    def _root(self) -> Path:
        """The model's place in the hub's cache. A model that is there needs no client."""
        return Path(_constants().HF_HUB_CACHE, "--".join(["models", *self.model.split("/")]))

    def fetch(self, name: str) -> Path:
        """Returns the folder that then has the file. The file gets its name only when it is whole."""
        hub = _client()
        url = hub.hf_hub_url(self.model, name, revision=self._revision)
        try:
            about = hub.get_hf_file_metadata(url, timeout=ANSWER_PATIENCE)
        except hub.errors.EntryNotFoundError:
            raise MissingFile(Message("the hub has no {name} for {model}", name=name, model=self.model)) from None
        except Exception as error:  # the client raises its own kinds and those of its HTTP library
            raise HubError(unreachable(_first_line(error))) from None
        if not (about.commit_hash or "").isalnum() or about.size is None:
            raise HubError(unreachable(Message("its answer names no revision or size")))
        self.heard_at = time.monotonic()
        root = self._root
        folder = root / "snapshots" / about.commit_hash
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if about.commit_hash != self._revision:
            (root / "refs").mkdir(exist_ok=True)
            (root / "refs" / self._revision).write_text(about.commit_hash)
            self._revision = about.commit_hash
        part = folder / f"{name}.part"
        with FileLock(root / "download.lock"):
            if not (folder / name).is_file():
                self._complete(url, part, about.size)
                _verify(part, about.size, about.etag or "")
                part.replace(folder / name)
        return folder

    def _complete(self, url: str, part: Path, size: int) -> None:
        part.touch()
        fruitless = 0
        while (had := part.stat().st_size) < size:
            cause: str = Message("it ends early")
            try:
                self._append(url, part, size)
            except OSError:
                raise  # of the disk
            except Exception as error:
                cause = _first_line(error)
            fruitless = 0 if part.stat().st_size > had else fruitless + 1
            if fruitless >= _FRUITLESS_TRIES:
                raise HubError(
                    Message(
                        "the download broke off at {share:.0%} ({cause}), and goes on from there next time",
                        share=had / size,
                        cause=cause,
                    )
                )

    def _append(self, url: str, part: Path, size: int) -> None:
        hub, start, began = _client(), part.stat().st_size, time.monotonic()
        headers = hub.utils.build_hf_headers() | {"Accept-Encoding": "identity"}
        headers |= {"Range": f"bytes={start}-"} if start else {}
        with hub.get_session().stream("GET", url, headers=headers, timeout=SILENCE_PATIENCE) as reply:
            reply.raise_for_status()
            start = start if reply.status_code == 206 else 0  # a mirror may ignore the range
            with part.open("ab" if start else "wb", buffering=0) as file:
                for chunk in reply.iter_bytes():
                    file.write(chunk)
                    self._note(file.tell(), size, (file.tell() - start) / (time.monotonic() - began))

    def _note(self, done: int, size: int, bytes_per_second: float) -> None:
        self.heard_at = now = time.monotonic()
        self.seconds_left = (size - done) / max(bytes_per_second, 1)
        if now - self._reported_at >= _BETWEEN_REPORTS:
            self._reported_at = now
            figures = done / 1e6, size / 1e6, self.seconds_left
            logger.info("Downloading the language model: %.0f of %.0f MB, about %.0f s left.", *figures)


def unreachable(cause: str) -> str:
    return Message("the model hub does not deliver it ({cause}); HF_ENDPOINT can name a mirror", cause=cause)


def _verify(part: Path, size: int, etag: str) -> None:
    """The tag of a large file is its SHA-256."""
    with part.open("rb") as file:
        is_whole = len(etag) != _SHA256_LENGTH or hashlib.file_digest(file, "sha256").hexdigest() == etag
    if not is_whole or part.stat().st_size != size:
        part.unlink()
        raise HubError(Message("{name} arrived damaged, and is fetched anew next time", name=part.stem))


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__


def _constants() -> Any:
    """The hub's library reads its environment when this is first imported."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import constants

    return constants


def _client() -> Any:
    """Slow to import."""
    _constants()
    for name in ("httpx", "httpx2"):  # they log each request
        logging.getLogger(name).setLevel(logging.WARNING)
    import huggingface_hub.errors
    import huggingface_hub.utils

    if own_authorities := os.environ.get("SSL_CERT_FILE"):
        _trust_public_authorities_too(huggingface_hub, own_authorities)
    return huggingface_hub


@cache
def _trust_public_authorities_too(hub: Any, own_authorities: str) -> None:
    """The hub's HTTP library would trust SSL_CERT_FILE alone."""
    context, usual = tls_context(), hub.get_session()
    options = {"event_hooks": usual.event_hooks, "timeout": usual.timeout, "follow_redirects": True}
    hub.set_client_factory(lambda: type(usual)(verify=context, **options))
