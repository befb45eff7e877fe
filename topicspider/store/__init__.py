"""A crawl's database. All SQL on it lives in this package, and runs on SQLite and PostgreSQL alike."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from topicspider.errors import UserError
from topicspider.store.db.database import Database
from topicspider.store.db.migrations import latest_version, migrate, stored_version
from topicspider.store.db.snapshot import snapshot
from topicspider.store.db.sqlite import Sqlite
from topicspider.store.frontier.callbacks import Callbacks
from topicspider.store.frontier.families import Families
from topicspider.store.frontier.hosts import Hosts
from topicspider.store.frontier.leases import Leases
from topicspider.store.frontier.samples import TrainingSamples
from topicspider.store.frontier.shells import Shells
from topicspider.store.frontier.sites import Sites
from topicspider.store.frontier.urls import Frontier
from topicspider.store.index.passages import PassageIndex
from topicspider.store.index.words import WordIndex
from topicspider.store.pages.articles import Articles
from topicspider.store.pages.duplicates import Duplicates
from topicspider.store.pages.examples import Examples
from topicspider.store.pages.links import Links
from topicspider.store.pages.profiles import Profiles
from topicspider.store.pages.records import Pages
from topicspider.store.pages.replies import Replies
from topicspider.store.pages.rescoring import Rescoring
from topicspider.store.pages.walls import Walls
from topicspider.store.queries.browsing import Browsing
from topicspider.store.queries.exporting import Exporting
from topicspider.store.queries.figures import Figures
from topicspider.store.queries.graph import Graph
from topicspider.store.queries.neighbours import Neighbours
from topicspider.store.queries.trails import Trails
from topicspider.store.review.associations import Associations
from topicspider.store.review.crop_rules import CropRules
from topicspider.store.review.edits import PageEdits
from topicspider.store.review.history import History, Subject
from topicspider.store.runs import Runs
from topicspider.store.state import State
from topicspider.store.subscriptions import Subscriptions
from topicspider.store.tasks import TaskStore
from topicspider.store.watching.changes import Changes
from topicspider.store.watching.visits import Visits
from topicspider.wording.messages import Message
from topicspider.wording.terminal import command

DATABASE_FILE = "crawl.db"


class Store:
    def __init__(self, db: Database, name: str, folder: Path | None) -> None:
        self.db = db
        self.name = name  # safe to print
        self.folder = folder  # None on PostgreSQL
        self.state, self.runs, self.subscriptions = State(db), Runs(db), Subscriptions(db)
        self.hosts = Hosts(db)
        self.frontier, self.leases = Frontier(db, self.hosts), Leases(db, self.hosts)
        self.families, self.shells = Families(db), Shells(db)
        self.sites, self.callbacks, self.samples = Sites(db), Callbacks(db, self.frontier), TrainingSamples(db)
        self.index, self.passages = WordIndex(db), PassageIndex(db)
        self.pages, self.links, self.duplicates = Pages(db, self.index), Links(db), Duplicates(db)
        self.replies, self.articles = Replies(db), Articles(self)
        self.rescoring, self.examples, self.crop_rules = Rescoring(self), Examples(db), CropRules(db)
        self.walls = Walls(self)
        self.profiles, self.tasks = Profiles(db), TaskStore(db)
        self.changes, self.visits = Changes(db), Visits(db, self.hosts)
        self.browsing, self.neighbours, self.trails = Browsing(db), Neighbours(db), Trails(db)
        self.graph, self.figures, self.exporting = Graph(db), Figures(db), Exporting(db)

    def edits(self, url_id: int) -> PageEdits:
        return PageEdits(self, url_id)

    def history(self, subject: Subject) -> History:
        return History(self.db, subject)

    def associations(self, owner: Subject) -> Associations:
        return Associations(self.db, owner)

    def snapshot(self) -> AbstractContextManager[None]:
        return snapshot(self.db)

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def open_store(crawl: str | Path, create: bool = False, patience: float = 0, read_only: bool = False) -> Store:
    """Opens the crawl in a folder or at a PostgreSQL URL. A lost server is awaited for `patience` seconds."""
    name, folder = printable(crawl), None
    if is_shared(crawl):
        db = _connect(str(crawl), name, patience)
    elif "://" in name or re.match("postgres(ql)?:/", name):  # a Path makes one slash of a URL's two
        raise UserError(Message("a crawl is a folder or a postgresql:// URL, not {name}", name=name))
    else:
        folder = _folder_of(crawl)
        db = _open_file(folder, create)
    try:
        if not create and not stored_version(db):
            raise UserError(Message("there is no crawl in {name}", name=name))
        if read_only:
            _forbid_writing(db, name)
        migrate(db)
    except BaseException:
        db.close()
        raise
    return Store(db, name, folder)


def lock_folder(folder: Path) -> FileLock:
    """Makes this process the folder's only crawler. The lock ends with the process, however that ends."""
    lock = FileLock(folder / "crawl.lock", thread_local=False)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        raise UserError(
            Message("another process is crawling into {folder}; several workers need PostgreSQL", folder=folder)
        ) from None
    return lock


@contextmanager
def without_crawlers(store: Store) -> Iterator[None]:
    """For work that a running crawl would undo, or be upset by."""
    busy = UserError(Message("{crawl} is being crawled: stop the crawl first", crawl=store.name))
    if store.folder is None and store.runs.live_count():
        raise busy
    try:
        lock = lock_folder(store.folder) if store.folder else None
    except UserError:
        raise busy from None
    try:
        yield
    finally:
        if lock:
            lock.release()


def is_shared(crawl: str | Path) -> bool:
    return str(crawl).startswith(("postgresql://", "postgres://"))


def may_exist(crawl: str | Path) -> bool:
    return is_shared(crawl) or (_folder_of(crawl) / DATABASE_FILE).is_file()


def printable(crawl: str | Path) -> str:
    """The crawl's address without its password."""
    without_password = re.sub(r"((?:://|^postgres(?:ql)?:/)[^:/@]*):.*@", r"\1@", str(crawl))
    return re.sub(r"(?<=[?&])password=[^&#]*&|[?&]password=[^&#]*(?=#|$)", "", without_password)


def _forbid_writing(db: Database, name: str) -> None:
    if stored_version(db) < latest_version():
        raise UserError(
            Message(
                "{name} has an older format: `{command}` brings it up to date",
                name=name,
                command=command("index", name),
            )
        )
    db.forbid_writing()


def _folder_of(crawl: str | Path) -> Path:
    path = Path(crawl).expanduser()
    return path.parent if path.name == DATABASE_FILE else path


def _open_file(folder: Path, create: bool) -> Database:
    if not create and not may_exist(folder):
        raise UserError(Message("there is no crawl in {folder}", folder=folder))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(Message("cannot make the folder {folder}: {cause}", folder=folder, cause=error)) from None
    path = folder / DATABASE_FILE
    if path.is_file() and not path.stat().st_size:  # SQLite would take it for a new database
        raise UserError(
            Message(
                "cannot use {path}: it is damaged (the file is empty); restore it, or delete it to begin anew",
                path=path,
            )
        )
    return Sqlite(path)


def _connect(url: str, name: str, patience: float) -> Database:
    try:
        from topicspider.store.db.postgresql import Postgresql
    except ImportError:
        raise UserError(Message("PostgreSQL needs the extra: pip install '.[postgresql]'")) from None
    return Postgresql(url, name, patience)
