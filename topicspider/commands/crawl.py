import argparse
import difflib
import logging
from pathlib import Path
from typing import Any

from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.exceptions import UsageError

from topicspider.command import BaseCommand
from topicspider.errors import UserError
from topicspider.wording.terminal import command, plain


class Command(BaseCommand, crawl.Command):
    """Scrapy's command, but a crawl that cannot do its job exits with a non-zero status and names the cause."""

    default_settings = {"LOG_LEVEL": "WARNING"}

    def short_desc(self) -> str:
        return "Crawl a topic (crawl topic), run a task file (crawl task), or run a spider of the project"

    def long_desc(self) -> str:
        return (
            'Run a spider, as in: crawl topic -a seeds=example.org -a about="comets" -a out=crawls/sky.'
            " The usual further arguments are keywords, max_pages, scope, depth, allow, deny, threshold and revisit;"
            " docs/crawling.md has them all. To run a task file: crawl task -a file=FILE."
        )

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        process = self.crawler_process
        if not args and opts.spargs:
            raise UsageError("say what to crawl, as in: crawl topic -a seeds=example.org", print_help=False)
        if len(args) > 1:
            raise UsageError(
                f"unexpected {args[1]!r}: give each argument as -a NAME=VALUE, in quotes if it has spaces,"
                ' as in -a seeds=example.org -a keywords="telescope, comet"',
                print_help=False,
            )
        if len(args) != 1 or not isinstance(process, AsyncCrawlerProcess):
            super().run(args, opts)
            return
        try:
            run_spider(process, args[0], opts.spargs)
        except UserError as error:
            if process.settings["LOG_FILE"]:
                logging.getLogger("topicspider").error("%s", error)
            raise SystemExit(f"error: {plain(str(error))}") from error
        except KeyboardInterrupt:  # before Scrapy listens for it
            self.exitcode = 130


def run_spider(process: AsyncCrawlerProcess, name: str, arguments: dict[str, Any]) -> Crawler:
    """Returns when the crawl has ended. Raises UserError if it could not do its job."""
    spiders = process.spider_loader.list()
    if name not in spiders:
        if "://" in name:
            raise UserError(f'an address is a seed: write crawl topic -a seeds={name} -a about="your topic"')
        if (file := Path(f"{name.removesuffix('.py')}.py")).is_file():
            raise UserError(f"{file} is a file: run it with `{command('runspider', file)}`")
        close = difflib.get_close_matches(name, spiders) or sorted(spiders)
        raise UserError(f"there is no spider {name!r}: try {' or '.join(close)}")
    crawler = process.create_crawler(name)
    crawling = process.crawl(crawler, **arguments)
    process.start()
    if crawling.done() and not crawling.cancelled():
        crawling.result()
    if cause := _run_failure(crawler) or _feed_failure(crawler):
        raise UserError(cause)
    return crawler


def _run_failure(crawler: Crawler) -> str | None:
    from topicspider.engine.run import Run
    from topicspider.spiders.topic import TopicSpider

    return Run.of(crawler).failure if isinstance(crawler.spider, TopicSpider) else None


def _feed_failure(crawler: Crawler) -> str | None:
    stats = crawler.stats.get_stats()
    if any(name.startswith("feedexport/failed_count") for name in stats):
        return f"the feed could not be written; the pages are stored, and `{command('export')}` writes them"
    return None
