"""Lets stored pages follow changed crop rules in the background, as a large site takes minutes."""

import logging
import threading

from topicspider.console.context import crawl, store
from topicspider.console.services.workspace import Crawl
from topicspider.errors import UserError
from topicspider.store.review.crops import apply_pending_rules

logger = logging.getLogger(__name__)

_workers: dict[Crawl, threading.Thread] = {}
_starting = threading.Lock()


def catch_up() -> threading.Thread | None:
    """The thread at work, if there is any to do. A console that was closed halfway resumes here."""
    if not store().crop_rules.pending_site():
        return None
    with _starting:
        worker = _workers.get(crawl())
        if worker is None or not worker.is_alive():
            worker = _workers[crawl()] = threading.Thread(target=_apply, args=[crawl()], daemon=True)
            worker.start()
    return worker


def _apply(cropped: Crawl) -> None:
    try:
        with cropped.open() as opened:
            apply_pending_rules(opened)
    except UserError as error:
        logger.error("Cannot apply the crop rules: %s", error)
