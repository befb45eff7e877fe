"""A subscription's Atom feed."""

from itertools import islice
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from w3lib.url import add_or_replace_parameter

from topicspider.analysis.formats.xmltext import xml_safe
from topicspider.results.changes import timestamp
from topicspider.results.subscriptions.alerts import Alert, alerts, as_html, heading
from topicspider.results.subscriptions.matching import matching_changes
from topicspider.store import Store
from topicspider.store.subscriptions import Subscription
from topicspider.store.watching.changes import NEW
from topicspider.topics.settling import last_settled_change

LENGTH = 1000


def atom(
    store: Store,
    subscription: Subscription,
    self_url: str | None = None,
    before: int | None = None,
    length: int = LENGTH,
) -> bytes:
    """The newest matches. Older ones are behind a `next` link: `self_url` with the parameter `before`."""
    with store.snapshot():
        until = max(last_settled_change(store), subscription.revision)
        until = until if before is None else max(0, min(until, before - 1))
        matches = matching_changes(store, subscription, subscription.start_revision, until, newest_first=True)
        changes = list(islice(matches, length + 1))
        pages = list(alerts(store, subscription, changes[:length]))
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add(feed, "id", f"urn:uuid:{subscription.uid}")
    _add(feed, "title", f"topicspider: {subscription.query or 'all kept pages'}")
    _add(feed, "updated", max([timestamp(subscription.created_at), *(page["changed_at"] for page in pages)]))
    _add(SubElement(feed, "author"), "name", "topicspider")
    if self_url:
        SubElement(feed, "link", rel="self", href=self_url)
        if len(changes) > length:
            older = add_or_replace_parameter(self_url, "before", str(changes[length - 1].id))
            SubElement(feed, "link", rel="next", href=older)
    feed.extend(map(_entry, pages))
    indent(feed)
    return tostring(feed, encoding="utf-8", xml_declaration=True)


def _entry(page: Alert) -> Element:
    entry = Element("entry")
    _add(entry, "id", f"urn:uuid:{page['id']}")
    _add(entry, "title", heading(page))
    SubElement(entry, "category", term=page["change"])
    SubElement(entry, "link", href=page["url"])
    _add(entry, "updated", page["changed_at"])
    if author := page["author"] or page["source"]:
        _add(SubElement(entry, "author"), "name", author)
    _add(entry, "summary", page["snippet"])
    if page["change"] != NEW:
        SubElement(entry, "content", type="html").text = xml_safe(as_html(page))
    return entry


def _add(parent: Element, name: str, text: str) -> None:
    SubElement(parent, name).text = xml_safe(text)
