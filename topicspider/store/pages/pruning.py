"""Frees the room of what only a change of mind would need."""

from typing import NamedTuple

from topicspider.store.db.database import Database

# A page that a person has worked on may be wanted back, and a part may yet be joined to a kept article.
_WHOLE = (
    "SELECT url_id FROM pages WHERE verdict IN ('kept', 'merged') UNION SELECT url_id FROM edits"
    " UNION SELECT url_id FROM parts"
)
_IS_DROPPED = f"NOT EXISTS (SELECT 1 FROM ({_WHOLE}) whole WHERE whole.url_id = replies.url_id)"
_IS_CURRENT = "EXISTS (SELECT 1 FROM contents c WHERE c.url_id = replies.url_id AND c.version = replies.version)"
_STAYS = f"(NOT {_IS_DROPPED} AND {_IS_CURRENT})"
_UNNEEDED = "SELECT digest FROM blobs" + "".join(
    f" EXCEPT SELECT {column} FROM replies WHERE {_STAYS}" for column in ("body", "converted")
)
_DROPPED_PAGES = f"SELECT url_id FROM contents EXCEPT SELECT url_id FROM ({_WHOLE}) whole"


class Surplus(NamedTuple):
    dropped_pages: int
    old_versions: int
    size: int  # in bytes, roughly


class Pruning:
    def __init__(self, db: Database) -> None:
        self._db = db

    def surplus(self) -> Surplus:
        value = self._db.value
        return Surplus(
            value(f"SELECT count(DISTINCT url_id) FROM replies WHERE {_IS_DROPPED}"),
            value(f"SELECT count(*) FROM replies WHERE NOT {_IS_DROPPED} AND NOT {_IS_CURRENT}"),
            value(f"SELECT coalesce(sum(length(compressed)), 0) FROM blobs WHERE digest IN ({_UNNEEDED})")
            + value(f"SELECT coalesce(sum(length(text)), 0) FROM contents WHERE url_id IN ({_DROPPED_PAGES})"),
        )

    def prune(self) -> None:
        """Every URL keeps its record, and every kept page its text and the reply that gave it."""
        with self._db.transaction():
            self._db.execute(f"DELETE FROM blobs WHERE digest IN ({_UNNEEDED})")
            self._db.execute(f"DELETE FROM replies WHERE NOT {_STAYS}")
            self._db.execute("UPDATE replies SET text = NULL WHERE text IS NOT NULL")
            self._db.execute(f"DELETE FROM contents WHERE url_id IN ({_DROPPED_PAGES})")
        self._db.execute("VACUUM" if self._db.dialect == "sqlite" else "VACUUM FULL blobs, replies, contents")
