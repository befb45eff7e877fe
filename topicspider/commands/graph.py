import argparse
import json
from dataclasses import asdict

from topicspider.command import PlainCommand
from topicspider.errors import UserError


class Command(PlainCommand):
    usage = "CRAWL [--tree | --broken | --compare OTHER] [options]"
    summary = "Analyse a crawl's links: top pages, hubs, hosts, broken links, coverage"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("crawl", help="a crawl's folder or PostgreSQL URL")
        views = parser.add_mutually_exclusive_group()
        views.add_argument("--tree", action="store_true", help="the whole crawl tree, as an outline")
        views.add_argument("--broken", action="store_true", help="every broken link, with all the pages that hold it")
        views.add_argument("--compare", metavar="OTHER", help="coverage against a crawl, a link map or a file of URLs")
        parser.add_argument("-n", "--limit", type=int, default=10, metavar="N", help="lines in each list (default: 10)")
        parser.add_argument("--json", action="store_true", help="print JSON")

    def work(self, opts: argparse.Namespace) -> None:
        from topicspider.results.graph import printing
        from topicspider.results.graph.coverage import compare
        from topicspider.results.graph.overview import all_broken_links, outline, overview
        from topicspider.store import open_store, printable

        if opts.limit < 1:
            raise UserError("--limit starts at 1")
        found: object
        with open_store(opts.crawl) as store:
            if opts.tree:
                found, lines = (pages := outline(store)), printing.tree(pages)
            elif opts.broken:
                found, lines = (broken := all_broken_links(store)), printing.broken_links(broken)
            elif opts.compare:
                coverage = compare(store, opts.compare, opts.limit)
                found, lines = asdict(coverage), printing.coverage(coverage, store.name, printable(opts.compare))
            else:
                found, lines = (lists := overview(store, opts.limit)), printing.overview(lists)
            for line in [json.dumps(found, ensure_ascii=False, indent=2, default=list)] if opts.json else lines:
                print(line)
