"""What one crawl knows that could start another."""

from collections.abc import Iterator

from topicspider.store.database import Database, Row
from topicspider.store.frontier import UNFOLLOWED


def unindexed(db: Database) -> Iterator[Row]:
    """The URL, label and parent's id of each link that was never fetched, and of each page that was off the topic."""
    return db.stream(
        "SELECT url, coalesce(title, anchor, ''), parent_id FROM urls LEFT JOIN pages ON url_id = id"
        f" WHERE verdict = 'irrelevant' OR (verdict IS NULL AND state <> {UNFOLLOWED})"
    )
