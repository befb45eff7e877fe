"""A topic crawl's kept pages, as publishing reads them: with people's edits applied."""

import json

from topicspider.store.db.database import Database

_FIELDS = "url, title, text, author, published, source, language, keywords, score, matched"
# Articles whose next page is still to be fetched.
_UNFINISHED = (
    "SELECT coalesce(p.same_as_id, p.url_id) FROM parts JOIN pages p ON p.url_id = parts.url_id"
    " JOIN urls next ON next.id = parts.next_id WHERE next.state IN (0, 1)"
)


class KeptPages:
    def __init__(self, db: Database) -> None:
        self._db = db

    def values(self, url: str) -> dict[str, str | None] | None:
        """None unless the page is kept."""
        for row in self._db.dicts(f"SELECT {_FIELDS} FROM records WHERE url = ? AND verdict = 'kept'", [url]):
            lists = {name: ", ".join(json.loads(row[name] or "[]")) for name in ("keywords", "matched")}
            return {name: None if value in (None, "") else str(value) for name, value in (row | lists).items()}
        return None

    def changes(self) -> list[tuple[str, float]]:
        """Each whole kept page's address, and when its text last changed."""
        kept = f"SELECT url, changed_at FROM records WHERE verdict = 'kept' AND id NOT IN ({_UNFINISHED}) ORDER BY id"
        return self._db.rows(kept)
