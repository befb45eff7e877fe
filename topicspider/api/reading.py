"""A crawl as a Python program reads it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import InitVar, dataclass, fields
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

from topicspider.analysis.passages import PASSAGE_SIZE
from topicspider.errors import UserError
from topicspider.results.exports import export
from topicspider.results.exports.source import Source
from topicspider.search import Results, search
from topicspider.store import Store, open_store
from topicspider.store.pages.formatting import page_markdown


@dataclass
class Record:
    """One URL's outcome, with the fields of an export. Those that only some records have are in `extra`."""

    url: str
    verdict: str
    reason: str | None
    same_as: str | None
    score: float | None
    matched: list[str] | None
    title: str | None
    text: str | None
    author: str | None
    published: str | None
    source: str | None
    language: str | None
    keywords: list[str] | None
    images: list[str] | None
    parent: str | None
    depth: int
    link_count: int | None
    image_count: int | None
    pagerank: float | None
    status: int | None
    change: str | None
    fetched_at: str
    reason_code: str | None
    extra: dict[str, Any]
    render: InitVar[Callable[[], str]]

    def __post_init__(self, render: Callable[[], str]) -> None:
        self._render = render

    @cached_property
    def markdown(self) -> str | None:
        """Made when first asked for, since that takes a parse of the page."""
        return None if self.text is None else self._render()

    def __getstate__(self) -> dict[str, Any]:
        """A copy, or another process, cannot reach the crawl, so it takes the Markdown along."""
        return {name: value for name, value in vars(self).items() if name != "_render"} | {"markdown": self.markdown}

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["extra"][name]
        except KeyError:
            raise AttributeError(f"a record has no field {name!r}") from None


_NAMED = [field.name for field in fields(Record) if field.name != "extra"]


class Crawl:
    """An open crawl. It may be read while another process is still crawling into it."""

    def __init__(self, location: str) -> None:
        self._store, self._is_closed = open_store(location), False
        self._location = str(self._store.folder.resolve()) if self._store.folder else location
        self.out = self._store.name  # its folder, or its PostgreSQL URL without the password

    def pages(self, everything: bool = False) -> Iterator[Record]:
        """Streams the kept pages; with `everything`, each URL that was fetched or refused."""
        with self._opened() as store:
            for values in self._while_open(Source(store, everything).records()):
                named = {name: values.pop(name) for name in _NAMED}
                yield Record(**named, extra=values, render=partial(self._markdown, named["url"], named["text"]))

    def chunks(self, size: int = PASSAGE_SIZE) -> Iterator[dict[str, Any]]:
        """Streams the passages of at most `size` characters, like `topicspider export --format chunks`."""
        with self._opened() as store:
            yield from self._while_open(Source(store, chunk_size=size).chunks())

    def search(
        self,
        question: str,
        *,
        site: str | None = None,
        language: str | None = None,
        since: str | None = None,
        until: str | None = None,
        limit: int = 10,
        offset: int = 0,
    ) -> Results:
        """Gives the same hits as `topicspider search`."""
        with self._opened() as store:
            return search(
                store, question, site=site, language=language, since=since, until=until, limit=limit, offset=offset
            )

    def export(self, path: str | os.PathLike[str], format: str | None = None, everything: bool = False) -> int:
        """Like `topicspider export`. Returns how many records, passages, links or pages it wrote."""
        with self._opened() as store:
            return export(store, Path(path), everything, format)

    def close(self) -> None:
        self._is_closed = True
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Crawl {self.out}>"

    @contextmanager
    def _opened(self) -> Iterator[Store]:
        """Records outlive the `with` block that read them, and their Markdown must still be had."""
        if self._is_closed:
            with open_store(self._location) as store:
                yield store
        else:
            yield self._store

    def _while_open(self, rows: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        """An iterator that was begun after the close has a connection of its own."""
        was_closed = self._is_closed
        for row in rows:
            yield row
            if self._is_closed and not was_closed:
                raise UserError(
                    f"the crawl {self.out} was closed while it was being read:"
                    " finish the loop inside the `with` block, or make a list there"
                )

    def _markdown(self, url: str, text: str) -> str:
        with self._opened() as store:
            found = store.frontier.find(url)
            return page_markdown(store, found.id if found else 0, text)


def open_crawl(out: str | os.PathLike[str]) -> Crawl:
    """Opens the crawl in a folder or at a PostgreSQL URL. Raises UserError if there is none."""
    return Crawl(os.fspath(out))
