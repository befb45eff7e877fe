"""Reads the text of pages that the user names: URLs, saved pages, text files, lists of URLs, folders."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from topicspider.analysis.extraction import extract
from topicspider.analysis.formats.conversion import to_html
from topicspider.analysis.formats.textfiles import read_text
from topicspider.analysis.html.document import Unreadable
from topicspider.analysis.urls.seeds import SAVED_PAGE_SUFFIXES, existing_path, read_seeds
from topicspider.errors import UserError
from topicspider.fetch import fetch
from topicspider.net.client import DOWNLOAD_DEFAULTS
from topicspider.wording.messages import Message, words_of
from topicspider.wording.reasons import Reason

MAX_PAGES = 5000
_TEXT_SUFFIXES = (".txt", ".md", ".rst")
_ADDRESS = re.compile(r"\S+[./]\w\S*|.*://.*")


def list_sources(argument: str | Iterable[str]) -> list[str]:
    """The URLs, `file:` ones too, that a list or a comma-separated argument names. Nothing is fetched yet."""
    if not isinstance(argument, str):
        return list(dict.fromkeys(source for entry in argument for source in list_sources(str(entry))))
    if path := existing_path(argument.strip()):
        is_list = path.is_file() and path.suffix.lower() not in SAVED_PAGE_SUFFIXES and _lists_addresses(path)
        return read_seeds(argument) if is_list else [path.resolve().as_uri()]
    entries = [entry.strip() for entry in re.split("[,，、]", argument) if entry.strip()]
    if any(map(existing_path, entries)) or not entries:
        return list_sources(entries)
    return read_seeds(argument)


def read_sources(sources: Iterable[str], settings: Mapping[str, Any] | None = None) -> list[tuple[str, str]]:
    """(source, text) for each page. A source that gives no text at all is an error."""
    found: list[tuple[str, str]] = []
    for source in sources:
        path = Path(url2pathname(urlsplit(source).path)) if source.startswith("file:") else None
        before = len(found)
        try:
            for text in _texts_on_disk(path) if path else [_text_on_web(source, settings)]:
                if text.strip():
                    found.append((source, text))
                if len(found) > MAX_PAGES:
                    raise UserError(
                        Message(
                            "more than {limit:,} pages were named; a few dozen good ones are enough", limit=MAX_PAGES
                        )
                    )
        except Unreadable as error:
            raise UserError(Message("cannot read {name}: {cause}", name=path or source, cause=error)) from None
        if len(found) == before:
            raise UserError(Message("there is no text in {name}", name=path or source))
    return found


def _lists_addresses(path: Path) -> bool:
    lines = [line.strip() for line in read_text(path).splitlines() if line.strip() and not line.startswith("#")]
    addresses = [line for line in lines if len(line.split()) < 8 and _ADDRESS.fullmatch(line)]
    return bool(addresses) and 2 * len(addresses) >= len(lines)


def _texts_on_disk(path: Path) -> Iterator[str]:
    if not path.is_dir():
        yield _text_of_file(path)
        return
    for file in sorted(path.rglob("*")):
        if file.suffix.lower() in SAVED_PAGE_SUFFIXES + _TEXT_SUFFIXES and file.is_file():
            try:
                yield _text_of_file(file)
            except Unreadable as error:
                raise UserError(Message("cannot read {name}: {cause}", name=file, cause=error)) from None


def _text_of_file(path: Path) -> str:
    if path.suffix.lower() not in SAVED_PAGE_SUFFIXES:
        return read_text(path)
    try:
        if path.stat().st_size > (limit := DOWNLOAD_DEFAULTS["DOWNLOAD_MAXSIZE"]):
            raise Unreadable(Reason("too_large", megabytes=limit / 2**20))
        body = path.read_bytes()
    except OSError as error:
        raise Unreadable(words_of(error)) from None
    return _text_of(body, "application/pdf" if path.suffix.lower() == ".pdf" else "text/html")


def _text_on_web(url: str, settings: Mapping[str, Any] | None) -> str:
    page = fetch(url, settings=settings)
    return _text_of(page.body, page.content_type, page.url)


def _text_of(body: bytes, content_type: str, url: str | None = None) -> str:
    return extract(to_html(body, content_type, url).text, url).text
