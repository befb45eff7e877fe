import argparse
from pathlib import Path

from topicspider.command import PlainCommand


class Command(PlainCommand):
    def syntax(self) -> str:
        return "CRAWL -O FILE [--all]"

    def short_desc(self) -> str:
        return "Write a crawl's pages or links to a file"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("crawl", help="a crawl's folder or PostgreSQL URL")
        parser.add_argument("-O", dest="file", required=True, type=Path, help="the format follows the name")
        parser.add_argument("--all", action="store_true", help="every URL that has an outcome, not only kept pages")

    def work(self, opts: argparse.Namespace) -> None:
        from topicspider.exports import export
        from topicspider.store import open_store

        with open_store(opts.crawl) as store:
            count = export(store, opts.file, opts.all)
        print(f"Wrote {count:,} records to {opts.file}")
