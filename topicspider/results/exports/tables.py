"""Records as JSON and as CSV."""

import codecs
import csv
import json
import re
from collections.abc import Iterable
from typing import IO, Any

from topicspider.results.exports.records import FIELDS, cell
from topicspider.results.exports.source import Source

_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")  # JSON allows them bare, but many readers end a line there


def json_lines(source: Source, file: IO[bytes]) -> int:
    return _write_lines(source.records(), file)


def chunks(source: Source, file: IO[bytes]) -> int:
    return _write_lines(source.chunks(), file)


def json_array(source: Source, file: IO[bytes]) -> int:
    count = 0
    file.write(b"[")
    for record in source.records():
        file.write((b",\n" if count else b"\n") + _json(record))
        count += 1
    file.write(b"\n]\n")
    return count


def spreadsheet(source: Source, file: IO[bytes]) -> int:
    names, count = [*FIELDS, *source.further_columns()], 0
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file))  # without the BOM, Excel misreads all but ASCII
    writer.writerow(map(cell, names))
    for record in source.records():
        writer.writerow(cell(record.get(name)) for name in names)
        count += 1
    return count


def _write_lines(records: Iterable[dict[str, Any]], file: IO[bytes]) -> int:
    count = 0
    for record in records:
        file.write(_json(record) + b"\n")
        count += 1
    return count


def _json(record: dict[str, Any]) -> bytes:
    return _LINE_BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(record, ensure_ascii=False)).encode()
