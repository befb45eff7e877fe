"""Outcomes as a crawl would decide them, made without fetching or parsing."""

import re

from tests.support import prose
from topicspider.analysis.html.links import Link
from topicspider.analysis.text.fingerprint import fingerprint
from topicspider.items import KEPT
from topicspider.store.commit.outcome import Outcome
from topicspider.store.pages.replies import Blob, PackedReply


def fetched(lease, key, links=(), ending=""):
    """A kept page, whose text depends on `key`."""
    html, title = prose(key, 6) + ending, f"Notes on {key}"
    text = re.sub("</?p>", "", html)
    return Outcome(
        lease.url,
        KEPT,
        lease=lease,
        depth=lease.depth,
        reply=PackedReply(200, [("Content-Type", "text/html")], Blob.of(html.encode()), None, "utf-8"),
        status=200,
        is_page=True,
        title=title,
        text=text,
        columns={"title": title, "status": 200, "score": 1.0},
        fingerprint=fingerprint(text),
        links=tuple(map(Link, links)),
    )
