"""What a subscription says about a page."""

import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from topicspider.analysis.text.query import parse
from topicspider.search import hit
from topicspider.store import Store
from topicspider.store.index.words import Change
from topicspider.store.subscriptions import Subscription

_BATCH = 100


def entries(
    store: Store, subscription: Subscription, changes: list[Change], known: int = 0
) -> Iterator[dict[str, Any]]:
    """Pages first indexed after the revision `known` are new. An id stands for one version of one page."""
    query = parse(subscription.query)
    for start in range(0, len(changes), _BATCH):
        batch = {change.url_id: change for change in changes[start : start + _BATCH]}
        for record in store.index.records(list(batch)):
            change, found = batch[record["id"]], hit(record, query)
            yield {
                "id": stable_id(subscription, f"page {change.revision}"),
                "change": "new" if change.first_revision > known else "changed",
                "url": found.url,
                "title": found.title.text or None,
                "snippet": found.snippet.text,
                "changed_at": timestamp(found.changed_at),
            } | {name: record[name] for name in ("author", "published", "source", "language", "score")}


def stable_id(subscription: Subscription, name: str) -> str:
    return str(uuid.uuid5(uuid.UUID(subscription.uid), name))


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
