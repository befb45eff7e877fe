"""Named lists of URLs, kept as plain text files in `lists/`."""

import re
from pathlib import Path

from topicspider.errors import UserError

_NAME = re.compile(r"\w[\w .-]{0,79}")


def list_path(name: str, folder: Path | str = ".") -> Path:
    """The file of the list `name`, which need not exist yet. Names ignore letter case, as some disks do."""
    name = name.strip()
    if name.lower().endswith(".txt"):
        name = name[:-4]
    if not _NAME.fullmatch(name):
        raise UserError(f"{name!r} cannot name a list: use up to 80 letters, digits, spaces, dots and dashes")
    known = {known.casefold(): known for known in list_names(folder)}
    return Path(folder, "lists", f"{known.get(name.casefold(), name)}.txt")


def list_names(folder: Path | str = ".") -> list[str]:
    return sorted(path.stem for path in Path(folder, "lists").glob("*.txt") if _NAME.fullmatch(path.stem))
