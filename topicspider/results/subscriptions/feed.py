"""What a subscription says about a page, and its Atom feed."""

import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from w3lib.url import add_or_replace_parameter

from topicspider.analysis.formats.xmltext import xml_safe
from topicspider.search import hit
from topicspider.store import Store
from topicspider.store.index.words import Change
from topicspider.store.subscriptions import Subscription

LENGTH = 1000
_BATCH = 100


def atom(
    store: Store,
    subscription: Subscription,
    self_url: str | None = None,
    before: int | None = None,
    length: int = LENGTH,
) -> bytes:
    """The newest matches. Older ones are behind a `next` link: `self_url` with the parameter `before`."""
    with store.snapshot():
        until = store.index.latest_revision()
        until = until if before is None else max(0, min(until, before - 1))
        query, start = store.index.parse(subscription.query), subscription.start_revision
        changes = store.index.changes(query, start, until, length + 1, newest_first=True)
        pages = list(entries(store, subscription, changes[:length]))
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add(feed, "id", f"urn:uuid:{subscription.uid}")
    _add(feed, "title", f"topicspider: {subscription.query or 'all kept pages'}")
    _add(feed, "updated", max([timestamp(subscription.created_at), *(page["changed_at"] for page in pages)]))
    _add(SubElement(feed, "author"), "name", "topicspider")
    if self_url:
        SubElement(feed, "link", rel="self", href=self_url)
        if len(changes) > length:
            older = add_or_replace_parameter(self_url, "before", str(changes[length - 1].revision))
            SubElement(feed, "link", rel="next", href=older)
    feed.extend(map(_entry, pages))
    indent(feed)
    return tostring(feed, encoding="utf-8", xml_declaration=True)


def _entry(page: dict[str, Any]) -> Element:
    entry = Element("entry")
    _add(entry, "id", f"urn:uuid:{page['id']}")
    _add(entry, "title", page["title"] or page["url"])
    SubElement(entry, "link", href=page["url"])
    _add(entry, "updated", page["changed_at"])
    if author := page["author"] or page["source"]:
        _add(SubElement(entry, "author"), "name", author)
    _add(entry, "summary", page["snippet"])
    return entry


def _add(parent: Element, name: str, text: str) -> None:
    SubElement(parent, name).text = xml_safe(text)


def entries(
    store: Store, subscription: Subscription, changes: list[Change], known: int = 0
) -> Iterator[dict[str, Any]]:
    """Pages first indexed after the revision `known` are new. An id stands for one version of one page."""
    query = store.index.parse(subscription.query)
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
