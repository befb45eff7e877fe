"""Gives edited pages their vectors again, after the reply, so that search by meaning follows a person's edits."""

import threading
from contextlib import suppress

from flask import Flask, Response, g, request

from topicspider.analysis.embeddings.models import is_at_hand
from topicspider.console.services.workspace import Crawl
from topicspider.errors import UserError
from topicspider.search.meaning import model_named

_MOST_PAGES = 50  # more is a job for `scrapy index`
_one_at_a_time = threading.Lock()


def install(app: Flask) -> None:
    app.after_request(_follow_edits)


def _follow_edits(response: Response) -> Response:
    for crawl, store in g.get("stores", {}).items() if request.method == "POST" and response.status_code < 400 else ():
        if space := store.passages.space():
            threading.Thread(target=_index, args=[crawl, space.model], daemon=True).start()
    return response


def _index(crawl: Crawl, model: str) -> None:
    from topicspider.search.indexing import Indexer

    # Search says how many pages are left, so a failure here needs no message of its own.
    with _one_at_a_time, suppress(UserError), crawl.open() as store:
        is_due = 0 < store.passages.waiting_count() <= _MOST_PAGES and not store.runs.live_count()
        if is_due and is_at_hand(model_named(model)):
            list(Indexer(store, model_named(model)).index())
