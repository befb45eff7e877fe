"""The SQL of optimistic transactions. A guard repeats a query under the lock, and fails if the answer has changed."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from topicspider.store.db.database import Row, Values

_HASH = "hashtextextended(guarded_row::text, 0)"  # a column of that name would be taken for the row
_TYPES = {int: "bigint", str: "text"}

# The server has the whole script before it starts, so the lock never waits for the network or for a busy worker.
# The error is raised anew because the first would put the script, with all its pages, into the server's log.
SET_SCRIPT = "SELECT length(set_config('topicspider.script', ?, true))"
RUN_SCRIPT = (
    "DO $$ BEGIN EXECUTE current_setting('topicspider.script'); /* conflict_to_be_retried */"
    " EXCEPTION WHEN OTHERS THEN RAISE USING ERRCODE = SQLSTATE, MESSAGE = SQLERRM; END $$"
)


class Read(NamedTuple):
    """A query, and the rows that its `hashed` form gave."""

    sql: str
    values: Values
    hashed_rows: list[Row]

    @property
    def rows(self) -> list[Row]:
        return [row[1:] for row in self.hashed_rows]

    @property
    def checksum(self) -> str:
        return str(sum(row[0] for row in self.hashed_rows))


def hashed(sql: str) -> str:
    return f"SELECT {_HASH}, guarded_row.* FROM ({sql}) guarded_row"


def guards(reads: Sequence[Read]) -> Iterator[tuple[str, Values]]:
    """Statements and their values. Reads that differ only in plain values share one."""
    alike: dict[tuple[str, tuple[type, ...]], list[Read]] = {}
    for read in reads:
        alike.setdefault((read.sql, tuple(map(type, read.values))), []).append(read)
    for (sql, types), group in alike.items():
        if len(group) > 1 and all(one in _TYPES for one in types):
            yield _shared_guard(sql, types, group)
        else:
            yield from ((_guard(sql, "?"), [*read.values, read.checksum]) for read in group)


def _shared_guard(sql: str, types: tuple[type, ...], reads: list[Read]) -> tuple[str, Values]:
    numbers = itertools.count()
    sql = re.sub(r"'[^']*'|(\?)", lambda found: f"asked.v{next(numbers)}" if found[1] else found[0], sql)
    arrays = ", ".join(f"?::{_TYPES[one]}[]" for one in (*types, str))
    names = ", ".join([*(f"v{number}" for number in range(len(types))), "checksum"])
    columns = zip(*([*read.values, read.checksum] for read in reads), strict=True)
    return f"{_guard(sql, 'asked.checksum')} FROM unnest({arrays}) asked ({names})", list(map(list, columns))


def _guard(sql: str, checksum: str) -> str:
    is_same = f"(SELECT coalesce(sum({_HASH}), 0) FROM ({sql}) guarded_row) = {checksum}::numeric"
    return f"SELECT 1 / ({is_same})::int AS conflict_to_be_retried"
