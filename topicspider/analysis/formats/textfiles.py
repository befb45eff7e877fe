"""Reads the text files that users type."""

import re
from pathlib import Path

import chardet

from topicspider.errors import UserError
from topicspider.wording.messages import Message

MAX_FILE_BYTES = 200 * 2**20
# What editors save on Western and Chinese systems. Left open, a few short lines fit dozens of code pages.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252"]
_ASCII_RUN = re.compile(rb"[\x01-\x7f]{6,}")


def read_text(path: Path | str) -> str:
    """The file's text, without a BOM and with plain line ends."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UserError(Message("cannot read {path}: {cause}", path=path, cause=error)) from None
    if len(content) > MAX_FILE_BYTES:
        raise UserError(Message("{path} is larger than {limit} MB", path=path, limit=MAX_FILE_BYTES // 2**20))
    # Addresses and tags would outvote a few Chinese words. An even number of bytes goes, for the sake of UTF-16.
    sample = _ASCII_RUN.sub(lambda run: run[0][: 2 + len(run[0]) % 2] + run[0][-2:], content)
    found = chardet.detect(sample, max_bytes=MAX_FILE_BYTES, include_encodings=_ENCODINGS, compat_names=False)
    try:
        text = content.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise UserError(Message("{path} is not a text file: save it as UTF-8", path=path))
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
