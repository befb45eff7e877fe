"""The store that many workers share.

Inside a transaction, statements wait until one's answer is needed, and then go to the server in one round trip.
Behind a pooler, which gives each transaction another session, nothing is left in a session.
"""

from __future__ import annotations

import functools
import itertools
import logging
import re
import signal
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from typing import Any

import psycopg

from topicspider.errors import ConnectionLost, StoreError
from topicspider.store.db.database import Database, Row, Values
from topicspider.wording.messages import Message

logger = logging.getLogger(__name__)
logging.getLogger("psycopg").setLevel(logging.ERROR)  # it would warn of the statements that follow a failed one

_WRITER_LOCK = 0x746F706963
_MOST_UNSENT = 5000  # rows
_PLACEHOLDER = re.compile(r"'[^']*'|NOT IN \?|IN \?|\?")
_PLACEHOLDERS = {"NOT IN ?": "<> ALL(%s)", "IN ?": "= ANY(%s)", "?": "%s"}
_cursor_numbers = itertools.count()


class _Statement:
    """Stands for its cursor. Using that sends the statement, with all that wait beside it."""

    def __init__(self, sql: str, rows: list[list[Any]], send: Callable[[], None]) -> None:
        self.sql, self.rows, self._send = sql, rows, send
        self.cursor: psycopg.Cursor | None = None

    def __getattr__(self, name: str) -> Any:
        if self.cursor is None:
            self._send()
        return getattr(self.cursor, name)


class Postgresql(Database):
    dialect = "postgresql"
    types = {"key": "BIGINT PRIMARY KEY", "bytes": "BYTEA", "real": "DOUBLE PRECISION", "without_rowid": ""}
    skip_locked = " FOR UPDATE SKIP LOCKED"
    is_remote = True

    def __init__(self, url: str, name: str, patience: float) -> None:
        """`name` is the URL without its password. A lost server is awaited for `patience` seconds.

        A URL that ends in `#word` keeps the crawl in a schema of that name, so that one database can hold several.
        """
        self._url, _, self._schema = url.partition("#")
        self._name, self._patience = name, patience
        if not re.fullmatch(r"[\w-]{0,63}", self._schema):
            raise StoreError(Message("{name}: only letters, digits, - and _ may follow the #", name=name))
        if "@" in re.sub(r"^[^/]*//[^/@]*@", "", self._url).partition("?")[0]:  # errors would quote it as the host
            raise StoreError(Message("{name}: write an @ in the password as %40, and a / as %2F", name=name))
        # A worker that freezes inside a commit must not hold the others up for long.
        self._settings = ["idle_in_transaction_session_timeout = '60s'"]
        self._settings += [f'search_path = "{self._schema}"'] if self._schema else []
        self._in_transaction = self._has_begun = False  # the second, as the server sees it
        self._asked: dict[tuple[str, str], _Statement] | None = None  # while reading ahead
        self._answers: dict[tuple[str, str], list[Row]] = {}  # by a query and its values
        self._unsent: list[_Statement] = []
        self._unsent_rows = self.round_trips = 0
        try:
            self._connect()
        except psycopg.ProgrammingError:  # its message would quote the password
            raise StoreError(Message("{name} is not a valid PostgreSQL URL", name=name)) from None
        except psycopg.OperationalError as error:
            raise StoreError(
                Message("cannot connect to {name}: {cause}", name=name, cause=_first_line(error))
            ) from None

    def execute(self, sql: str, values: Values = ()) -> Any:
        if self._is_pooled and not self._in_transaction:
            with self.transaction(exclusive=False):
                return self._add(sql, [values])
        return self._add(sql, [values])

    def execute_many(self, sql: str, rows: Iterable[Values]) -> None:
        if rows := list(rows):
            with self.transaction(exclusive=False):
                self._add(sql, rows)

    def rows(self, sql: str, values: Values = ()) -> list[Row]:
        if self._asked is None and not self._answers:
            return super().rows(sql, values)
        if (key := (sql, repr(values))) in self._answers:
            return list(self._answers[key])
        if self._asked is None:
            return super().rows(sql, values)
        if key not in self._asked:
            self._asked[key] = self.execute(sql, values)
        return []

    @contextmanager
    def read_ahead(self, preview: Callable[[], object], rounds: int = 1) -> Iterator[None]:
        try:
            for _ in range(rounds):
                with self.transaction(exclusive=False):
                    asked = self._asked = {}
                    preview()
                self._answers |= {key: statement.fetchall() for key, statement in asked.items()}
            self._asked = None
            yield
        finally:
            self._asked, self._answers = None, {}

    def prefer_indexes(self) -> None:
        self.execute("SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)")

    def forget_read_ahead(self) -> None:
        self._answers = {}

    def stream(self, sql: str, values: Values = ()) -> Iterator[Row]:
        if self._is_pooled and not self._in_transaction:  # a cursor cannot outlast its transaction there
            other = Postgresql(f"{self._url}#{self._schema}", self._name, self._patience)
            with closing(other), other.transaction(exclusive=False):
                other.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
                yield from other.stream(sql, values)
            return
        self._send()
        name = f"stream{next(_cursor_numbers)}"
        with self._explained(), self._connection.cursor(name, withhold=not self._is_pooled) as cursor:
            cursor.itersize = 5000
            yield from cursor.execute(_translate(sql), values)

    @contextmanager
    def transaction(self, exclusive: bool = True) -> Iterator[None]:
        if self._in_transaction:
            yield
            return
        self._in_transaction = True
        try:
            self.execute("BEGIN")
            for setting in self._settings if self._is_pooled else ():
                self.execute(f"SET LOCAL {setting}")
            lock = _WRITER_LOCK + zlib.crc32(self._schema.encode())
            number = self.execute("SELECT txid_current(), pg_advisory_xact_lock(?)", [lock]) if exclusive else None
            yield
            self._commit(number)
        except BaseException:
            self._unsent, self._unsent_rows = [], 0
            if not self._connection.closed:
                with self._explained():
                    self._connection.rollback()
            raise
        finally:
            self._in_transaction = self._has_begun = False

    def tables(self) -> list[str]:
        return self.column("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")

    def make_room(self) -> None:
        if self._schema:
            self.execute(f'CREATE SCHEMA IF NOT EXISTS "{self._schema}"')

    def run_script(self, script: str) -> None:
        self._send()
        with self._explained():
            self._connection.execute(script)

    def close(self) -> None:
        self._connection.close()

    def now(self) -> float:
        return time.time() + self._clock_offset

    def _add(self, sql: str, rows: list[Values]) -> _Statement:
        statement = _Statement(_translate(sql), [_without_nul(row) for row in rows], self._send)
        self._unsent.append(statement)
        self._unsent_rows += len(rows)
        if not self._in_transaction or self._unsent_rows > _MOST_UNSENT:
            self._send()
        return statement

    def _send(self) -> None:
        statements, self._unsent, self._unsent_rows = self._unsent, [], 0
        while statements:
            try:
                with self._explained():
                    self._run(statements)
            except ConnectionLost:
                if self._has_begun or (self._in_transaction and not self._connection.closed):
                    raise
                self._reconnect()
            else:
                self._has_begun = self._in_transaction
                return

    def _run(self, statements: list[_Statement]) -> None:
        self.round_trips += 1
        is_single = len(statements) == 1 and len(statements[0].rows) == 1
        with nullcontext() if is_single else self._connection.pipeline():
            for statement in statements:
                statement.cursor = cursor = self._connection.cursor()
                if len(statement.rows) == 1:
                    cursor.execute(statement.sql, statement.rows[0])
                else:
                    cursor.executemany(statement.sql, statement.rows)

    def _commit(self, number: _Statement | None) -> None:
        """If the answer is lost, the server is asked later whether the transaction with this number stands."""
        known = number.fetchone()[0] if number and self._has_begun else None
        try:
            self.execute("COMMIT")
            self._send()
        except ConnectionLost:
            if known is None or not self._connection.closed:
                raise
            self._in_transaction = self._has_begun = False
            if not self._stands(known):
                raise

    def _stands(self, number: int) -> bool:
        # A server that crashed may never have written the number down, and then refuses to look it up.
        with suppress(psycopg.errors.InvalidParameterValue):
            while (status := self.value("SELECT txid_status(?)", [number])) == "in progress":
                time.sleep(0.1)
            return status == "committed"
        return False

    def _connect(self) -> None:
        self._connection = connection = psycopg.connect(
            self._url, autocommit=True, connect_timeout=10, keepalives_idle=30, client_encoding="utf8"
        )
        [(server_time, process)] = connection.execute("SELECT extract(epoch FROM clock_timestamp()), pg_backend_pid()")
        self._clock_offset = float(server_time) - time.time()
        self._is_pooled = process != connection.info.backend_pid  # a pooler greets with a made-up number
        if self._is_pooled:
            connection.prepare_threshold = None
        else:
            connection.execute("; ".join(f"SET {setting}" for setting in self._settings))

    def _reconnect(self) -> None:
        deadline = time.monotonic() + self._patience
        on_interrupt = signal.getsignal(signal.SIGINT)  # Scrapy swaps it at Ctrl-C, and cannot act while this waits
        logger.warning("Lost the connection to %s; waiting for it to come back", self._name)
        while True:
            try:
                return self._connect()
            except psycopg.OperationalError as error:
                if time.monotonic() >= deadline or signal.getsignal(signal.SIGINT) != on_interrupt:
                    raise StoreError(
                        Message("cannot connect to {name}: {cause}", name=self._name, cause=_first_line(error))
                    ) from None
                time.sleep(1)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except psycopg.errors.DiskFull:
            raise StoreError(
                Message("cannot use {name}: the disk is full; make room and run again", name=self._name)
            ) from None
        except psycopg.errors.InsufficientPrivilege as error:
            raise StoreError(Message("cannot use {name}: {cause}", name=self._name, cause=_first_line(error))) from None
        except psycopg.Error as error:
            if self._connection.closed or isinstance(error, psycopg.errors.DeadlockDetected):
                raise ConnectionLost(Message("lost the connection to {name}", name=self._name)) from None
            raise


@functools.lru_cache(maxsize=512)
def _translate(sql: str) -> str:
    return _PLACEHOLDER.sub(lambda found: _PLACEHOLDERS.get(found[0], found[0]), sql.replace("%", "%%"))


def _without_nul(values: Values) -> list[Any]:
    return [value.replace("\0", "") if isinstance(value, str) else value for value in values]


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
