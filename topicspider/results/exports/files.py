"""Replaces a file only by a complete new one."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from topicspider.errors import UserError
from topicspider.store import DATABASE_FILE
from topicspider.wording.messages import Message

_DATABASE_FILES = {DATABASE_FILE + ending for ending in ("", "-wal", "-shm", "-journal")}


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    target = path.expanduser().resolve()
    if {path.name.lower(), target.name.lower()} & _DATABASE_FILES:
        raise UserError(Message("{path} is a crawl's database: choose another name", path=path))
    partial = target.parent / f".{secrets.token_hex(4)}.partial"
    try:
        if target.exists() and not target.is_file():
            raise UserError(
                Message(
                    "cannot write {path}: {cause}",
                    path=path,
                    cause=Message("it is a folder") if target.is_dir() else Message("it is not a regular file"),
                )
            )
        target.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            if target.exists():
                partial.chmod(target.stat().st_mode)
            yield file
        partial.replace(target)
    except OSError as error:
        raise UserError(Message("cannot write {path}: {cause}", path=path, cause=error)) from None
    finally:
        with suppress(OSError):
            partial.unlink()
