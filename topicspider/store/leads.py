"""What one crawl knows that could start another."""

from collections.abc import Iterator

from topicspider.store.database import Database, Row
from topicspider.store.frontier import DONE, UNFOLLOWED


def kept_texts(db: Database) -> Iterator[Row]:
    """The id, URL, title and text of each kept page."""
    return db.stream("SELECT id, url, coalesce(title, ''), coalesce(text, '') FROM records WHERE verdict = 'kept'")


def passed_over(db: Database) -> Iterator[Row]:
    """The id, URL and title of each page that was off that crawl's topic. Their texts were not stored."""
    return db.stream("SELECT id, url, title FROM records WHERE verdict = 'irrelevant' AND title IS NOT NULL")


def unfetched(db: Database) -> Iterator[Row]:
    """The URL, anchor text and parent's id of each link that was seen but never fetched."""
    return db.stream(f"SELECT url, coalesce(anchor, ''), parent_id FROM urls WHERE state NOT IN ({DONE}, {UNFOLLOWED})")
