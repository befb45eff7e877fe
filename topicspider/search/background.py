"""The process that indexes beside a polite crawl, with the CPU time that the crawl leaves.

Its first line of input is its job. A second line asks it to finish what waits; the end of input ends it at once.
"""

import json
import logging
import os
import sys
import threading

from topicspider.errors import UserError


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(10)
    from topicspider.search.indexing import Indexer, is_language_in_doubt, model_for, threads_to_use
    from topicspider.store import open_store

    logging.basicConfig(format="%(message)s")
    logging.getLogger("topicspider").setLevel(logging.INFO)
    out, setting = json.loads(sys.stdin.readline())
    crawl_has_ended = threading.Event()
    threading.Thread(target=_listen, args=[crawl_has_ended], daemon=True).start()
    with open_store(out) as store:
        indexer: Indexer | None = None
        revision, is_last_round = 0, False
        while not is_last_round:
            is_last_round = crawl_has_ended.wait(0.2)
            latest = store.index.latest_revision()
            if latest == revision or (not is_last_round and is_language_in_doubt(store)):
                continue
            revision = latest
            if not indexer and not store.passages.waiting_count():
                continue
            model = model_for(store, setting)
            if not indexer or indexer.model != model:
                indexer = Indexer(store, model, threads_to_use())
            for count, _ in enumerate(indexer.index(), 1):
                if count % 50 == 0 and model_for(store, setting) != model:
                    revision, is_last_round = 0, False
                    break


def _listen(crawl_has_ended: threading.Event) -> None:
    for _ in sys.stdin:
        crawl_has_ended.set()
    os._exit(0)


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        print(f"Search by meaning is left to the command `index`: {error}", file=sys.stderr)
    os._exit(0)
