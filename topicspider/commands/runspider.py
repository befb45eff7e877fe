import argparse
from pathlib import Path

from scrapy import Spider
from scrapy.commands import runspider
from scrapy.exceptions import UsageError
from scrapy.spiderloader import DummySpiderLoader
from scrapy.utils.spider import iter_spider_classes

from topicspider.commands import crawl


class Command(runspider.Command, crawl.Command):
    """Scrapy's command, with the exit status and the messages of our `crawl`."""

    requires_project = False
    default_settings = runspider.Command.default_settings | crawl.Command.default_settings

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1 or not Path(args[0]).is_file():
            super().run(args, opts)  # which says what is wrong
            return
        from topicspider.net.internals import import_spider_file

        try:
            spiders = list(iter_spider_classes(import_spider_file(args[0])))
        except (ImportError, ValueError) as error:
            raise UsageError(f"cannot load {args[0]}: {error}", print_help=False) from None
        if not spiders:
            raise UsageError(f"there is no spider with a name in {args[0]}", print_help=False)
        assert self.crawler_process
        self.crawler_process.spider_loader = _OneSpider(spiders[-1])
        crawl.Command.run(self, [spiders[-1].name], opts)


class _OneSpider(DummySpiderLoader):
    def __init__(self, spider: type[Spider]) -> None:
        self._spider = spider

    def load(self, spider_name: str) -> type[Spider]:
        return self._spider

    def list(self) -> list[str]:
        return [self._spider.name]
