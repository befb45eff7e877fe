"""The store that many workers share."""

import functools
import itertools
import logging
import re
import signal
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg

from topicspider.errors import ConnectionLost, StoreError
from topicspider.store.db.database import Database, Row, Values

logger = logging.getLogger(__name__)

_WRITER_LOCK = 0x746F706963
_PLACEHOLDER = re.compile(r"'[^']*'|NOT IN \?|IN \?|\?")
_PLACEHOLDERS = {"NOT IN ?": "<> ALL(%s)", "IN ?": "= ANY(%s)", "?": "%s"}
_cursor_numbers = itertools.count()


class Postgresql(Database):
    dialect = "postgresql"
    types = {"key": "BIGINT PRIMARY KEY", "bytes": "BYTEA", "real": "DOUBLE PRECISION", "without_rowid": ""}
    skip_locked = " FOR UPDATE SKIP LOCKED"

    def __init__(self, url: str, name: str, patience: float) -> None:
        """`name` is the URL without its password. A lost server is awaited for `patience` seconds.

        A URL that ends in `#word` keeps the crawl in a schema of that name, so that one database can hold several.
        """
        self._url, _, self._schema = url.partition("#")
        self._name, self._patience = name, patience
        if not re.fullmatch(r"[\w-]{0,63}", self._schema):
            raise StoreError(f"{name}: only letters, digits, - and _ may follow the #")
        if "@" in re.sub(r"^[^/]*//[^/@]*@", "", self._url).partition("?")[0]:  # errors would quote it as the host
            raise StoreError(f"{name}: write an @ in the password as %40, and a / as %2F")
        self._in_transaction = False
        try:
            self._connect()
        except psycopg.ProgrammingError:  # its message would quote the password
            raise StoreError(f"{name} is not a valid PostgreSQL URL") from None
        except psycopg.OperationalError as error:
            raise StoreError(f"cannot connect to {name}: {_first_line(error)}") from None

    def execute(self, sql: str, values: Values = ()) -> psycopg.Cursor:
        while True:
            try:
                with self._explained():
                    return self._connection.execute(_translate(sql), _without_nul(values))
            except ConnectionLost:
                if self._in_transaction:
                    raise
                self._reconnect()

    def execute_many(self, sql: str, rows: Iterable[Values]) -> None:
        values = [_without_nul(row) for row in rows]
        if values:
            with self.transaction(exclusive=False), self._explained():
                self._connection.cursor().executemany(_translate(sql), values)

    def stream(self, sql: str, values: Values = ()) -> Iterator[Row]:
        with self._explained(), self._connection.cursor(f"stream{next(_cursor_numbers)}", withhold=True) as cursor:
            cursor.itersize = 5000
            yield from cursor.execute(_translate(sql), values)

    @contextmanager
    def transaction(self, exclusive: bool = True) -> Iterator[None]:
        if self._in_transaction:
            yield
            return
        self.execute("BEGIN")
        self._in_transaction = True
        try:
            lock = _WRITER_LOCK + zlib.crc32(self._schema.encode())
            number = self.value("SELECT txid_current(), pg_advisory_xact_lock(?)", [lock]) if exclusive else None
            yield
            self._commit(number)
        except BaseException:
            if self._in_transaction and not self._connection.closed:
                self.execute("ROLLBACK")
            raise
        finally:
            self._in_transaction = False

    def tables(self) -> list[str]:
        return self.column("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")

    def make_room(self) -> None:
        if self._schema:
            self.execute(f'CREATE SCHEMA IF NOT EXISTS "{self._schema}"')

    def run_script(self, script: str) -> None:
        with self._explained():
            self._connection.execute(script)

    def close(self) -> None:
        self._connection.close()

    def now(self) -> float:
        return time.time() + self._clock_offset

    def _commit(self, number: int | None) -> None:
        """If the answer is lost, the server is asked later whether the transaction with this number stands."""
        try:
            self.execute("COMMIT")
        except ConnectionLost:
            self._in_transaction = not self._connection.closed
            if self._in_transaction or number is None or not self._stands(number):
                raise

    def _stands(self, number: int) -> bool:
        # A server that crashed may never have written the number down, and then refuses to look it up.
        with suppress(psycopg.errors.InvalidParameterValue):
            while (status := self.value("SELECT txid_status(?)", [number])) == "in progress":
                time.sleep(0.1)
            return status == "committed"
        return False

    def _connect(self) -> None:
        self._connection = psycopg.connect(
            self._url, autocommit=True, connect_timeout=10, keepalives_idle=30, client_encoding="utf8"
        )
        # A worker that freezes inside a commit must not hold the others up for long.
        self._connection.execute("SET idle_in_transaction_session_timeout = '60s'")
        if self._schema:
            self._connection.execute(f'SET search_path = "{self._schema}"')
        [(server_time,)] = self._connection.execute("SELECT extract(epoch FROM clock_timestamp())")
        self._clock_offset = float(server_time) - time.time()

    def _reconnect(self) -> None:
        deadline = time.monotonic() + self._patience
        on_interrupt = signal.getsignal(signal.SIGINT)  # Scrapy swaps it at Ctrl-C, and cannot act while this waits
        logger.warning("Lost the connection to %s; waiting for it to come back", self._name)
        while True:
            try:
                return self._connect()
            except psycopg.OperationalError as error:
                if time.monotonic() >= deadline or signal.getsignal(signal.SIGINT) != on_interrupt:
                    raise StoreError(f"cannot connect to {self._name}: {_first_line(error)}") from None
                time.sleep(1)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except psycopg.errors.DiskFull:
            raise StoreError(f"cannot use {self._name}: the disk is full; make room and run again") from None
        except psycopg.errors.InsufficientPrivilege as error:
            raise StoreError(f"cannot use {self._name}: {_first_line(error)}") from None
        except psycopg.Error as error:
            if self._connection.closed or isinstance(error, psycopg.errors.DeadlockDetected):
                raise ConnectionLost(f"lost the connection to {self._name}") from None
            raise


@functools.lru_cache(maxsize=512)
def _translate(sql: str) -> str:
    return _PLACEHOLDER.sub(lambda found: _PLACEHOLDERS.get(found[0], found[0]), sql.replace("%", "%%"))


def _without_nul(values: Values) -> list[Any]:
    return [value.replace("\0", "") if isinstance(value, str) else value for value in values]


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
