"""Counts what each family of URLs yields, to tell a trap from a long archive."""

from topicspider.analysis.urls.traps import families_of, patience
from topicspider.store.db.database import Database


class Families:
    def __init__(self, db: Database) -> None:
        self._db = db

    def count(self, url: str, is_barren: bool) -> None:
        change = "barren = families.barren + 1" if is_barren else "barren = 0, fresh = families.fresh + 1"
        self._db.execute_many(
            f"INSERT INTO families VALUES (?, ?, ?) ON CONFLICT (family) DO UPDATE SET {change}",
            [(family, int(not is_barren), int(is_barren)) for family in families_of(url)],
        )

    def credit(self, url: str) -> None:
        """A page with nothing new on it has led to one with something."""
        self._db.execute("UPDATE families SET barren = 0 WHERE family IN ? AND barren > 0", [families_of(url)])

    def is_exhausted(self, url: str) -> bool:
        rows = self._db.rows("SELECT fresh, barren FROM families WHERE family IN ?", [families_of(url)])
        return any(barren >= patience(fresh) for fresh, barren in rows)
