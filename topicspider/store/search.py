"""The full-text index over kept pages."""

from topicspider.store.database import Database


def reindex(db: Database, url_id: int) -> None:
    """Brings one page's entry in step with its record."""
    if db.dialect == "sqlite":
        db.execute("DELETE FROM search WHERE rowid = ?", [url_id])
        db.execute(
            "INSERT INTO search (rowid, title, text) SELECT id, title, text FROM records"
            " WHERE id = ? AND verdict = 'kept'",
            [url_id],
        )
