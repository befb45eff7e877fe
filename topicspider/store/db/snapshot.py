"""Reading a crawl as it stood at one moment, while it goes on."""

from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakSet

from topicspider.store.db.database import Database

_reading: WeakSet[Database] = WeakSet()


@contextmanager
def snapshot(db: Database) -> Iterator[None]:
    """Holds up no writer. Nothing may be written inside it, and it cannot be part of a transaction."""
    if db in _reading:
        yield
        return
    _reading.add(db)
    try:
        with _on_sqlite(db) if db.dialect == "sqlite" else _on_postgresql(db):
            yield
    finally:
        _reading.remove(db)


@contextmanager
def _on_sqlite(db: Database) -> Iterator[None]:
    db.execute("SAVEPOINT snapshot")
    try:
        yield
    finally:
        db.execute("RELEASE snapshot")


@contextmanager
def _on_postgresql(db: Database) -> Iterator[None]:
    with db.transaction(exclusive=False):
        db.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        db.execute("SET LOCAL idle_in_transaction_session_timeout = 0")  # whoever reads our output may be slow
        yield
