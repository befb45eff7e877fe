"""Stores a cascade's files under the hash of their content."""

import hashlib
import mimetypes
import os
from dataclasses import dataclass
from pathlib import Path

from topicspider.errors import StoreError
from topicspider.tasks.run.cascade import KIND_OF_SUFFIX, path_of, suffix_of
from topicspider.wording.messages import Message


@dataclass(frozen=True)
class FileStore:
    folder: Path
    prefix: str = "files/"  # what stands before a file's name in the content

    def put(self, content: bytes, address: str, content_type: str) -> str:
        """How content refers to the file. It is whole on disk before anything does."""
        digest = hashlib.sha256(content).hexdigest()
        drawer = self.folder / digest[:2]
        stored = next(drawer.glob(f"{digest}.*"), None)
        if stored is None:
            stored = drawer / f"{digest}.{_suffix(address, content_type)}"
            try:
                _write(stored, content)
            except OSError as error:
                raise StoreError(
                    Message("cannot write to {folder}: {cause}", folder=self.folder, cause=error)
                ) from None
        return self.prefix + stored.relative_to(self.folder).as_posix()


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"partial-{os.getpid()}")
    with partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def _suffix(address: str, content_type: str) -> str:
    """Only known suffixes: the folder may be served by a web server, which would run a .php."""
    guessed = mimetypes.guess_extension(content_type.partition(";")[0].strip().lower()) or ""
    names = (path_of(address), address, guessed)
    return next((suffix for suffix in map(suffix_of, names) if suffix in KIND_OF_SUFFIX), "bin")
