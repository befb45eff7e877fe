"""Delivers a record to the user's database, or to the user's publisher class."""

import re
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, Protocol

from sqlalchemy import URL, Connection, Engine, create_engine, event, text
from sqlalchemy.exc import ArgumentError, DataError, IntegrityError, SQLAlchemyError

from topicspider.errors import UserError
from topicspider.store.tasks.sent import RowKey
from topicspider.tasks.publishing.assembly import Delivery
from topicspider.tasks.publishing.table import MirrorTable, UnfitTable
from topicspider.tasks.run.extensions import Publisher, describe, make_instance
from topicspider.tasks.spec.database_url import database_url
from topicspider.tasks.spec.model import REFERENCE, Task, TaskDatabase, reveal
from topicspider.tasks.spec.statements import parse_statement
from topicspider.tasks.spec.steps import is_setup, steps_by_filter, table_in
from topicspider.tasks.spec.tables import columns_of
from topicspider.wording.messages import Message, words_of

CONNECT_SECONDS = 10
LOCK_SECONDS = 10
STATEMENT_SECONDS = 120
_LOCKED = re.compile(r"database is locked|lock timeout|lock wait timeout", re.IGNORECASE)
_NO_TABLE = re.compile(r"no such table|(relation|table) \S+ (does not|doesn't) exist", re.IGNORECASE)
_EXTRAS = {"psycopg": "postgresql", "pymysql": "mysql"}


class RecordRejected(Exception):
    """This record was not taken; the next one may be."""

    def __init__(self, cause: str, blames_values: bool = False) -> None:
        super().__init__(cause)
        self.blames_values = blames_values


class Unavailable(Exception):
    """No record can be delivered now."""


class Destination(Protocol):
    def send(self, work: Sequence[Delivery], earlier: Sequence[RowKey] = ()) -> None:
        """Delivers all of one record's work or none of it. Raises RecordRejected or Unavailable.

        In a <table>, its rows take the place of the `earlier` ones.
        """

    def close(self) -> None: ...


def open_destination(task: Task) -> Destination:
    """Checks all that can be checked without connecting."""
    if task.database is None:
        raise UserError(Message("task {task} has no <database> to publish to", task=task.id))
    kind = ClassDestination if task.database.class_name else SqlDestination
    return kind(task, task.database)


def try_database(task: Task) -> None:
    """Raises UserError unless the task's database lets it in. Nothing is written."""
    assert task.database
    with closing(SqlDestination(task, task.database)) as destination:
        try:
            destination.connect(prepared=False).close()
        except Unavailable as error:
            raise UserError(Message("the database cannot be reached: {cause}", cause=error)) from None


class SqlDestination:
    def __init__(self, task: Task, database: TaskDatabase) -> None:
        self.task, self.table_name = task, database.table
        self.url = database_url(database, task.folder)
        self.engine = _engine(self.url)
        self.setup = [statement for statement in map(parse_statement, database.statements) if is_setup(statement)]
        self._columns = columns_of(task) if database.table else {}
        self._table: MirrorTable | None = None

    def send(self, work: Sequence[Delivery], earlier: Sequence[RowKey] = ()) -> None:
        with self.connect() as connection:
            try:
                with connection.begin():
                    self._write(connection, work, earlier)
            except (SQLAlchemyError, ValueError) as error:
                cause = self._cause(error)
                if _LOCKED.search(cause):
                    raise Unavailable(cause) from None
                raise RecordRejected(cause, isinstance(error, IntegrityError | DataError | ValueError)) from None

    def lacking(self, keys: Iterable[RowKey]) -> list[RowKey]:
        """The rows that the <table> no longer has. Raises Unavailable."""
        with self.connect() as connection:
            assert self._table
            try:
                return self._table.lacking(connection, keys)
            except SQLAlchemyError as error:
                raise Unavailable(self._cause(error)) from None

    def is_empty(self) -> bool:
        """Whether no table that the statements fill has a row. Not where we may not look. Raises Unavailable."""
        statements = [step.statement for steps in steps_by_filter(self.task).values() for step in steps]
        tables = {table_in(one) for one in statements if one and one.verb in ("insert", "replace")}
        with self.connect() as connection:
            quote = connection.dialect.identifier_preparer.quote
            try:
                for table in tables:
                    folded = table.lower() if connection.dialect.name == "postgresql" else table
                    if connection.execute(
                        text(f"SELECT 1 FROM {'.'.join(map(quote, folded.split('.')))} LIMIT 1")
                    ).all():
                        return False
            except SQLAlchemyError as error:
                return len(tables) == 1 and folded == table and bool(_NO_TABLE.search(self._cause(error)))
        return bool(tables)

    def close(self) -> None:
        self.engine.dispose()

    def connect(self, prepared: bool = True) -> Connection:
        try:
            while prepared and self.setup:
                with self.engine.begin() as connection:
                    connection.execute(text(self.setup[0].sql))
                del self.setup[0]
            if prepared and self.table_name and not self._table:
                with self.engine.begin() as connection:
                    self._table = MirrorTable(self.task, self.table_name, connection)
            return self.engine.connect()
        except UnfitTable as error:
            raise Unavailable(words_of(error)) from None
        except (SQLAlchemyError, OSError, TypeError, ValueError) as error:  # drivers raise these for a bad option
            raise Unavailable(self._cause(error)) from None

    def _write(self, connection: Connection, work: Sequence[Delivery], earlier: Sequence[RowKey]) -> None:
        if self._table:
            rows = [
                (one.row_key or {}, {column: one.values[name] for column, name in self._columns.items()})
                for one in work
            ]
            self._table.replace(connection, earlier, rows)
        for one in work:
            if statement := one.step.statement:
                connection.execute(text(statement.sql), statement.parameters(one.values))

    def _cause(self, error: Exception) -> str:
        return _without([self.url.password], " ".join(str(getattr(error, "orig", None) or error).split()))


class ClassDestination:
    def __init__(self, task: Task, database: TaskDatabase) -> None:
        password = reveal(database.password)
        in_url = re.search(r"://[^:/@]*:(.+)@", reveal(database.url))
        self.secrets = [
            password,
            in_url[1] if in_url else None,
            *(reveal(one[0]) for one in REFERENCE.finditer(database.url)),
        ]
        revealed = replace(database, url=reveal(database.url), username=reveal(database.username), password=password)
        try:
            self.publisher: Publisher = make_instance(task, database.class_name, "publish", revealed)
        except UserError as error:
            raise UserError(_without(self.secrets, words_of(error))) from None

    def send(self, work: Sequence[Delivery], earlier: Sequence[RowKey] = ()) -> None:
        for one in work:
            try:
                self.publisher.publish({name: one.values[name] for name in one.step.names})
            except Exception as error:
                raise RecordRejected(_without(self.secrets, describe(error))) from None

    def close(self) -> None:
        getattr(self.publisher, "close", lambda: None)()


def _without(secrets: Sequence[str | None], message: str) -> str:
    hidden = message
    for secret in filter(None, secrets):
        hidden = hidden.replace(secret, "***")
    return message if hidden[:500] == message else hidden[:500]  # a Message stays one


def _engine(url: URL) -> Engine:
    try:
        driver = url.get_driver_name()
        options = {name: value for name, value in _timeouts(driver).items() if name not in url.query}
        engine = create_engine(url, connect_args=options, pool_pre_ping=True, hide_parameters=True)
    except ImportError as error:
        package = f"topicspider[{_EXTRAS[error.name]}]" if error.name in _EXTRAS else error.name
        raise UserError(
            Message(
                "publishing to {database} needs a driver: pip install '{package}'",
                database=url.get_backend_name(),
                package=package,
            )
        ) from None
    except (ArgumentError, ValueError):
        raise UserError(
            Message(
                "unknown database {drivername!r} or option: use sqlite, postgresql or mysql", drivername=url.drivername
            )
        ) from None
    if driver == "pysqlite":
        # sqlite3 begins a transaction by itself only before some kinds of statement.
        event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN IMMEDIATE"))
    elif url.get_backend_name() == "postgresql":
        # Set for each transaction, since connection poolers refuse start-up options.
        limits = f"SET LOCAL lock_timeout = '{LOCK_SECONDS}s'; SET LOCAL statement_timeout = '{STATEMENT_SECONDS}s'"
        event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(limits))
    return engine


def _timeouts(driver: str) -> dict[str, Any]:
    """A database that hangs must not hold a run open."""
    if driver == "pysqlite":
        return {"timeout": LOCK_SECONDS, "isolation_level": None}
    if driver == "psycopg":
        return {"connect_timeout": CONNECT_SECONDS, "client_encoding": "utf8"}
    if driver == "pymysql":
        waits = f"SET SESSION lock_wait_timeout={LOCK_SECONDS}, innodb_lock_wait_timeout={LOCK_SECONDS}"
        return {"connect_timeout": CONNECT_SECONDS, "read_timeout": STATEMENT_SECONDS, "init_command": waits}
    return {}
