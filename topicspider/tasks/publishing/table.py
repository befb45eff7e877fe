"""The SQL that keeps a <table> equal to the records.

A row is found by its identifying columns and updated, or else inserted. That needs no unique key, so it also works on
a table that the user made, and leaves the user's own columns alone.
"""

from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import Connection, CursorResult, inspect, text

from topicspider.store.tasks.sent import RowKey
from topicspider.tasks.spec.model import KEPT, Task
from topicspider.tasks.spec.statements import ASSOCIATES
from topicspider.tasks.spec.steps import digest
from topicspider.tasks.spec.tables import columns_of
from topicspider.wording.messages import Message

Row = Mapping[str, str | None]  # by column


class UnfitTable(Exception):
    """The table is the user's own, and lacks a column."""


class MirrorTable:
    def __init__(self, task: Task, name: str, connection: Connection) -> None:
        """Makes the table, or adds the columns that it lacks."""
        self._dialect, self._quote = connection.dialect.name, connection.dialect.identifier_preparer.quote_identifier
        self._parts = (name.lower() if self._dialect == "postgresql" else name).split(".")  # as if it were not quoted
        self._name = ".".join(map(self._quote, self._parts))
        self._wanted = columns_of(task)
        self._columns = self._existing_columns(connection)
        if not self._columns:
            columns = ", ".join(map(self._definition, self._wanted))
            charset = " CHARACTER SET utf8mb4" if self._dialect == "mysql" else ""
            connection.execute(text(f"CREATE TABLE IF NOT EXISTS {self._name} ({columns}){charset}"))
            self._columns = set(self._wanted)
        self._is_ours = ASSOCIATES in self._columns
        for column in [one for one in self._wanted if one not in self._columns and one != ASSOCIATES]:
            if not self._is_ours:
                raise UnfitTable(Message("the table {table} has no column {column}", table=name, column=column))
            connection.execute(text(f"ALTER TABLE {self._name} ADD COLUMN {self._definition(column)}"))
            self._columns.add(column)
        if self._is_ours:
            identifying = (*task.identifying_keys, f"{KEPT}.url", *self._wanted.values())
            self._index(connection, next(one for key in identifying for one, its in self._wanted.items() if its == key))

    def replace(self, connection: Connection, earlier: Iterable[RowKey], rows: Sequence[tuple[RowKey, Row]]) -> None:
        """Puts `rows` in the place of a record's `earlier` ones."""
        keys = [key for key, _ in rows]
        spare = [key for key in earlier if key not in keys and key.keys() <= self._columns]
        for key, row in rows:  # a row that was written before there were such identifying columns has them empty
            spare = [dict.fromkeys(key) | old if old.items() <= row.items() else old for old in spare]
        spare = [old for old in spare if not any(old.items() <= row.items() for _, row in rows)]
        for key, whole in rows:
            row = {column: value for column, value in whole.items() if column in self._columns}
            found = self._update(connection, key, row)
            while not found and spare:
                found = self._update(connection, spare.pop(), row)
            if found > 1 and self._is_ours:  # as plain inserts left it
                self._where(connection, f"DELETE FROM {self._name}", key)
                found = 0
            if not found:
                columns, marks = ", ".join(map(self._quote, row)), ", ".join(f":v{n}" for n in range(len(row)))
                connection.execute(text(f"INSERT INTO {self._name} ({columns}) VALUES ({marks})"), _bound("v", row))
        for key in spare:
            self._where(connection, f"DELETE FROM {self._name}", key)

    def lacking(self, connection: Connection, keys: Iterable[RowKey]) -> list[RowKey]:
        """Those that find no row. The table is read once for each set of columns among them."""
        present: dict[tuple[str, ...], set[int]] = {}
        lacking = []
        for key in keys:
            columns = tuple(key)
            if not self._columns.issuperset(columns):
                lacking.append(key)
                continue
            if columns not in present:
                query = text(f"SELECT {', '.join(map(self._quote, columns))} FROM {self._name}")
                present[columns] = {hash(tuple(row)) for row in connection.execute(query)}
            if hash(tuple(key.values())) in present[columns]:
                continue
            # A column of the user's may hold the value as a number or a date.
            if not present[columns] or not self._where(connection, f"SELECT 1 FROM {self._name}", key).all():
                lacking.append(key)
        return lacking

    def _update(self, connection: Connection, key: RowKey, row: Row) -> int:
        changes = ", ".join(f"{self._quote(column)} = :v{number}" for number, column in enumerate(row))
        return self._where(connection, f"UPDATE {self._name} SET {changes}", key, row).rowcount

    def _where(self, connection: Connection, statement: str, key: RowKey, row: Row | None = None) -> CursorResult:
        conditions = []
        for number, (column, value) in enumerate(key.items()):
            quoted = self._quote(column)
            conditions.append(f"{quoted} IS NULL" if value is None else f"{quoted} = :k{number}")
            if value is not None and self._dialect == "mysql":  # whose usual collations ignore case and accents
                conditions.append(f"CONVERT({quoted} USING utf8mb4) COLLATE utf8mb4_bin = :k{number}")
        query = text(f"{statement} WHERE {' AND '.join(conditions)}")
        return connection.execute(query, _bound("k", key) | _bound("v", row or {}))

    def _definition(self, column: str) -> str:
        words = "LONGTEXT" if self._dialect == "mysql" else "TEXT"
        return f"{self._quote(column)} {'REAL' if self._wanted[column] == f'{KEPT}.score' else words}"

    def _existing_columns(self, connection: Connection) -> set[str]:
        inspector, place = inspect(connection), self._parts[::-1]
        if not inspector.has_table(*place):
            return set()
        return {column["name"].lower() for column in inspector.get_columns(*place)}

    def _index(self, connection: Connection, column: str) -> None:
        """Of a kind that takes values of any length."""
        name, quoted = f"topicspider_{digest(self._parts[-1].lower(), column)[:12]}", self._quote(column)
        if any(index["name"] == name for index in inspect(connection).get_indexes(*self._parts[::-1])):
            return
        shapes = {"mysql": f"({quoted}(191))", "postgresql": f"USING hash ({quoted})"}
        table = self._quote(self._parts[-1]) if self._dialect == "sqlite" else self._name
        connection.execute(text(f"CREATE INDEX {name} ON {table} {shapes.get(self._dialect, f'({quoted})')}"))


def _bound(prefix: str, values: Row) -> dict[str, str | None]:
    return {f"{prefix}{number}": value for number, value in enumerate(values.values())}
