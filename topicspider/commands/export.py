import argparse
import sys
from pathlib import Path

from topicspider.command import PlainCommand


class Command(PlainCommand):
    usage = "CRAWL -O FILE [--all] [--format NAME]"
    summary = "Write a crawl's pages or links to a file"
    description = (
        "The format follows the name: .jsonl .json .csv .parquet .txt (link map) .graphml .warc.gz .warc"
        " .md.zip .html.zip. With --format markdown or --format html, FILE is a folder with a file for each page."
    )

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("crawl", help="a crawl's folder or PostgreSQL URL")
        parser.add_argument("-O", dest="file", required=True, type=Path, help="where to write; - is standard output")
        parser.add_argument("--all", action="store_true", help="every URL that has an outcome, not only kept pages")
        parser.add_argument("--format", metavar="NAME", help="markdown, html, jsonl, csv, linkmap and so on")

    def work(self, opts: argparse.Namespace) -> None:
        from topicspider.results.exports import export, export_to, format_for
        from topicspider.store import open_store

        is_piped = str(opts.file) == "-"
        chosen = format_for(opts.file, opts.format or ("jsonl" if is_piped else None))
        with open_store(opts.crawl) as store:
            if is_piped:
                export_to(store, sys.stdout.buffer, chosen, opts.all)
                return
            count = export(store, opts.file, opts.all, opts.format)
        print(f"Wrote {count:,} {chosen.unit.removesuffix('s') if count == 1 else chosen.unit} to {opts.file}")
