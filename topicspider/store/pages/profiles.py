"""The profiles by which a crawl with `about` judges its pages."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from topicspider.store.db.database import Database
from topicspider.store.pages.records import decoded

_JUDGED = "pages JOIN contents USING (url_id)"
_IS_JUDGED = "verdict IN ('kept', 'irrelevant', 'merged', 'duplicate')"
_BATCH = 500


class Profiles:
    def __init__(self, db: Database) -> None:
        self._db = db

    def save(self, url_id: int, model: str, profile: bytes) -> None:
        self._db.upsert("profiles", "url_id", {"url_id": url_id, "model": model, "profile": profile})

    def forget(self, url_id: int) -> None:
        self._db.execute("DELETE FROM profiles WHERE url_id = ?", [url_id])

    def batches(self, model: str | None) -> Iterator[list[dict[str, Any]]]:
        """The stored pages whose profile is of this model, or of any for None."""
        last_id = 0
        while rows := self._db.dicts(
            f"SELECT url_id, profile, detail FROM {_JUDGED} JOIN profiles USING (url_id)"
            f" WHERE url_id > ? AND {_IS_JUDGED} AND model = coalesce(?, model) ORDER BY url_id LIMIT ?",
            [last_id, model, _BATCH],
        ):
            yield [decoded(row) for row in rows]
            last_id = rows[-1]["url_id"]

    def lacking(self, model: str | None, with_missing: bool) -> list[tuple[int, str | None, str | None]]:
        """The id, title and language of each stored page with another profile, or perhaps with none."""
        return self._db.rows(
            f"SELECT url_id, title, language FROM {_JUDGED} {'LEFT' * with_missing} JOIN profiles USING (url_id)"
            f" WHERE {_IS_JUDGED} AND (model IS NULL OR model <> coalesce(?, model)) ORDER BY url_id",
            [model],
        )

    def are_unsettled(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM held_back LIMIT 1"))

    def has_model(self, model: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM profiles WHERE model = ? LIMIT 1", [model]))

    def languages(self) -> Counter[str | None]:
        return Counter(
            dict(self._db.rows(f"SELECT language, count(*) FROM pages WHERE {_IS_JUDGED} GROUP BY language"))
        )
