"""Copies a whole crawl from one store to another."""

import itertools

from topicspider.errors import UserError
from topicspider.store import Store

_BATCH = 500
_NOT_COPIED = ("schema_version", "search")  # each database builds its own kind of index


def copy_crawl(source: Store, target: Store) -> None:
    """All or nothing. The source must not be written to meanwhile, and is left as it is."""
    with source.db.transaction(), target.db.transaction():
        if target.db.value("SELECT 1 FROM urls LIMIT 1") or target.state.get("topic"):
            raise UserError(f"{target.name} already holds a crawl")
        for table in sorted(set(source.db.tables()) & set(target.db.tables())):
            if table not in _NOT_COPIED:
                _copy_table(source, target, table)
        target.index.rebuild()
        target.leases.reclaim(everything=True)


def _copy_table(source: Store, target: Store, table: str) -> None:
    columns = [column[0] for column in target.db.execute(f"SELECT * FROM {table} LIMIT 0").description]
    names = ", ".join(f'"{name}"' for name in columns)
    rows = source.db.stream(f"SELECT {names} FROM {table}")
    while batch := list(itertools.islice(rows, _BATCH)):
        target.db.execute_many(f"INSERT INTO {table} ({names}) VALUES ({', '.join('?' * len(columns))})", batch)
