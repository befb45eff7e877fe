"""The folder that a console serves: its crawls, tasks and libraries, laid out as the commands expect them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Self

from topicspider.engine.arguments import default_folder
from topicspider.errors import UserError
from topicspider.guard import Guard
from topicspider.store import DATABASE_FILE, Store, may_exist, open_store, printable
from topicspider.wording.messages import Message

_RESERVED = ("new", "crawls", "tasks", "lists", "keywords", "logs", "files")
TITLE = "title"  # the name that a person has given a crawl


@dataclass(frozen=True)
class Crawl:
    name: str
    folder: Path  # where its runs are recorded
    out: str = field(repr=False)  # that folder, or a PostgreSQL URL

    def open(self) -> Store:
        return open_store(self.out)

    def label(self) -> str:
        """For choosing among crawls. Two may have been given one name, so the folder's follows."""
        with suppress(UserError), self.open() as opened:  # the list of crawls names a broken one
            if (title := opened.state.get(TITLE, self.name)) != self.name:
                return f"{title} ({self.name})"
        return self.name


@dataclass(frozen=True)
class Workspace:
    folder: Path
    main: Crawl | None = None  # where one crawl is served
    settings: Mapping[str, str] = field(default_factory=dict)
    networks: Sequence[str] = ()

    @classmethod
    def at(
        cls, place: str, folder: Path | None = None, settings: Mapping[str, str] = {}, networks: Sequence[str] = ()
    ) -> Self:
        Guard((), networks)  # refuses a mistyped network now, and not at the first fetch
        if "://" in place:
            open_store(place).close()
            name = slug(re.split("[/#]", re.sub(r"\?[^#]*", "", printable(place)))[-1])
            home = _made(folder or Path(default_folder(name, printable(place))))
            return cls(home, Crawl(name, home, place), settings, networks)
        path = Path(place).expanduser()
        home = (path.parent if path.name == DATABASE_FILE else path).resolve()
        if not home.is_dir():
            raise UserError(Message("there is no crawl or folder {place}", place=place))
        main = Crawl(home.name, home, str(home)) if may_exist(home) else None
        if main:
            main.open().close()
        return cls(home, main, settings, networks)

    @property
    def label(self) -> str:
        return printable(self.main.out) if self.main else str(self.folder)

    @property
    def crawls_folder(self) -> Path:
        """Where new crawls go."""
        inner = self.folder / "crawls"
        holds_crawls = self.folder.name == "crawls" or any(self.folder.glob(f"*/{DATABASE_FILE}"))
        return self.folder if holds_crawls and not self.main and not inner.is_dir() else inner

    def crawls(self) -> dict[str, Crawl]:
        found = {self.main.name: self.main} if self.main else {}
        for pattern in (f"crawls/*/{DATABASE_FILE}", f"*/{DATABASE_FILE}"):
            for database in sorted(self.folder.glob(pattern)):
                name = free(database.parent.name, [*found, "new"])
                found[name] = Crawl(name, database.parent, str(database.parent))
        return found

    def free_name(self, wish: str, taken: Iterable[str] = ()) -> str:
        """For a new crawl or task, whose folders lie side by side."""
        folders = [path.name for path in self.crawls_folder.glob("*")]
        tasks = [path.stem for path in self.folder.glob("tasks/*")]
        return free(slug(wish), [*taken, *self.crawls(), *folders, *tasks, *_RESERVED])

    def guard(self, named_urls: Iterable[str]) -> Guard:
        return Guard(named_urls, self.networks)


def slug(text: str) -> str:
    return re.sub(r"\W+", "-", text.lower()).strip("-_")[:40].strip("-") or "topic"


def write_file(path: Path, text: str, encoding: str = "utf-8", private: bool = False) -> None:
    """An earlier file is replaced only by a complete new one."""
    draft = path.with_name(f".{path.name}.new")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        draft.touch(0o600 if private else 0o666)
        draft.write_text(text, encoding)
        draft.replace(path)
    except OSError as error:
        raise UserError(Message("cannot write {path}: {cause}", path=path, cause=error)) from None


def free(name: str, taken: Iterable[str]) -> str:
    folded = {one.casefold() for one in taken}
    candidates = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(one for one in candidates if one.casefold() not in folded)


def _made(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(Message("cannot use {folder} as a folder: {cause}", folder=folder, cause=error)) from None
    return folder.resolve()
