"""Writes a crawl to a file or a folder, in the format that its name asks for."""

from importlib import import_module
from pathlib import Path
from typing import IO, Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from topicspider.errors import UserError
from topicspider.results.exports.files import replacing
from topicspider.results.exports.folders import Folder
from topicspider.store import Store
from topicspider.wording.messages import Message


class Format(NamedTuple):
    suffix: str
    writer: str  # a module of this package and its function, imported only when needed
    unit: str = "records"
    is_folder: bool = False  # unless its name ends in .zip


FORMATS = {
    "chunks": Format(".chunks.jsonl", "tables.chunks", "passages"),
    "jsonl": Format(".jsonl", "tables.json_lines"),
    "json": Format(".json", "tables.json_array"),
    "csv": Format(".csv", "tables.spreadsheet"),
    "parquet": Format(".parquet", "parquet.write"),
    "linkmap": Format(".txt", "links.link_map", "links"),
    "graphml": Format(".graphml", "links.graphml", "links"),
    "warc.gz": Format(".warc.gz", "warc.compressed", "pages"),
    "warc": Format(".warc", "warc.plain", "pages"),
    "markdown": Format(".md.zip", "documents.markdown_files", "pages", is_folder=True),
    "html": Format(".html.zip", "documents.saved_pages", "pages", is_folder=True),
}


def export(store: Store, path: Path, everything: bool = False, format_name: str | None = None, **options: Any) -> int:
    """Returns how many units it wrote. An earlier file is replaced only by a complete new one.

    `options` are those of a Source.
    """
    chosen = format_for(path, format_name)
    if chosen.is_folder and path.suffix.lower() != ".zip":
        with Folder(path) as folder:
            return _write(store, folder, chosen, everything, options)
    with replacing(path) as file:
        return export_to(store, file, chosen, everything, **options)


def export_to(store: Store, file: IO[bytes], chosen: Format, everything: bool = False, **options: Any) -> int:
    if chosen.is_folder:
        with ZipFile(file, "w", ZIP_DEFLATED) as archive:
            return _write(store, archive, chosen, everything, options)
    return _write(store, file, chosen, everything, options)


def format_for(path: Path, format_name: str | None = None) -> Format:
    if format_name:
        if format_name.lower() not in FORMATS:
            raise UserError(
                Message(
                    "there is no format {format_name!r}: choose from {names}",
                    format_name=format_name,
                    names=", ".join(FORMATS),
                )
            )
        return FORMATS[format_name.lower()]
    for one in FORMATS.values():
        if path.name.lower().endswith(one.suffix):
            return one
    raise UserError(
        Message(
            "cannot tell the format of {path}: end the name in {names}, or for a folder give --format"
            " markdown or --format html",
            path=path,
            names=", ".join(one.suffix for one in FORMATS.values()),
        )
    )


def _write(store: Store, target: object, chosen: Format, everything: bool, options: dict[str, Any]) -> int:
    from topicspider.results.exports.source import Source

    module, function = chosen.writer.split(".")
    write = getattr(import_module(f"{__name__}.{module}"), function)
    with store.snapshot():
        return write(Source(store, everything, **options), target)
