from __future__ import annotations

import argparse
import logging
import sys

from topicspider.command import PlainCommand
from topicspider.errors import UserError


class Command(PlainCommand):
    usage = "CRAWL [--all-languages]"
    summary = "Make a crawl searchable by meaning"
    description = "Makes the passages and vectors that the crawl lacks. Ctrl-C stops; the same command continues."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("crawl", help="a crawl's folder or PostgreSQL URL")
        parser.add_argument(
            "--all-languages",
            action="store_true",
            help="also download the model for questions in other languages than English (470 MB)",
        )

    def work(self, opts: argparse.Namespace) -> None:
        from tqdm import tqdm

        from topicspider.analysis.embeddings import models
        from topicspider.search.indexing import Indexer, model_for, threads_to_use
        from topicspider.store import open_store

        logging.getLogger("topicspider").addHandler(logging.StreamHandler())  # a download's progress
        logging.getLogger("topicspider").setLevel(logging.INFO)
        with open_store(opts.crawl) as store:
            model = model_for(store, str(self.settings.get("TOPIC_MODEL", "auto")))
            try:
                if opts.all_languages and not models.is_at_hand(models.MULTILINGUAL):
                    models.load_model(models.MULTILINGUAL)
                indexer = Indexer(store, model, threads_to_use())
            except UserError as error:
                raise UserError(f"{error}. Search by words works without it") from error
            indexer.renew_outdated()
            waiting = indexer.waiting_count()
            options = {"unit": " pages", "disable": not waiting, "mininterval": 0.5 if sys.stderr.isatty() else 10}
            try:
                done = sum(1 for _ in tqdm(indexer.index(), "Indexing", waiting, smoothing=0, **options))
            except KeyboardInterrupt:
                print(f"Stopped: {indexer.waiting_count():,} left; the same command continues.", file=sys.stderr)
                raise
            how = f"by meaning, with {model}" if model else "by words alone, since TOPIC_MODEL is none"
            print(f"Indexed {done:,} {'page' if done == 1 else 'pages'}. {store.name} is searched {how}.")
