"""Puts pages into a store through the crawl's own commit, without a server."""

from topicspider.analysis.html.links import Link
from topicspider.analysis.text.fingerprint import fingerprint
from topicspider.analysis.urls.scope import Scope
from topicspider.items import PageItem
from topicspider.store.commit.outcome import Outcome
from topicspider.store.commit.recorder import Recorder


def address(name):
    return name if "://" in name else f"http://example.org/{name}"


def put(store, name, text=None, links=(), verdict="kept", status=200, html=None, **fields):
    """Commits a page at `address(name)`, and returns its id."""
    text = f"All about {name}." if text is None and verdict in ("kept", "irrelevant") else text
    fields = {"title": name, "score": 1.0 if text else None} | fields
    if fields.get("parent"):
        fields["parent"] = address(fields["parent"])
    item = PageItem(address(name), verdict, text=text, **fields)
    item.visit.status, item.visit.content_type = status, "text/html; charset=utf-8"
    item.visit.content = (html or f"<title>{item.title}</title><p>{text}</p>").encode()
    item.visit.fingerprint = fingerprint(text) if text else None
    item.visit.links = [Link(address(link)) for link in links]
    [receipt] = Recorder(store, Scope(anywhere=True)).record([Outcome.of(item)])
    return receipt.url_id


def edit(store, url_id, **columns):
    with store.db.transaction():
        store.db.upsert("edits", "url_id", {"url_id": url_id} | columns)
        store.pages.refresh(url_id)
