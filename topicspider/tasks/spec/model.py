"""A task: an immutable tree of filters, and where its records go. All ids are in lower case."""

import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from topicspider.errors import UserError
from topicspider.wording.messages import Message

FIELDS = ("url", "title", "text", "markdown", "author", "published", "source", "language", "keywords")
FORMATS = ("text", "html", "address")
FILE_KINDS = ("images", "attachments", "media")
LIST = "list:"  # among a filter's addresses, the name of a URL list follows

# The kept pages of a topic crawl act as the records of a filter with this id.
KEPT = "page"
KEPT_KEYS = ("url", "title", "text", "author", "published", "source", "language", "keywords", "score", "matched")
REFERENCE = re.compile(r"\$\{env:([^{}]*)\}", re.IGNORECASE)


@dataclass(frozen=True)
class Locator:
    """Where something is on a page: between two markers, at a selector, or in an automatic field."""

    start: str = ""
    end: str = ""
    css: str = ""
    xpath: str = ""
    field: str = ""


@dataclass(frozen=True)
class Paging:
    next: Locator
    count: int | None = None  # most pages, the first included


@dataclass(frozen=True)
class Cascade:
    """What is fetched on behalf of a key's content."""

    files: tuple[str, ...] = ()  # of FILE_KINDS
    pages: Paging | None = None
    related: Locator | None = None


@dataclass(frozen=True)
class Key:
    id: str
    locator: Locator
    format: str = "text"
    default: str | None = None
    crops: tuple[Locator, ...] = ()
    cascade: Cascade | None = None


@dataclass(frozen=True)
class Filter:
    """Reads either the pages at `urls`, or those that another filter's key names (`source`, as FILTER.KEY)."""

    id: str
    keys: tuple[Key, ...]
    urls: tuple[str, ...] = ()
    source: str = ""
    limit: int | None = None  # most records from one input
    row: Locator | None = None
    paging: Paging | None = None
    class_name: str = ""

    @property
    def parent(self) -> str:
        return self.source.partition(".")[0]

    @property
    def source_key(self) -> str:
        return self.source.partition(".")[2]

    def key(self, key_id: str) -> Key | None:
        return next((key for key in self.keys if key.id == key_id), None)


@dataclass(frozen=True)
class TaskDatabase:
    url: str = field(default="", repr=False)
    statements: tuple[str, ...] = ()
    driver: str = ""
    username: str = ""
    password: str = field(default="", repr=False)
    review: bool = False  # records wait for a person
    class_name: str = ""
    table: str = ""  # in place of statements


@dataclass(frozen=True)
class TaskLogin:
    url: str
    username: str
    password: str = field(default="", repr=False)


@dataclass(frozen=True)
class TaskUrlRules:
    """Regular expressions, searched for in an address."""

    allow: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()


@dataclass(frozen=True)
class TopicArguments:
    """The topic spider's arguments, as they are typed."""

    about: str = ""
    keywords: str = ""
    seeds: str = ""
    search: str = ""
    scope: str = ""
    depth: str = ""
    max_pages: str = ""
    threshold: str = ""
    revisit: str = ""
    render: str = ""

    @property
    def is_given(self) -> bool:
        """Whether the task judges pages by a topic."""
        return bool(self.about or self.keywords)


@dataclass(frozen=True)
class Task:
    id: str
    filters: tuple[Filter, ...] = ()
    autotime: str = "-1"
    database: TaskDatabase | None = None
    hashcode: tuple[str, ...] = ()  # each as FILTER.KEY
    login: TaskLogin | None = None
    rules: TaskUrlRules = TaskUrlRules()
    topic: TopicArguments = TopicArguments()
    path: Path | None = field(default=None, compare=False)
    name: str = ""  # for people only: what has been sent is known by the id

    @property
    def label(self) -> str:
        return self.name or self.id

    @property
    def folder(self) -> Path:
        """Where the task's relative paths start."""
        return self.path.parent if self.path else Path.cwd()

    @property
    def roots(self) -> list[Filter]:
        return [one for one in self.filters if one.urls]

    @cached_property
    def identifying_keys(self) -> tuple[str, ...]:
        """<hashcode>. For a <table> without one, the link of the list's rows."""
        if self.hashcode or not (self.database and self.database.table):
            return self.hashcode
        return tuple(f"{root.id}.{link}" for root in self.roots if (link := self.link_key(root)))

    def link_key(self, one: Filter) -> str | None:
        """The key whose pages another filter reads, or else the first that holds an address."""
        followed = [key.id for key in one.keys if key.id in self.fetched_keys(one.id)]
        return next(iter(followed + [key.id for key in one.keys if key.format == "address" and not key.cascade]), None)

    def filter(self, filter_id: str) -> Filter | None:
        return next((one for one in self.filters if one.id == filter_id), None)

    def children(self, filter_id: str) -> list[Filter]:
        return [one for one in self.filters if one.parent == filter_id]

    def fetched_keys(self, filter_id: str) -> frozenset[str]:
        """The keys of a filter whose values other filters fetch."""
        return frozenset(child.source_key for child in self.children(filter_id))

    def lineage(self, filter_id: str) -> list[str]:
        """The ids from a filter's root down to itself. It stops short where the inputs form a cycle."""
        ids: list[str] = []
        while filter_id and filter_id not in ids:
            ids.insert(0, filter_id)
            found = self.filter(filter_id)
            filter_id = found.parent if found else ""
        return ids

    def common_ancestor(self, filter_ids: list[str]) -> str:
        levels = zip(*map(self.lineage, filter_ids), strict=False)
        return [level[0] for level in levels if len(set(level)) == 1][-1]


def reveal(text: str) -> str:
    """A task holds ${env:NAME} as it was typed; the variable is read only where its value is used."""
    return REFERENCE.sub(lambda reference: _variable(reference[1].strip()), text)


def _variable(name: str) -> str:
    if name not in os.environ:
        raise UserError(Message("the task needs the environment variable {name}, which is not set", name=name))
    return os.environ[name]
