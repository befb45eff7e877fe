import argparse

from topicspider.command import PlainCommand
from topicspider.wording.messages import capitalised
from topicspider.wording.terminal import plain


class Command(PlainCommand):
    usage = "CRAWL URL"
    summary = "Explain how a URL was found, and why it was kept, dropped or not yet fetched"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("crawl", help="a crawl's folder or PostgreSQL URL")
        parser.add_argument("url", help="a page's address, or the path of a saved page")

    def work(self, opts: argparse.Namespace) -> None:
        from topicspider.results.why import explain
        from topicspider.store import open_store

        with open_store(opts.crawl) as store:
            why = explain(store, opts.url)
        print(f"{plain(why.url)}: {why.verdict}")
        for reason in why.reasons:
            print(f"  {capitalised(plain(reason))}")
        if why.passage:
            print(f"\nThe passage that fits best\n  {plain(why.passage)}")
        if why.findings:
            print("\nPoints")
            for finding in why.findings:
                print(f"  {finding.points:6.2f}  {plain(finding.keyword)}: {finding.places}")
        print("\nFound")
        print(f"  from the seed {plain(why.trail[0].url)}")
        for step in why.trail[1:]:
            print(f"  -> {plain(step.url)}" + (f'  "{plain(step.anchor, 60)}"' if step.anchor else ""))
        if why.linked_from:
            counts = ", ".join(f"{count:,} {verdict}" for verdict, count in why.linked_from.items())
            print(f"  Pages that link to it: {counts}")
