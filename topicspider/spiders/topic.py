"""The focused crawl."""

import logging
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from topicspider.analysis.urls import normalise
from topicspider.engine.arguments import NO_DEPTH_LIMIT, check_names, check_settings, default_folder, parse_arguments
from topicspider.engine.content import fill_content, fill_fields
from topicspider.engine.controls import check_controls
from topicspider.engine.defaults import COMPONENTS, DEFAULTS
from topicspider.engine.plan import Plan, make_plan
from topicspider.engine.replies import read_response
from topicspider.engine.run import Run
from topicspider.items import PageItem
from topicspider.net.internals import is_trial
from topicspider.results.exports.records import FIELDS

_NUMBERS = dict.fromkeys(("CONCURRENT_REQUESTS", "RETRY_TIMES", "DEPTH_LIMIT", "REDIRECT_MAX_TIMES"), 0)


class TopicSpider(Spider):
    """Each argument is also a class attribute, which a subclass may set. So is any argument that a subclass adds."""

    name = "topic"

    seeds: Any = None
    about: Any = None
    keywords: Any = None
    out: Any = None
    scope: Any = None
    max_pages: Any = None
    depth: Any = None
    threshold: Any = None
    allow: Any = None
    deny: Any = None
    revisit: Any = None
    retry: Any = None
    examples: Any = None
    counterexamples: Any = None
    search: Any = None
    login: Any = None
    username: Any = None
    logins: Any = None
    cookies: Any = None
    render: Any = None
    publish: Any = None

    follows_links = True

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        if (settings.getpriority("LOG_LEVEL") or 0) < SETTINGS_PRIORITIES["addon"]:
            logging.getLogger("scrapy").setLevel(logging.WARNING)
            logging.getLogger("scrapy.core.downloader.handlers").setLevel(logging.ERROR)  # the record says it
            logging.getLogger("scrapy.crawler").setLevel(logging.INFO)  # of this one, only what follows Ctrl-C
            logging.getLogger("scrapy.crawler").addFilter(_is_notable)
            logging.getLogger("scrapy.downloadermiddlewares").setLevel(logging.CRITICAL)
        settings.setdict(DEFAULTS, "addon")
        for name, components in COMPONENTS.items():
            settings.set(f"{name}_BASE", settings.getdict(f"{name}_BASE") | components, "spider")
        super().update_settings(settings)
        if not settings.getbool("REMOTE_CONTROL_ENABLED"):  # it imports a web server before it looks at the setting
            settings["EXTENSIONS_BASE"]["scrapy.extensions.remote_control.RemoteControl"] = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        check_names(kwargs, cls._argument_names())
        check_settings(crawler.settings, DEFAULTS | _NUMBERS)
        spider = super().from_crawler(crawler, *args, **kwargs)
        check_controls(spider, crawler.settings, is_trial(crawler))
        if fields := getattr(spider, "fields", None):
            from topicspider.analysis.html.selection import check_fields

            check_fields(fields, reserved=FIELDS)
        Run(crawler, spider._make_plan())
        return spider

    async def start(self) -> AsyncIterator[Any]:
        """The seeds are in the frontier already. Scrapy's `start_urls` join them."""
        run, urls = Run.of(self.crawler), [normalise(url) for url in self.start_urls]
        for url in urls:
            run.guard.trust(url)
        run.add_seeds(urls)
        return
        yield

    def parse(self, response: Response, **kwargs: Any) -> Any:
        yield self.read(response)

    def read(self, response: Response) -> PageItem:
        item = read_response(response, self.settings)
        fill_fields(item, response, getattr(self, "fields", None) or {})
        fill_content(item)
        return item

    @classmethod
    def _argument_names(cls) -> list[str]:
        names = (name for name in dir(cls) if name not in {*dir(Spider), "name", "follows_links"} and name[0] != "_")
        return [name for name in names if not callable(getattr(cls, name))]

    def _make_plan(self) -> Plan:
        given = parse_arguments({name: getattr(self, name) for name in self._argument_names()})
        if given.depth is None and self.settings.getpriority("DEPTH_LIMIT"):  # so it was set; 0 is no limit
            given.depth = self.settings.getint("DEPTH_LIMIT") or NO_DEPTH_LIMIT
        options = (self.settings.getdict("TOPIC_PART_WEIGHTS"), is_trial(self.crawler))
        if not given.out:
            given.out = self.out = self._default_out(make_plan(self.name, given, *options))
        withheld = [
            name for name in ("cookies", "logins", "publish") if getattr(self, name) != getattr(type(self), name)
        ]
        plan = make_plan(self.name, given, *options)
        return replace(plan, follows_links=self.follows_links, withheld=tuple(withheld))

    def _default_out(self, fresh: Plan) -> str:
        label = fresh.topic.about or (fresh.topic.keywords[0].text if fresh.topic.keywords else self.name)
        # The files in data/ count by what they hold, or editing them would continue the wrong crawl.
        seeds, keywords = self.seeds or fresh.seeds, self.keywords or fresh.topic.keywords
        about = [fresh.topic.about] if fresh.topic.about else []
        return default_folder(label, self.name, seeds, keywords, self.search, getattr(self, "_job", ""), *about)


def _is_notable(record: logging.LogRecord) -> bool:
    return record.levelno > logging.INFO or str(record.msg).startswith("Received")
