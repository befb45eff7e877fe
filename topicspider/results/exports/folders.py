"""A folder for a file a page, which is written to as a ZipFile is."""

from pathlib import Path
from typing import Self

from topicspider.errors import UserError

MANIFEST = ".exported"  # the files that exports put into a folder, which alone may be replaced or removed


class Folder:
    def __init__(self, path: Path) -> None:
        self._name, self._path = path, path.expanduser().resolve()
        self._manifest = self._path / MANIFEST
        self._written: set[str] = set()

    def __enter__(self) -> Self:
        try:
            self._path.mkdir(parents=True, exist_ok=True)
            if not self._manifest.exists() and any(self._path.iterdir()):
                raise UserError(f"{self._name} holds other files: choose a new or an empty folder")
            self._log = self._manifest.open("a", encoding="utf-8", buffering=1)
        except OSError as error:
            raise self._explained(error) from None
        return self

    def writestr(self, name: str, content: bytes) -> None:
        self._log.write(f"{name}\n")
        self._written.add(name)
        (self._path / name).parent.mkdir(exist_ok=True)
        (self._path / name).write_bytes(content)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            self._log.close()
            if error is None:
                self._remove_outdated()
        except OSError as failure:
            error = failure
        if isinstance(error, OSError):
            raise self._explained(error) from None

    def _remove_outdated(self) -> None:
        for name in set(self._manifest.read_text("utf-8").splitlines()) - self._written:
            file = (self._path / name).resolve()
            if file.is_relative_to(self._path) and file.is_file():
                file.unlink()
        self._manifest.write_text("".join(f"{name}\n" for name in sorted(self._written)), "utf-8")

    def _explained(self, error: OSError) -> UserError:
        return UserError(f"cannot write the folder {self._name}: {error.strerror}")
