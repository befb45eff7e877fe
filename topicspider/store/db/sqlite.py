"""The default store: one file, written ahead, so that readers never wait for the crawl."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from topicspider.errors import StoreError
from topicspider.store.db.database import Database, Row, Values
from topicspider.wording.messages import Message

_OLDEST_VERSION = (3, 34)  # Debian 11 and RHEL 9 have it
_BUSY_SECONDS = 120
_CAUSES = {
    sqlite3.SQLITE_FULL: Message("the disk is full; make room and run the same command again"),
    sqlite3.SQLITE_IOERR: Message("the disk is full or failing; make room and run the same command again"),
    sqlite3.SQLITE_CANTOPEN: Message("it cannot be opened"),
    sqlite3.SQLITE_READONLY: Message("it is read-only"),
    sqlite3.SQLITE_NOTADB: Message("it is not a crawl database"),
    sqlite3.SQLITE_CORRUPT: Message("it is damaged"),
    sqlite3.SQLITE_BUSY: Message("another program keeps it locked"),
}


class Sqlite(Database):
    dialect = "sqlite"
    types = {"key": "INTEGER PRIMARY KEY", "bytes": "BLOB", "real": "REAL", "without_rowid": "WITHOUT ROWID"}

    def __init__(self, path: Path) -> None:
        if sqlite3.sqlite_version_info < _OLDEST_VERSION:
            raise StoreError(
                Message(
                    "this Python has SQLite {names}, and topicspider needs 3.34 or later: use a newer build of"
                    " Python, such as conda-forge's",
                    names=".".join(map(str, sqlite3.sqlite_version_info)),
                )
            )
        self.path = path
        try:
            self._connection = sqlite3.connect(path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        except sqlite3.Error as error:
            raise self._explained(error) from error
        self.execute("PRAGMA journal_mode = WAL")
        # With WAL this survives any crash whole. A power cut can undo the last commits, which are then fetched again.
        self.execute("PRAGMA synchronous = NORMAL")
        self.execute("PRAGMA cache_size = -48000")
        self.execute("PRAGMA wal_autocheckpoint = 16000")
        self.execute("PRAGMA journal_size_limit = 134217728")

    def execute(self, sql: str, values: Values = ()) -> sqlite3.Cursor:
        if "IN ?" in sql:
            sql = sql.replace("IN ?", "IN (SELECT value FROM json_each(?))")
            values = [json.dumps(value) if isinstance(value, list) else value for value in values]
        try:
            return self._connection.execute(sql, values)
        except sqlite3.Error as error:
            raise self._explained(error) from None

    def execute_many(self, sql: str, rows: Iterable[Values]) -> None:
        try:
            self._connection.executemany(sql, rows)
        except sqlite3.Error as error:
            raise self._explained(error) from None

    def insert_from(self, table: str, rest: str, columns: Mapping[str, str], rows: Sequence[Values]) -> None:
        # SQLite fills the id in. If the SELECT read it from the table, each row would go through a temporary one.
        given = f"FROM (SELECT {', '.join(f'? AS {name}' for name in columns)}, NULL AS new_id) given"
        self.execute_many(f"INSERT INTO {table} {rest.replace('FROM given', given)}", rows)

    def stream(self, sql: str, values: Values = ()) -> Iterator[Row]:
        return self.execute(sql, values)

    @contextmanager
    def transaction(self, exclusive: bool = True) -> Iterator[None]:
        if self._connection.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.execute("COMMIT")
        except BaseException:
            self._connection.rollback()
            raise

    def tables(self) -> list[str]:
        return self.column("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'")

    def forbid_writing(self) -> None:
        self.execute("PRAGMA query_only = 1")

    def run_script(self, script: str) -> None:
        statement = ""  # executescript() would commit first
        for line in script.splitlines(keepends=True):
            statement += line
            if sqlite3.complete_statement(statement):
                self.execute(statement)
                statement = ""

    def close(self) -> None:
        self._connection.close()

    def _explained(self, error: sqlite3.Error) -> Exception:
        cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        return StoreError(Message("cannot use {path}: {cause}", path=self.path, cause=cause)) if cause else error
