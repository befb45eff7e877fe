"""A crawl's database. All SQL on it lives in this package, and runs on SQLite and PostgreSQL alike."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Self

from topicspider.errors import UserError
from topicspider.store.database import Database
from topicspider.store.frontier import Frontier
from topicspider.store.hosts import Hosts
from topicspider.store.links import Links
from topicspider.store.migrations import migrate, stored_version
from topicspider.store.pages import Pages
from topicspider.store.runs import Runs
from topicspider.store.sqlite import Sqlite
from topicspider.store.state import State

DATABASE_FILE = "crawl.db"


class Store:
    def __init__(self, db: Database, name: str, folder: Path | None) -> None:
        self.db = db
        self.name = name  # safe to print
        self.folder = folder  # None on PostgreSQL
        self.state = State(db)
        self.runs = Runs(db)
        self.hosts = Hosts(db)
        self.frontier = Frontier(db, self.hosts)
        self.pages = Pages(db)
        self.links = Links(db)

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def open_store(crawl: str | Path, create: bool = False, patience: float = 0) -> Store:
    """Opens the crawl in a folder or at a PostgreSQL URL. A lost server is awaited for `patience` seconds."""
    name, folder = printable(crawl), None
    if is_shared(crawl):
        db = _connect(str(crawl), name, patience)
    elif "://" in name:
        raise UserError(f"a crawl is a folder or a postgresql:// URL, not {name}")
    else:
        folder = _folder_of(crawl)
        db = _open_file(folder, create)
    try:
        if not create and not stored_version(db):
            raise UserError(f"there is no crawl in {name}")
        migrate(db)
    except BaseException:
        db.close()
        raise
    return Store(db, name, folder)


def is_shared(crawl: str | Path) -> bool:
    return str(crawl).startswith(("postgresql://", "postgres://"))


def may_exist(crawl: str | Path) -> bool:
    return is_shared(crawl) or (_folder_of(crawl) / DATABASE_FILE).is_file()


def printable(crawl: str | Path) -> str:
    """The crawl's address without its password."""
    without_password = re.sub(r"(://[^:/@]*):.*@", r"\1@", str(crawl))
    return re.sub(r"(?<=[?&])password=[^&#]*&|[?&]password=[^&#]*(?=#|$)", "", without_password)


def _folder_of(crawl: str | Path) -> Path:
    path = Path(crawl).expanduser()
    return path.parent if path.name == DATABASE_FILE else path


def _open_file(folder: Path, create: bool) -> Database:
    if not create and not may_exist(folder):
        raise UserError(f"there is no crawl in {folder}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"cannot make the folder {folder}: {error.strerror}") from None
    return Sqlite(folder / DATABASE_FILE)


def _connect(url: str, name: str, patience: float) -> Database:
    try:
        from topicspider.store.postgresql import Postgresql
    except ImportError:
        raise UserError("PostgreSQL needs the extra: pip install '.[postgresql]'") from None
    return Postgresql(url, name, patience)
