"""One small interface over SQLite and PostgreSQL, so that every query is written once.

Queries use `?` for a value, and `IN ?` for a list of values.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar

Row = tuple[Any, ...]
Values = Sequence[Any]
T = TypeVar("T")


class Database(ABC):
    dialect: str
    types: dict[str, str]  # what the schema files' {placeholders} stand for
    skip_locked = ""  # ends a SELECT whose row this transaction is about to claim
    is_remote = False  # whether each answer that is waited for costs a round trip

    @abstractmethod
    def execute(self, sql: str, values: Values = ()) -> Any:
        """Runs one statement and returns its cursor. Outside a transaction it is committed at once.

        Inside one, a server may get it only when this cursor or a later one is read, or with the commit.
        """

    @abstractmethod
    def execute_many(self, sql: str, rows: Iterable[Values]) -> None: ...

    @abstractmethod
    def insert_from(self, table: str, rest: str, columns: Mapping[str, str], rows: Sequence[Values]) -> None:
        """Runs `INSERT INTO table rest`, which selects `FROM given`, a table of `rows` with these names and types.

        A further column, `new_id`, gives each row an id above the table's highest.
        """

    @abstractmethod
    def stream(self, sql: str, values: Values = ()) -> Iterator[Row]:
        """Yields a result of any size in bounded memory."""

    @abstractmethod
    def transaction(self, exclusive: bool = True) -> AbstractContextManager[None]:
        """All or nothing. Exclusive transactions run one at a time, across all processes.

        A transaction inside another is simply part of it.
        """

    def optimistically(self, work: Callable[[], T]) -> T:
        """Runs `work` as an exclusive transaction would, perhaps several times, but keeps no one waiting meanwhile.

        A server answers its queries with no lock, and so without its writes, which wait for the commit. If an answer
        proves untrue at its place among those writes, all is done again, in the end under the lock.
        """
        with self.transaction():
            return work()

    def end_optimism(self) -> None:  # noqa: B027
        """For queries that depend on the transaction's own writes. The next one takes the lock, until the commit.

        What a rehearsal has fetched is dropped, and a step that is being rehearsed ends here.
        """

    @abstractmethod
    def tables(self) -> list[str]: ...

    @abstractmethod
    def run_script(self, script: str) -> None:
        """Runs a schema file inside the current transaction."""

    @abstractmethod
    def forbid_writing(self) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    def make_room(self) -> None:  # noqa: B027
        """Prepares the place for a new crawl's tables."""

    def read_ahead(self, preview: Callable[[], object], rounds: int = 1) -> AbstractContextManager[None]:
        """Gets the answers to all that `preview` asks in one round trip. A file needs no such thing.

        Inside the block, the same queries get those answers, whatever has been written since. `preview` only reads,
        and its queries come back empty, unless an earlier one of the `rounds` has answered them.
        """
        return nullcontext()

    def rehearse(self, steps: Sequence[Callable[[], object]]) -> None:  # noqa: B027
        """Inside `optimistically`, gets in a few round trips the answers that the steps will want when they run.

        Each step is tried several times with its writes dropped, so it must change nothing in memory. An answer is
        checked at the place where it is used, so a wrong one costs a second try and no more.
        """

    def run_together(self, steps: Sequence[Callable[[], object]]) -> None:
        """Rehearses and runs them, in one optimistic transaction."""

        def work() -> None:
            self.rehearse(steps)
            for step in steps:
                step()

        self.optimistically(work)

    def prefer_indexes(self) -> None:  # noqa: B027
        """For the rest of a transaction that touches few rows. A plan made while a table was small would scan it."""

    def forget_read_ahead(self) -> None:  # noqa: B027
        """For a write that may have made those answers untrue."""

    def now(self) -> float:
        """Seconds since the epoch, by a clock that all workers share."""
        return time.time()

    def rows(self, sql: str, values: Values = ()) -> list[Row]:
        return list(self.execute(sql, values).fetchall())

    def rows_of_each(self, sql: str, all_values: Sequence[Values]) -> list[list[Row]]:
        """Runs one query with several sets of values, in one round trip."""
        return [list(cursor.fetchall()) for cursor in self._cursors((sql, values) for values in all_values)]

    def dicts_of_each(self, queries: Iterable[str], values: Values) -> list[list[dict[str, Any]]]:
        """Runs several queries with the same values, in one round trip."""
        return [_dicts(cursor) for cursor in self._cursors((sql, values) for sql in queries)]

    def _cursors(self, queries: Iterable[tuple[str, Values]]) -> list[Any]:
        with self.transaction(exclusive=False) if self.is_remote else nullcontext():
            return [self.execute(*query) for query in queries]

    def row(self, sql: str, values: Values = ()) -> Row | None:
        return next(iter(self.rows(sql, values)), None)

    def value(self, sql: str, values: Values = ()) -> Any:
        row = self.row(sql, values)
        return row[0] if row else None

    def column(self, sql: str, values: Values = ()) -> list[Any]:
        return [row[0] for row in self.rows(sql, values)]

    def dicts(self, sql: str, values: Values = ()) -> list[dict[str, Any]]:
        return _dicts(self.execute(sql, values))

    def named_rows(self, names: Sequence[str], rest: str, values: Values = ()) -> list[dict[str, Any]]:
        """`SELECT names rest`, as `dicts` gives it. It needs no cursor, so it can be read ahead or rehearsed."""
        return [dict(zip(names, row, strict=True)) for row in self.rows(f"SELECT {', '.join(names)} {rest}", values)]

    def upsert(self, table: str, key: str, row: dict[str, Any]) -> None:
        updates = ", ".join(f"{name} = excluded.{name}" for name in row if name != key)
        self.execute(
            f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
            f" ON CONFLICT ({key}) DO UPDATE SET {updates}",
            list(row.values()),
        )

    def next_id(self, table: str) -> int:
        """A free id, which holds until the exclusive transaction around this call ends."""
        return int(self.value(f"SELECT coalesce(max(id), 0) + 1 FROM {table}"))

    def take_id(self, table: str) -> int:
        """For a row that is inserted at once, in a table that gets all ids this way. A server is asked only once."""
        return self.next_id(table)


def _dicts(cursor: Any) -> list[dict[str, Any]]:
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]
