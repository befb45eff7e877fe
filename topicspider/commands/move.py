import argparse
from contextlib import ExitStack

from topicspider.command import PlainCommand
from topicspider.errors import UserError
from topicspider.wording.terminal import command


class Command(PlainCommand):
    usage = "CRAWL postgresql://..."
    summary = "Copy a crawl from its folder into PostgreSQL, so that many workers can continue it"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("crawl", help="the crawl's folder, which is left as it is")
        parser.add_argument("target", help="the URL of a database that holds no crawl yet")

    def work(self, opts: argparse.Namespace) -> None:
        from topicspider.store import is_shared, lock_folder, open_store
        from topicspider.store.copying import copy_crawl

        if is_shared(opts.crawl) or not is_shared(opts.target):
            raise UserError("name the crawl's folder first, and then a postgresql:// URL")
        with ExitStack() as stack:
            source = stack.enter_context(open_store(opts.crawl))
            assert source.folder
            stack.callback(lock_folder(source.folder).release)
            target = stack.enter_context(open_store(opts.target, create=True))
            copy_crawl(source, target)
            print(f"Copied {sum(target.pages.counts().values()):,} records. {source.name} is left as it was.")
            print(f"Continue with: {command('crawl', 'topic', '-a', f'out={target.name}')}")
