"""Writes a crawl to a file, in the format that the file's name asks for."""

import csv
import json
from collections.abc import Callable
from pathlib import Path

from topicspider.errors import UserError
from topicspider.exports.records import FIELDS, cell, public
from topicspider.store import Store


def export(store: Store, path: Path, everything: bool = False) -> int:
    """Returns how many records it wrote. An earlier file is replaced only by a complete new one."""
    write = _WRITERS.get(path.suffix.lower())
    if write is None:
        raise UserError(f"cannot tell the format of {path.name}: end the name in {', '.join(_WRITERS)}")
    partial = path.with_name(f".{path.name}.partial")
    try:
        count = write(store, partial, everything)
        partial.replace(path)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
    finally:
        partial.unlink(missing_ok=True)
    return count


def _json_lines(store: Store, path: Path, everything: bool) -> int:
    count = 0
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for record in store.pages.records(kept_only=not everything):
            file.write(json.dumps(public(record), ensure_ascii=False) + "\n")
            count += 1
    return count


def _csv(store: Store, path: Path, everything: bool) -> int:
    count = 0
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(FIELDS)
        for record in map(public, store.pages.records(kept_only=not everything)):
            writer.writerow(cell(record[name]) for name in FIELDS)
            count += 1
    return count


def _link_map(store: Store, path: Path, everything: bool) -> int:
    count = 0
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for source, target in store.links.url_pairs():
            file.write(f"{source}\t{target}\n")
            count += 1
    return count


_WRITERS: dict[str, Callable[[Store, Path, bool], int]] = {".jsonl": _json_lines, ".csv": _csv, ".txt": _link_map}
