"""A file for each kept page: as it was saved, or as Markdown. `index.csv` lists them."""

import csv
import hashlib
import io
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote, urlsplit
from zipfile import ZipFile

from w3lib.encoding import html_body_declared_encoding

from topicspider.results.exports.folders import Folder
from topicspider.results.exports.markdown import as_markdown
from topicspider.results.exports.records import cell
from topicspider.results.exports.source import Source
from topicspider.store.pages.records import SavedHtml

_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


def saved_pages(source: Source, folder: Folder | ZipFile) -> int:
    contents = ((record, source.store.pages.content(record["id"])) for record in source.fetched_pages())
    return _fill(folder, ".html", ((record, _standalone(content)) for record, content in contents if content))


def markdown_files(source: Source, folder: Folder | ZipFile) -> int:
    texts = ((record, as_markdown(source.store, record)) for record in source.store.pages.records())
    return _fill(folder, ".md", ((record, text.encode()) for record, text in texts))


def file_name(url: str) -> str:
    """Readable, the same in every export, valid on every system, and unique through its hash."""
    parts = urlsplit(url)
    host = re.sub(r"[^a-z0-9.-]+", "-", parts.hostname or "")[:100].strip(".-") or "local"
    path = re.sub(r"\.\w{2,5}$", "", unquote(parts.path))
    slug = re.sub(r"[\W_]+", "-", f"{path} {unquote(parts.query)}".lower())[-50:].strip("-") or "index"
    return f"{'_' * bool(_WINDOWS_DEVICE.match(host))}{host}/{slug}-{hashlib.sha256(url.encode()).hexdigest()[:10]}"


def _fill(folder: Folder | ZipFile, suffix: str, files: Iterable[tuple[dict[str, Any], bytes]]) -> int:
    index, count = io.StringIO(), 0
    writer = csv.writer(index)
    writer.writerow(["file", "url", "title", "change"])
    for record, content in files:
        name = file_name(record["url"]) + suffix
        folder.writestr(name, content)
        writer.writerow([name, record["url"], cell(record["title"]), record["change"]])
        count += 1
    folder.writestr("index.csv", index.getvalue().encode("utf-8-sig"))
    return count


def _standalone(content: SavedHtml) -> bytes:
    """The bytes as they came, unless only the HTTP header said how to read them."""
    is_plain = content.body.isascii() and content.html.isascii() and b"\0" not in content.body
    if is_plain or html_body_declared_encoding(content.body) == content.encoding:
        return content.body
    return content.html.encode("utf-8-sig", "replace")
