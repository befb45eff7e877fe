"""Named lists of URLs, kept as plain text files in `lists/`."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from topicspider.analysis.formats.textfiles import read_text
from topicspider.analysis.urls.seeds import read_seeds, seeds_in_row, typed_url
from topicspider.errors import UserError
from topicspider.wording.messages import Message

_NAME = re.compile(r"\w[\w .-]{0,79}")


def list_path(name: str, folder: Path | str = ".") -> Path:
    """The file of the list `name`, which need not exist yet. Names ignore letter case, as some disks do."""
    name = name.strip()
    if name.lower().endswith(".txt"):
        name = name[:-4]
    if not _NAME.fullmatch(name):
        raise UserError(
            Message("{name!r} cannot name a list: use up to 80 letters, digits, spaces, dots and dashes", name=name)
        )
    known = {known.casefold(): known for known in list_names(folder)}
    return Path(folder, "lists", f"{known.get(name.casefold(), name)}.txt")


def list_names(folder: Path | str = ".") -> list[str]:
    return sorted(path.stem for path in Path(folder, "lists").glob("*.txt") if _NAME.fullmatch(path.stem))


def read_list(name: str, folder: Path | str = ".") -> list[str]:
    """The list's URLs, normalised, each once."""
    path = list_path(name, folder)
    if not path.is_file():
        known = ", ".join(list_names(folder))
        missing = Message("there is no list {name!r}", name=name)
        raise UserError(Message("{cause}; the lists are {names}", cause=missing, names=known) if known else missing)
    rows = [line for line in _lines(path) if not line.lstrip().startswith("#")]
    is_empty = not any("://" in row or _urls_in(row, path) for row in rows)  # but for notes and headings
    return [] if is_empty else read_seeds(str(path))


def add_urls(name: str, urls: Iterable[str], folder: Path | str = ".") -> list[str]:
    """Appends the addresses that the list lacks, and returns them. One bad address refuses them all."""
    wanted = dict.fromkeys(typed_url(url) for url in urls)
    with _editing(name, folder) as path:
        known = set(read_list(name, folder)) if path.exists() else set()
        new = [url for url in wanted if url not in known]
        _write(path, _lines(path) + [_line_for(url) for url in new])
    return new


def remove_urls(name: str, urls: Iterable[str], folder: Path | str = ".") -> list[str]:
    """Returns those that were in the list. Comments stay."""
    unwanted = {typed_url(url) for url in urls}
    with _editing(name, folder) as path:
        removed = [url for url in read_list(name, folder) if url in unwanted]
        lines = []
        for line in _lines(path):
            found = _urls_in(line, path)
            if unwanted.isdisjoint(found):
                lines.append(line)
            else:
                lines += [_line_for(url) for url in found if url not in unwanted]
        _write(path, lines)
    return removed


def delete_list(name: str, folder: Path | str = ".") -> None:
    with _editing(name, folder) as path:
        if not path.exists():
            raise UserError(Message("there is no list {name!r}", name=name))
        path.unlink()


@contextmanager
def _editing(name: str, folder: Path | str) -> Iterator[Path]:
    path = list_path(name, folder)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.parent / ".lock"):
            yield path
    except OSError as error:
        raise UserError(Message("cannot write {path}: {cause}", path=path, cause=error)) from None


def _lines(path: Path) -> list[str]:
    return read_text(path).splitlines() if path.exists() else []


def _line_for(url: str) -> str:
    """In quotes if a spreadsheet's separator is part of the address."""
    return f'"{url}"' if re.search("[,;]", url) else url


def _urls_in(line: str, path: Path) -> list[str]:
    try:
        return [] if line.lstrip().startswith("#") else seeds_in_row(line.strip(), path.parent)
    except UserError:  # a heading, or an empty row
        return []


def _write(path: Path, lines: list[str]) -> None:
    draft = path.with_name(f".{path.name}.new")
    draft.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    draft.replace(path)
