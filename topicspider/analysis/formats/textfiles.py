"""Reads the text files that users type."""

from pathlib import Path

from charset_normalizer import from_bytes

from topicspider.errors import UserError
from topicspider.wording.messages import Message

MAX_FILE_BYTES = 200 * 2**20
# What editors save on Western and Chinese systems besides UTF-8. Left open, a few short lines fit dozens of code pages.
_OTHER_ENCODINGS = ["utf_16", "gb18030", "cp1252"]


def read_text(path: Path | str) -> str:
    """The file's text, without a BOM and with plain line ends."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UserError(Message("cannot read {path}: {cause}", path=path, cause=error)) from None
    if len(content) > MAX_FILE_BYTES:
        raise UserError(Message("{path} is larger than {limit} MB", path=path, limit=MAX_FILE_BYTES // 2**20))
    try:
        text: str | None = content.decode("utf-8")
    except UnicodeDecodeError:
        guess = from_bytes(content, cp_isolation=_OTHER_ENCODINGS, threshold=1.0, preemptive_behaviour=False).best()
        text = None if guess is None else str(guess)
    if text is None or "\0" in text:
        raise UserError(Message("{path} is not a text file: save it as UTF-8", path=path))
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
