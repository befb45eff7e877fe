"""Counts what each family of URLs yields, to tell a trap from a long archive."""

from topicspider.analysis.traps import family_of, patience
from topicspider.store.database import Database


class Families:
    def __init__(self, db: Database) -> None:
        self._db = db

    def count(self, url: str, is_barren: bool) -> None:
        change = "barren = families.barren + 1" if is_barren else "barren = 0, fresh = families.fresh + 1"
        self._db.execute(
            f"INSERT INTO families VALUES (?, ?, ?) ON CONFLICT (family) DO UPDATE SET {change}",
            [family_of(url), int(not is_barren), int(is_barren)],
        )

    def credit(self, url: str) -> None:
        """A page with nothing new on it has led to one with something."""
        self._db.execute("UPDATE families SET barren = 0 WHERE family = ? AND barren > 0", [family_of(url)])

    def is_exhausted(self, url: str) -> bool:
        row = self._db.row("SELECT fresh, barren FROM families WHERE family = ?", [family_of(url)])
        return row is not None and row[1] >= patience(row[0])
