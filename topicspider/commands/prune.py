import argparse
import sys

from topicspider.command import PlainCommand


class Command(PlainCommand):
    usage = "CRAWL [--dry-run] [--yes]"
    summary = "Free the room of dropped pages and old versions; kept pages stay whole"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("crawl", help="a crawl's folder or PostgreSQL URL")
        parser.add_argument("--dry-run", action="store_true", help="only say what would be removed")
        parser.add_argument("--yes", action="store_true", help="do not ask first, as it does in a terminal")

    def work(self, opts: argparse.Namespace) -> None:
        from topicspider.store import open_store, without_crawlers
        from topicspider.store.pages.pruning import Pruning

        with open_store(opts.crawl) as store, without_crawlers(store):
            pruning = Pruning(store.db)
            pages, versions, size = pruning.surplus()
            if not pages and not versions:
                print(f"There is nothing to prune in {store.name}.")
                return
            print(f"To remove, about {size / 1e6:,.1f} MB:")
            print(f"  the replies of {pages:,} URLs that are not kept, which a rescore must then fetch again")
            print(f"  {versions:,} other versions of kept pages")
            asks = sys.stdin.isatty() and not opts.yes
            if opts.dry_run or (asks and not _is_confirmed()):
                print("Nothing was removed.")
                return
            pruning.prune()
            print("Removed. Every URL still has its record, and kept pages are whole.")


def _is_confirmed() -> bool:
    print("Remove them? [y/N] ", end="", flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
