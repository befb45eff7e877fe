import argparse
import sys
from pathlib import Path

from topicspider.command import PlainCommand
from topicspider.errors import UserError


class Command(PlainCommand):
    usage = "CRAWL -O FILE [--all] [--format NAME] [--markdown] [--chunk-size N]"
    summary = "Write a crawl's pages or links to a file"
    description = (
        "The format follows the name: .jsonl .json .csv .parquet .txt (link map) .graphml .warc.gz .warc"
        " .md.zip .html.zip. With --format markdown or --format html, FILE is a folder with a file for each page."
        " --format chunks writes a passage a line, for retrieval."
    )

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("crawl", help="a crawl's folder or PostgreSQL URL")
        parser.add_argument("-O", dest="file", required=True, type=Path, help="where to write; - is standard output")
        parser.add_argument("--all", action="store_true", help="every URL that has an outcome, not only kept pages")
        parser.add_argument("--format", metavar="NAME", help="chunks, markdown, html, jsonl, csv, linkmap and so on")
        parser.add_argument("--markdown", action="store_true", help="give each record its text as Markdown too")
        parser.add_argument("--chunk-size", type=int, metavar="N", help="most characters in a chunk (default: 2000)")

    def work(self, opts: argparse.Namespace) -> None:
        from topicspider.results.exports import export, export_to, format_for
        from topicspider.store import open_store

        is_piped = str(opts.file) == "-"
        chosen = format_for(opts.file, opts.format or ("jsonl" if is_piped else None))
        options = {"with_markdown": opts.markdown}
        if opts.markdown and chosen.unit != "records":
            raise UserError("--markdown adds a field to records: use it with .jsonl, .json, .csv or .parquet")
        if opts.chunk_size is not None:
            if chosen.unit != "passages":
                raise UserError("--chunk-size needs --format chunks")
            options["chunk_size"] = opts.chunk_size
        with open_store(opts.crawl) as store:
            if is_piped:
                export_to(store, sys.stdout.buffer, chosen, opts.all, **options)
                return
            count = export(store, opts.file, opts.all, opts.format, **options)
        print(f"Wrote {count:,} {chosen.unit.removesuffix('s') if count == 1 else chosen.unit} to {opts.file}")
