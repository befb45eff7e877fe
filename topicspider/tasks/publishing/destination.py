"""Delivers a record to the user's database, or to the user's publisher class."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol

from sqlalchemy import URL, Connection, Engine, create_engine, event, text
from sqlalchemy.exc import ArgumentError, DataError, IntegrityError, SQLAlchemyError

from topicspider.errors import UserError
from topicspider.tasks.run.extensions import Publisher, describe, make_instance
from topicspider.tasks.spec.database_url import database_url
from topicspider.tasks.spec.model import REFERENCE, Task, TaskDatabase, reveal
from topicspider.tasks.spec.statements import parse_statement
from topicspider.tasks.spec.steps import PublishStep, is_setup

CONNECT_SECONDS = 10
LOCK_SECONDS = 10
STATEMENT_SECONDS = 120
_LOCKED = re.compile(r"database is locked|lock timeout|lock wait timeout", re.IGNORECASE)
_EXTRAS = {"psycopg": "postgresql", "pymysql": "mysql"}

Work = Sequence[tuple[PublishStep, Mapping[str, str | None]]]


class RecordRejected(Exception):
    """This record was not taken; the next one may be."""

    def __init__(self, cause: str, blames_values: bool = False) -> None:
        super().__init__(cause)
        self.blames_values = blames_values


class Unavailable(Exception):
    """No record can be delivered now."""


class Destination(Protocol):
    def send(self, work: Work) -> None:
        """Delivers all of one record's work or none of it. Raises RecordRejected or Unavailable."""

    def close(self) -> None: ...


def open_destination(task: Task) -> Destination:
    """Checks all that can be checked without connecting."""
    if task.database is None:
        raise UserError(f"task {task.id} has no <database> to publish to")
    kind = ClassDestination if task.database.class_name else SqlDestination
    return kind(task, task.database)


class SqlDestination:
    def __init__(self, task: Task, database: TaskDatabase) -> None:
        self.url = database_url(database, task.folder)
        self.engine = _engine(self.url)
        self.setup = [statement for statement in map(parse_statement, database.statements) if is_setup(statement)]

    def send(self, work: Work) -> None:
        with self._connect() as connection:
            try:
                with connection.begin():
                    for step, values in work:
                        assert step.statement
                        connection.execute(text(step.statement.sql), step.statement.parameters(values))
            except (SQLAlchemyError, ValueError) as error:
                cause = self._cause(error)
                if _LOCKED.search(cause):
                    raise Unavailable(cause) from None
                raise RecordRejected(cause, isinstance(error, IntegrityError | DataError | ValueError)) from None

    def close(self) -> None:
        self.engine.dispose()

    def _connect(self) -> Connection:
        try:
            while self.setup:
                with self.engine.begin() as connection:
                    connection.execute(text(self.setup[0].sql))
                del self.setup[0]
            return self.engine.connect()
        except (SQLAlchemyError, OSError, TypeError, ValueError) as error:  # drivers raise these for a bad option
            raise Unavailable(self._cause(error)) from None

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
            raise UserError(_without(self.secrets, str(error))) from None

    def send(self, work: Work) -> None:
        for step, values in work:
            try:
                self.publisher.publish({name: values[name] for name in step.names})
            except Exception as error:
                raise RecordRejected(_without(self.secrets, describe(error))) from None

    def close(self) -> None:
        getattr(self.publisher, "close", lambda: None)()


def _without(secrets: Sequence[str | None], message: str) -> str:
    for secret in filter(None, secrets):
        message = message.replace(secret, "***")
    return message[:500]


def _engine(url: URL) -> Engine:
    try:
        driver = url.get_driver_name()
        options = {name: value for name, value in _timeouts(driver).items() if name not in url.query}
        engine = create_engine(url, connect_args=options, pool_pre_ping=True, hide_parameters=True)
    except ImportError as error:
        package = f"topicspider[{_EXTRAS[error.name]}]" if error.name in _EXTRAS else error.name
        raise UserError(f"publishing to {url.get_backend_name()} needs a driver: pip install '{package}'") from None
    except (ArgumentError, ValueError):
        raise UserError(f"unknown database {url.drivername!r} or option: use sqlite, postgresql or mysql") from None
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
