"""The focused crawl."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, Self, cast

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from twisted.python.failure import Failure

from topicspider.analysis.formats.textfiles import read_text
from topicspider.analysis.urls import normalise, origin_of
from topicspider.engine.arguments import Arguments, check_names, check_settings, default_folder, parse_arguments
from topicspider.engine.collector import collect_seldom
from topicspider.engine.defaults import COMPONENTS, DEFAULTS
from topicspider.engine.plan import adopt_topic, make_plan
from topicspider.engine.replies import read_error, read_response
from topicspider.engine.resume import adopt_login, adopt_rules, lock_folder, resume
from topicspider.engine.signals import page_done
from topicspider.errors import ConnectionLost, Postponed, StoreError, UserError
from topicspider.guard import Guard
from topicspider.items import FAILED, Lease, PageItem, RetryableFailure
from topicspider.net.handler import Resolver
from topicspider.store import Store, may_exist, open_store, printable
from topicspider.store.commit.recorder import Recorder
from topicspider.store.frontier.urls import NAMED_SEED

if TYPE_CHECKING:
    from topicspider.engine.scheduler import Scheduler

_ADDON = SETTINGS_PRIORITIES["addon"]


class TopicSpider(Spider):
    """Each argument is also a class attribute, which a subclass may set. So is any argument that a subclass adds."""

    name = "topic"

    seeds: Any = None
    keywords: Any = None
    out: Any = None
    scope: Any = None
    max_pages: Any = None
    depth: Any = None
    threshold: Any = None
    allow: Any = None
    deny: Any = None
    revisit: Any = None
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

    # From `begin_run` on, which comes before any component is opened.
    store: Store
    recorder: Recorder
    run_id = 0

    failure: str | None = None  # why the crawl could not do its job
    _is_store_broken = False

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        if (settings.getpriority("LOG_LEVEL") or 0) < _ADDON:
            logging.getLogger("scrapy").setLevel(logging.WARNING)
            logging.getLogger("scrapy.core.downloader.handlers").setLevel(logging.ERROR)  # the record says it
            logging.getLogger("scrapy.crawler").setLevel(logging.INFO)  # of this one, only what follows Ctrl-C
            logging.getLogger("scrapy.crawler").addFilter(_is_notable)
            logging.getLogger("scrapy.downloadermiddlewares").setLevel(logging.CRITICAL)
        settings.setdict(DEFAULTS, "addon")
        super().update_settings(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        check_names(kwargs, cls.argument_names())
        check_settings(crawler.settings, DEFAULTS | {"CONCURRENT_REQUESTS": 16, "RETRY_TIMES": 2})
        for name, components in COMPONENTS.items():
            own = crawler.settings.getdict(name)
            crawler.settings.set(name, components | own, max(crawler.settings.getpriority(name) or 0, _ADDON))
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.prepare()
        crawler.signals.connect(spider._end_run, signals.engine_stopped)
        return spider

    @classmethod
    def argument_names(cls) -> list[str]:
        internal = {*dir(Spider), "name", "follows_links", "run_id", "failure", "scheduler"}
        return [
            name for name in dir(cls) if name not in internal and name[0] != "_" and not callable(getattr(cls, name))
        ]

    def prepare(self) -> None:
        """Checks the arguments and makes the plan. Nothing is written or fetched yet."""
        given = parse_arguments({name: getattr(self, name) for name in self.argument_names()})
        needs_topic = self.name == "topic"  # for a subclass, no keywords mean that every page is kept
        self.out = self.out or self._default_out(given, needs_topic)
        with ExitStack() as stack:
            earlier = stack.enter_context(open_store(self.out, create=True)) if may_exist(self.out) else None
            weights = self.settings.getdict("TOPIC_PART_WEIGHTS")
            self.plan = make_plan(given, earlier, weights, bool(self.search), needs_topic)
            self.named_seeds = self.plan.seeds + (earlier.frontier.seeds(NAMED_SEED) if earlier else [])
        self.guard = Guard(self.named_seeds, self.settings.getlist("TOPIC_ALLOW_NETWORKS"))
        self.resolver = Resolver(self.guard, self.settings.getfloat("DNS_TIMEOUT"))

    def _default_out(self, given: Arguments, needs_topic: bool) -> str:
        plan = make_plan(given, None, {}, bool(self.search), needs_topic)
        label = plan.topic.keywords[0].text if plan.topic.keywords else self.name
        # The files in data/ count by what they hold, or editing them would continue the wrong crawl.
        seeds, keywords = self.seeds or plan.seeds, self.keywords or plan.topic.keywords
        return default_folder(label, self.name, seeds, keywords, self.search, getattr(self, "_job", ""))

    def begin_run(self) -> None:
        try:
            self._take_over_crawl()
        except UserError:
            # Scrapy now closes parts that it never opened, and their tracebacks would bury the cause.
            for name in ("scrapy.core.engine", "scrapy.utils.signal"):
                logging.getLogger(name).addFilter(lambda record: getattr(record, "spider", None) is not self)
            raise

    def _take_over_crawl(self) -> None:
        self.store = open_store(self.out, create=True, patience=self.settings.getfloat("TOPIC_DATABASE_PATIENCE"))
        self._lock = self.store.folder and lock_folder(self.store.folder)
        adopt_topic(self.store, self.plan.topic)
        self.recorder = Recorder(self.store, self.plan.new_scope())
        resume(self.store, self.recorder, self.plan.seeds, self.plan.revisit)
        adopt_login(self.store, [self.login, self.username, self.logins, self.cookies and read_text(self.cookies)])
        self._note_options()
        self.review_rules()
        self.run_id, self.started_at = self.store.runs.begin(), self.store.db.now()
        collect_seldom()

    def _note_options(self) -> None:
        """Lets the console continue the crawl as it was begun."""
        given = {name: getattr(self, name) for name in ("login", "username", "search", "render")}
        options = {name: printable(value) for name, value in given.items() if value and isinstance(value, str)}
        # These name files or may hold a password, so only the fact that they were given is kept.
        withheld = [
            name for name in ("cookies", "logins", "publish") if getattr(self, name) != getattr(type(self), name)
        ]
        self.store.state.put("run", {"spider": self.name, "options": options, "withheld": withheld})

    def review_rules(self) -> int:
        settings = {name: self.settings.get(name) for name in ("TOPIC_ALLOW_NETWORKS", "ROBOTSTXT_OBEY")}
        return adopt_rules(self.store, self.recorder, self.plan.rules | settings | {"hosts": self.guard.signature()})

    def add_seeds(self, urls: list[str]) -> int:
        """Starts from further normalised URLs, whose sites come into scope. Returns how many were newly queued."""
        with self.store.db.transaction():
            self.recorder.sites.add(urls)
            return self.store.frontier.add_seeds(urls)

    @property
    def scheduler(self) -> Scheduler:
        return cast("Scheduler", self.crawler.engine.scheduler)

    async def start(self) -> AsyncIterator[Any]:
        """The seeds are in the frontier already. Scrapy's `start_urls` join them."""
        urls = [normalise(url) for url in self.start_urls]
        for url in urls:
            self.guard.trust(url)
        self.add_seeds(urls)
        return
        yield

    def request_for(self, lease: Lease) -> Request:
        headers = {"If-None-Match": lease.etag, "If-Modified-Since": lease.last_modified}
        is_same_origin = lease.parent and origin_of(lease.parent) == origin_of(lease.url)
        if is_same_origin and self.settings.getbool("REFERER_ENABLED"):
            headers["Referer"] = lease.parent  # other sites are not told what was read before
        return Request(
            lease.url,
            headers={name: value.encode("latin-1") for name, value in headers.items() if value},
            meta={"lease": lease, "depth": lease.depth, "handle_httpstatus_all": True, "dont_retry": True},
            errback=self.parse_error,
            dont_filter=True,
        )

    def parse(self, response: Response, **kwargs: Any) -> Any:
        yield self.read(response)

    def read(self, response: Response) -> PageItem:
        return read_response(response, self.settings)

    def parse_error(self, failure: Failure) -> Iterator[PageItem]:
        request: Request = failure.request  # type: ignore[attr-defined]
        lease, error = request.meta["lease"], failure.value
        assert error
        if isinstance(error, Postponed):
            self.scheduler.give_back(lease, error.priority)
        elif isinstance(error, UserError):
            self.scheduler.give_back(lease)
            if not isinstance(error, ConnectionLost):
                self.fail(str(error))
        else:
            yield read_error(PageItem(lease.url, lease=lease), error, request.meta, self.settings)

    def commit(self, item: PageItem) -> bool:
        """Stores `item` for good, and says whether it did."""
        is_stored = False
        while not self._is_store_broken:
            with self.minding_the_store():
                is_stored = self.recorder.record(item)
                break
        self.crawler.signals.send_catch_log(page_done, item=item, is_stored=is_stored)
        return is_stored

    def abandon(self, lease: Lease, reason: str) -> None:
        """Settles a lease whose item was lost to an error in some component. The next run tries the URL again."""
        if self.scheduler.holds(lease):
            item = PageItem(lease.url, lease=lease).decide(FAILED, reason)
            item.visit.setback = RetryableFailure(retries=0, blames_host=False)
            self.commit(item)

    def fail(self, cause: str) -> None:
        """Stops the crawl, which then exits with a non-zero status and `cause` as its last line."""
        if self.failure is None:
            self.failure = cause
            self._closing = asyncio.ensure_future(self.crawler.engine.close_spider_async(reason="failed"))

    @contextmanager
    def minding_the_store(self) -> Iterator[None]:
        """Leaves the block if the database fails: quietly if it is just restarting, else stopping the crawl."""
        try:
            yield
        except ConnectionLost:
            pass
        except StoreError as error:
            self._is_store_broken = True
            self.fail(str(error))

    def _end_run(self) -> None:
        if self.run_id:
            with self.minding_the_store():
                self.store.runs.end(self.run_id, self.crawler.stats.get_value("finish_reason"), self.failure)
            self.store.close()
            if self._lock:
                self._lock.release()


def _is_notable(record: logging.LogRecord) -> bool:
    return record.levelno > logging.INFO or str(record.msg).startswith("Received")
