"""Extracts the text and fields of a crawl's pages again from their stored replies."""

from topicspider.analysis.body.cropping import apply_rules
from topicspider.analysis.extraction import extract_document
from topicspider.analysis.formats.conversion import to_html
from topicspider.analysis.formats.sniff import kind_of
from topicspider.analysis.html.document import Document, Unreadable
from topicspider.analysis.markdown import render_text
from topicspider.items import CONTENT_FIELDS
from topicspider.store import Store
from topicspider.store.pages.replies import Version
from topicspider.store.pages.rereading import Rereading
from topicspider.store.review.crops import follow_own_crop


def reread(store: Store) -> int:
    """Returns how many pages now read differently. Each is a transaction of its own, so it can be stopped.

    What a user's spider or pipeline set stays, and so does the text of a page that now gives none.
    """
    rereading, changed = Rereading(store), 0
    for url_id, url in rereading.candidates():
        versions = store.replies.versions(url_id)
        version = next((one for one in versions if one.is_current), versions[-1])
        try:
            changed += _read(store, rereading, version, url)
        except Unreadable:
            continue
    return changed


def _read(store: Store, rereading: Rereading, version: Version, url: str) -> bool:
    url_id, reply = version.url_id, store.replies.sent(version)
    content_type, body = dict(reply.headers).get("Content-Type", ""), reply.body or b""
    is_converted, saved = kind_of(body, content_type) != "html", store.pages.content(url_id)
    html, encoding = (saved.html, saved.encoding) if saved and not is_converted else to_html(body, content_type, url)
    page, own = extract_document(Document(html, url, encoding)), store.pages.own_fields(url_id)
    rules = list(store.crop_rules.of(url).values())
    text = render_text(page.document, apply_rules(page.document, page.body.blocks, rules)) if rules else page.text
    if not text.strip():
        return False
    fields = {name: getattr(page, name) for name in (*CONTENT_FIELDS, "keywords") if name not in own}
    with store.db.transaction():
        if is_converted or not saved:
            store.replies.set_html(version, html.encode(errors="replace") if is_converted else None, encoding)
        article_id = rereading.save(version, None if "text" in own else text, fields)
        if article_id:
            follow_own_crop(store, article_id)
            store.profiles.forget(url_id)
    return article_id is not None
