import argparse
from pathlib import Path

from topicspider.command import PlainCommand
from topicspider.errors import UserError


class Command(PlainCommand):
    usage = "SOURCE... [--keywords YOURS] [--count N] [-O FILE]"
    summary = "Propose weighted keywords from pages, files or a crawl"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("sources", nargs="+", metavar="SOURCE", help="a URL, a file, a folder or a crawl")
        parser.add_argument("--keywords", help="your own keywords, as a list or a file (default: the crawl's)")
        parser.add_argument("--count", type=int, default=30, help="how many to propose (default: 30)")
        parser.add_argument("-O", dest="file", type=Path, help="a keyword file to make, or to add to")

    def work(self, opts: argparse.Namespace) -> None:
        from topicspider.analysis.relevance.keywords import format_keywords, read_keywords
        from topicspider.topics.keyword_library import build_library, keywords_in, save_library

        if opts.count < 1:
            raise UserError("--count must be 1 or more")
        own = keywords_in(opts.file) if opts.file else []
        own += read_keywords(opts.keywords) if opts.keywords is not None else []
        known, proposed = build_library(opts.sources, own, opts.count, self.settings)
        if not known and not proposed:
            raise UserError("the sources have too little text to propose keywords from")
        if opts.file:
            save_library(opts.file, known + proposed)
            print(f"{opts.file} has your {len(known):,} keywords and {len(proposed):,} new ones")
        else:
            print(format_keywords(known + proposed), end="")
