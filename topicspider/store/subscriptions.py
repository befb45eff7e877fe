"""Saved queries, and how far each has been delivered."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from topicspider.store.db.database import Database
from topicspider.wording.messages import dump_message, load_message

_LOCK_FILE = "deliveries.lock"
_ADVISORY_LOCK = "hashtext('deliveries'), hashtext(current_schema())"


@dataclass
class Subscription:
    """The columns are explained in the schema. A revision is an id in the table `changes`."""

    id: int
    uid: str
    token: str = field(repr=False)
    query: str
    kind: str
    target: str | None
    is_named: int
    every: float | None
    created_at: float
    start_revision: int
    revision: int
    pending: str | None = None
    delivered: int = 0
    caught_up_at: float | None = None
    failures: int = 0
    failed_at: float | None = None
    error: str | None = None
    is_new_only: int = 0
    is_by_meaning: int = 0


class Subscriptions:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[Subscription]:
        rows = self._db.dicts("SELECT * FROM subscriptions ORDER BY id")
        return [Subscription(**row | {"error": load_message(row["error"])}) for row in rows]

    def add(self, subscription: Subscription) -> None:
        self._db.upsert("subscriptions", "id", asdict(subscription))

    def amend(self, subscription: Subscription, **columns: Any) -> bool:
        """False if it was removed meanwhile. A later subscription may have its number, but never its uid."""
        vars(subscription).update(columns)
        if "error" in columns:
            columns["error"] = dump_message(columns["error"])
        assignments = ", ".join(f"{name} = ?" for name in columns)
        update = f"UPDATE subscriptions SET {assignments} WHERE uid = ?"
        return bool(self._db.execute(update, [*columns.values(), subscription.uid]).rowcount)

    def remove(self, subscription: Subscription) -> None:
        self._db.execute("DELETE FROM subscriptions WHERE uid = ?", [subscription.uid])

    @contextmanager
    def turn_to_deliver(self, folder: Path | None) -> Iterator[bool]:
        """True for one process at a time. The lock dies with its process, so a crash holds nothing up."""
        if folder:
            lock = FileLock(folder / _LOCK_FILE)
            with suppress(Timeout):
                lock.acquire(blocking=False)
            try:
                yield lock.is_locked
            finally:
                lock.release()
            return
        is_ours = self._db.value(f"SELECT pg_try_advisory_lock({_ADVISORY_LOCK})")
        try:
            yield is_ours
        finally:
            if is_ours:
                self._db.execute(f"SELECT pg_advisory_unlock({_ADVISORY_LOCK})")
