"""Cuts the addresses that are too long for PostgreSQL's indexes, as new ones are cut. Records still show them whole."""

from topicspider.analysis.urls import MAX_URL_LENGTH
from topicspider.store.db.database import Database
from topicspider.store.frontier.urls import storable_url

_INDEXED = {
    "hosts": ["origin"],
    "sites": ["site"],
    "families": ["family"],
    "task_inputs": ["address", "url"],
    "task_moves": ["address"],
    "edit_history": ["subject"],
    "associations": ["owner"],
}


def migrate(db: Database) -> None:
    db.execute("ALTER TABLE urls ADD COLUMN whole_url TEXT")
    for url in _too_long(db, "urls", "url"):
        db.execute("UPDATE urls SET url = ?, whole_url = url WHERE url = ?", [storable_url(url), url])
    for table, columns in _INDEXED.items():
        for column in columns:
            for value in _too_long(db, table, column):
                db.execute(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", [storable_url(value), value])


def _too_long(db: Database, table: str, column: str) -> list[str]:
    return db.column(f"SELECT DISTINCT {column} FROM {table} WHERE length({column}) > ?", [MAX_URL_LENGTH])
