"""What one crawl knows that could start another."""

from collections.abc import Iterator

from topicspider.store.db.database import Database, Row
from topicspider.store.frontier.urls import UNFOLLOWED


class Leads:
    def __init__(self, db: Database) -> None:
        self._db = db

    def unindexed(self) -> Iterator[Row]:
        """The URL, label and parent's id of each link that was never fetched, and of each irrelevant page."""
        return self._db.stream(
            "SELECT url, coalesce(title, anchor, ''), parent_id FROM urls LEFT JOIN pages ON url_id = id"
            f" WHERE verdict = 'irrelevant' OR (verdict IS NULL AND state <> {UNFOLLOWED})"
        )
