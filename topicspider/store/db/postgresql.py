"""The store that many workers share.

Inside a transaction, statements wait until one's answer is needed, and then go to the server in one round trip.
An optimistic transaction holds its writes back, and sends them with the lock, its guards and the commit.
Behind a pooler, which gives each transaction another session, nothing is left in a session.
"""

from __future__ import annotations

import functools
import itertools
import logging
import re
import signal
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from typing import Any

import psycopg

from topicspider.errors import ConnectionLost, StoreError
from topicspider.store.db.database import Database, Row, T, Values
from topicspider.store.db.postgresql_guards import RUN_SCRIPT, SET_SCRIPT, Read, guards, hashed
from topicspider.store.db.postgresql_rehearsal import Question, Rehearsal, question_of
from topicspider.wording.messages import Message

logger = logging.getLogger(__name__)
logging.getLogger("psycopg").setLevel(logging.ERROR)  # it would warn of the statements that follow a failed one

_WRITER_LOCK = 0x746F706963
# Under a stricter default, a transaction would not see what was committed while it waited for the lock.
_ISOLATION = "ISOLATION LEVEL READ COMMITTED"
_MOST_UNSENT = 5000  # rows
_LONGEST_SCRIPT = 50_000_000  # characters
_OPTIMISTIC_TRIES = 2
_MOST_REHEARSALS = 10
_PLACEHOLDER = re.compile(r"'[^']*'|NOT IN \?|IN \?|\?")
_PLACEHOLDERS = {"NOT IN ?": "<> ALL(%s)", "IN ?": "= ANY(%s)", "?": "%s"}
_cursor_numbers = itertools.count()
_interrupted = threading.Event()  # by Ctrl-C during a wait for the server, after which no connection waits for it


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
        self._asked: dict[Question, Values] | None = None  # while reading ahead
        self._answers: dict[Question, list[Row]] = {}
        self._may_rehearse = False
        self._rehearsal: Rehearsal | None = None
        self._rehearsed: dict[Question, Read] = {}
        self._unguarded: dict[Question, Read] = {}  # those of them that were used since the last statement
        self._last_ids: dict[str, int] = {}  # by table
        self._unsent: list[_Statement] = []
        self._held_back: list[_Statement] | None = None  # an optimistic transaction's lock, guards and writes
        self._is_optimistic = False  # whether queries overtake those
        self._unsent_rows = self.round_trips = self.conflicts = 0
        self.locked_round_trips = 0  # those that began with the lock held
        self._lock: _Statement | None = None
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

    def insert_from(self, table: str, rest: str, columns: Mapping[str, str], rows: Sequence[Values]) -> None:
        if rows:
            arrays = ", ".join(f"?::{self.types.get(kind, kind)}[]" for kind in columns.values())
            numbered = f"unnest({arrays}) WITH ORDINALITY numbered ({', '.join(columns)}, step)"
            new_id = f"(SELECT coalesce(max(id), 0) FROM {table}) + step"
            given = f"FROM (SELECT *, {new_id} AS new_id FROM {numbered}) given"
            sql = f"INSERT INTO {table} {rest.replace('FROM given', given)}"
            self.execute(sql, [_without_nul(one) for one in zip(*rows, strict=True)])

    def rows(self, sql: str, values: Values = ()) -> list[Row]:
        if self._rehearsal:
            return self._rehearsal.rows(sql, values)
        if self._answers or self._rehearsed or self._asked is not None:
            if (key := question_of(sql, values)) in self._answers:
                return list(self._answers[key])
            if key in self._rehearsed:
                return self._unguarded.setdefault(key, self._rehearsed[key]).rows
            if self._asked is not None:
                self._asked[key] = values
                return []
        return self._read_guarded([(sql, values)])[0] if self._is_optimistic else super().rows(sql, values)

    @contextmanager
    def read_ahead(self, preview: Callable[[], object], rounds: int = 1) -> Iterator[None]:
        try:
            for _ in range(rounds):
                with self.transaction(exclusive=False):
                    asked = self._asked = {}
                    preview()
                    queries = [(sql, values) for (sql, _), values in asked.items()]
                    if self._is_optimistic:
                        self._answers |= zip(asked, self._read_guarded(queries), strict=True)
                        continue
                    cursors = [self.execute(*query) for query in queries]
                self._answers |= {key: cursor.fetchall() for key, cursor in zip(asked, cursors, strict=True)}
            self._asked = None
            yield
        finally:
            self._asked, self._answers = None, {}

    def rehearse(self, steps: Sequence[Callable[[], object]]) -> None:
        self._rehearsed = {}
        for _ in range(_MOST_REHEARSALS if self._may_rehearse else 0):
            rehearsal, last_ids = Rehearsal(self._rehearsed), dict(self._last_ids)
            self._rehearsal = rehearsal
            try:
                rehearsal.run(steps)
            finally:
                self._rehearsal, self._last_ids = None, last_ids
            if not rehearsal.asked:
                return
            self._rehearsed |= zip(rehearsal.asked, self._read(list(rehearsal.asked.values())), strict=True)

    def take_id(self, table: str) -> int:
        self._last_ids[table] = self._last_ids[table] + 1 if table in self._last_ids else self.next_id(table)
        return self._last_ids[table]

    def prefer_indexes(self) -> None:
        self._add("SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)", [()], True)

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
            self.execute(f"BEGIN {_ISOLATION}")
            for setting in self._settings if self._is_pooled else ():
                self.execute(f"SET LOCAL {setting}")
            number = self.execute("SELECT txid_current()") if exclusive else None
            if exclusive:
                lock = _WRITER_LOCK + zlib.crc32(self._schema.encode())
                self._lock = self.execute("SELECT pg_advisory_xact_lock(?)", [lock])
            yield
            self._commit(number)
        except BaseException:
            self._unsent, self._unsent_rows = [], 0
            if not self._connection.closed:
                with self._explained():
                    self._connection.rollback()
            raise
        finally:
            self._in_transaction = self._has_begun = self._is_optimistic = self._may_rehearse = False
            self._held_back = self._lock = None
            self._rehearsed, self._unguarded, self._last_ids = {}, {}, {}

    def optimistically(self, work: Callable[[], T]) -> T:
        for tries in range(0 if self._in_transaction else _OPTIMISTIC_TRIES):
            try:
                with self.transaction():
                    self._held_back, self._is_optimistic = [self._unsent.pop()], True  # the lock
                    self._may_rehearse = not tries  # the work may have needed to see its own writes
                    return work()
            except StoreError:
                raise
            except Exception as error:  # a guard's, or one from answers that do not fit together; a true one recurs
                logger.debug("Repeating a transaction: %s", _first_line(error))
                self.conflicts += 1
        return super().optimistically(work)

    def end_optimism(self) -> None:
        if self._rehearsal:
            self._rehearsal.stop()
        self._is_optimistic, self._rehearsed = False, {}

    def tables(self) -> list[str]:
        return self.column("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")

    def make_room(self) -> None:
        if self._schema:
            self.execute(f'CREATE SCHEMA IF NOT EXISTS "{self._schema}"')

    def forbid_writing(self) -> None:
        setting = "transaction_read_only = on" if self._is_pooled else "default_transaction_read_only = on"
        self._settings.append(setting)
        if not self._is_pooled:
            self.execute(f"SET {setting}")

    def run_script(self, script: str) -> None:
        self._send()
        with self._explained():
            self._connection.execute(script)

    def close(self) -> None:
        self._connection.close()

    def now(self) -> float:
        return time.time() + self._clock_offset

    def _add(self, sql: str, rows: list[Values], overtakes: bool = False) -> _Statement:
        """One that `overtakes` goes ahead of those that are held back."""
        if self._rehearsal:
            self._rehearsal.count()
            return _Statement(sql, [], self._rehearsal.stop)
        self._guard_rehearsed()
        send = self._send_unsent if overtakes else self._send
        statement = _Statement(_translate(sql), [_without_nul(row) for row in rows], send)
        if self._held_back is not None and not overtakes:
            self._held_back.append(statement)
            return statement
        self._unsent.append(statement)
        self._unsent_rows += len(rows)
        if not self._in_transaction or self._unsent_rows > _MOST_UNSENT:
            send()
        return statement

    def _read_guarded(self, queries: list[tuple[str, Values]]) -> list[list[Row]]:
        self._guard(reads := self._read(queries))
        return [read.rows for read in reads]

    def _read(self, queries: list[tuple[str, Values]]) -> list[Read]:
        cursors = [self._add(hashed(sql), [values], overtakes=self._is_optimistic) for sql, values in queries]
        return [Read(*query, cursor.fetchall()) for query, cursor in zip(queries, cursors, strict=True)]

    def _guard(self, reads: list[Read]) -> None:
        for guard in guards(reads):
            self.execute(*guard)

    def _guard_rehearsed(self) -> None:
        if self._unguarded:
            reads, self._unguarded = list(self._unguarded.values()), {}
            self._guard(reads)

    def _pack_held_back(self) -> None:
        """Makes one script of them. Their answers cannot be read."""
        spell_out = psycopg.ClientCursor(self._connection).mogrify
        script = ";\n".join(spell_out(one.sql, row) for one in self._held_back or () for row in one.rows)
        if len(script) <= _LONGEST_SCRIPT:
            self._held_back = []
            self.execute(SET_SCRIPT, [script])
            self.execute(RUN_SCRIPT)

    def _send(self) -> None:
        self._unsent += self._held_back or []
        self._held_back, self._is_optimistic = None, False
        self._send_unsent()

    def _send_unsent(self) -> None:
        statements, self._unsent, self._unsent_rows = self._unsent, [], 0
        while statements:
            on_interrupt = signal.getsignal(signal.SIGINT)  # a pooler makes the statements themselves wait
            try:
                with self._explained():
                    self._run(statements)
            except ConnectionLost:
                if self._has_begun or (self._in_transaction and not self._connection.closed):
                    raise
                self._reconnect(on_interrupt)
            else:
                self._has_begun = self._in_transaction
                return

    def _run(self, statements: list[_Statement]) -> None:
        self.round_trips += 1
        self.locked_round_trips += bool(self._lock and self._lock.cursor)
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
        self._guard_rehearsed()
        if self._held_back:
            self._pack_held_back()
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
            settings = [*self._settings, f"SESSION CHARACTERISTICS AS TRANSACTION {_ISOLATION}"]
            connection.execute("; ".join(f"SET {setting}" for setting in settings))

    def _reconnect(self, on_interrupt: object) -> None:
        """`on_interrupt` is the handler from before the wait. Scrapy swaps it at Ctrl-C, and cannot act meanwhile."""
        self._connection.close()
        deadline = time.monotonic() + self._patience
        cause: str = Message("lost the connection to {name}", name=self._name)
        if self._patience and not _is_interrupted(on_interrupt):
            logger.warning("Lost the connection to %s; waiting for it to come back", self._name)
        while not _is_interrupted(on_interrupt):
            try:
                return self._connect()
            except psycopg.OperationalError as error:
                cause = Message("cannot connect to {name}: {cause}", name=self._name, cause=_first_line(error))
            if time.monotonic() >= deadline:
                break
            time.sleep(1)
        self._patience = 0  # or each statement of the run's end would wait anew
        raise StoreError(cause)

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
            # A server's last words may arrive before the end of its connection, and cut a pipeline short.
            if error.diag.severity_nonlocalized == "FATAL" or self._connection.pgconn.pipeline_status:
                self._connection.close()
            if self._connection.closed or isinstance(error, psycopg.errors.DeadlockDetected):
                raise ConnectionLost(Message("lost the connection to {name}", name=self._name)) from None
            raise


@functools.lru_cache(maxsize=512)
def _translate(sql: str) -> str:
    return _PLACEHOLDER.sub(lambda found: _PLACEHOLDERS.get(found[0], found[0]), sql.replace("%", "%%"))


def _is_interrupted(earlier_handler: object) -> bool:
    if signal.getsignal(signal.SIGINT) != earlier_handler:
        _interrupted.set()
    return _interrupted.is_set()


def _without_nul(values: Values) -> list[Any]:
    return [value.replace("\0", "") if isinstance(value, str) else value for value in values]


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
