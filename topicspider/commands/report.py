import argparse
from pathlib import Path

from topicspider.command import PlainCommand


class Command(PlainCommand):
    usage = "CRAWL [-O FILE] [--language en|zh]"
    summary = "Write a crawl's figures, best pages and errors to one HTML page"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("crawl", help="a crawl's folder or PostgreSQL URL")
        parser.add_argument("-O", dest="file", type=Path, help="default: report.html in the crawl's folder")
        parser.add_argument("--language", choices=["en", "zh"], default="en", help="of the headings (default: en)")

    def work(self, opts: argparse.Namespace) -> None:
        from topicspider.results.report import write_report
        from topicspider.store import open_store

        with open_store(opts.crawl) as store:
            path = opts.file or (store.folder or Path()) / "report.html"
            write_report(store, path, opts.language)
        print(f"Wrote the report to {path}")
