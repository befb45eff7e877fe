"""What exports read, besides the records."""

import json
from collections.abc import Iterator
from typing import Any

from topicspider.store.database import Database


def extras(db: Database) -> Iterator[dict[str, Any]]:
    """The fields that a site's own spider added to each page."""
    for (extra,) in db.stream("SELECT extra FROM pages WHERE extra IS NOT NULL ORDER BY url_id"):
        yield json.loads(extra)


def urls_with_associates(db: Database) -> set[str]:
    return set(db.column("SELECT DISTINCT owner FROM associations WHERE owner_kind = 'page'"))
