"""One run of a crawl. It owns the plan, the guard, the store, the commit and the exit status."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from tempfile import TemporaryDirectory

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from topicspider.engine.budget import Budget
from topicspider.engine.collector import collect_seldom
from topicspider.engine.committer import Committer
from topicspider.engine.places import Places
from topicspider.engine.plan import Plan
from topicspider.engine.resume import adopt_rules, resume
from topicspider.errors import ConnectionLost, StoreError, UserError
from topicspider.guard import Guard
from topicspider.items import FAILED, Lease, PageItem, RetryableFailure
from topicspider.net.resolver import Resolver
from topicspider.store import Store, lock_folder, open_store
from topicspider.store.commit.outcome import Outcome
from topicspider.store.frontier.urls import FOUND_SEED
from topicspider.wording.messages import words_of
from topicspider.wording.reasons import Reason

logger = logging.getLogger("topicspider")


class Run:
    # From `begin` on, which comes before any component is opened.
    store: Store
    started_at: float

    def __init__(self, crawler: Crawler, plan: Plan) -> None:
        settings = crawler.settings
        self.crawler, self.plan, self.scope = crawler, plan, plan.new_scope()
        self.guard = Guard([*plan.named_seeds, *plan.task_starts], settings.getlist("TOPIC_ALLOW_NETWORKS"))
        self.resolver = Resolver(self.guard, settings.getfloat("DNS_TIMEOUT"))
        self.budget = Budget(plan.given.max_pages, settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"))
        self.places = Places(crawler, self.budget)
        # Each adds to a fetch's outcome, once, after the pipelines and before the transaction.
        self.deciders: list[Callable[[PageItem, Outcome], Outcome]] = []
        # Each makes the queries that a decider is going to make for a page, so that a batch's go together.
        self.previews: list[Callable[[PageItem], object]] = []
        self.found_sitemaps: dict[str, Response] = {}  # replies to a guess, until the frontier asks for them
        self.id = 0  # until it has begun
        self.failure: str | None = None  # why it could not do its job
        self.counts: dict[str, int] = {}  # what components add to the record of this run
        self.is_store_broken = False
        self._last_site = 0
        self._closing: asyncio.Future[None] | None = None
        self._held_open = ExitStack()
        vars(crawler)["topicspider_run"] = self
        crawler.signals.connect(self.end, signals.engine_stopped)

    @classmethod
    def of(cls, crawler: Crawler) -> Run:
        if "topicspider_run" not in vars(crawler):  # `scrapy shell` builds components first, and the spider later
            crawler.spider = crawler.spidercls.from_crawler(crawler)
        return vars(crawler)["topicspider_run"]

    def begin(self) -> None:
        try:
            self._take_over_crawl()
        except UserError:
            self._held_open.close()
            # Scrapy now closes parts that it never opened, and their tracebacks would bury the cause.
            for name in ("scrapy.core.engine", "scrapy.utils.signal"):
                logging.getLogger(name).addFilter(lambda line: getattr(line, "spider", None) is not self.crawler.spider)
            raise

    def end(self) -> None:
        if self.id:
            stat = self.crawler.stats.get_value
            counts = {"fetched": stat("topic/fetched", 0), "kept": stat("topic/verdict/kept", 0)}
            with self._held_open, self.handle_store_errors():
                counts |= {"owed": owed} if (owed := self.store.walls.owed_count()) else {}
                self.store.runs.end(self.id, stat("finish_reason"), self.failure, counts | self.counts)
            self.id = 0

    def add_sites(self, urls: Iterable[str] = ()) -> None:
        """Brings the sites of `urls` into the scope, and those that other workers have added."""
        if urls := list(urls):
            self.store.sites.add(urls)
        for site_id, site in self.store.sites.after(self._last_site):
            self.scope.add([site])
            self._last_site = site_id

    def add_seeds(self, urls: list[str], kind: int = FOUND_SEED) -> int:
        """Starts from further normalised URLs. Returns how many were newly queued."""
        self.add_sites(urls)
        return self.store.frontier.add_seeds(urls, kind)

    def review_rules(self) -> int:
        """Judges waiting and refused URLs anew if the rules or the sites have changed. Returns how many that queued."""
        self.add_sites()
        rules = self.plan.rules | {"hosts": self.guard.signature()}
        rules |= {name: self.crawler.settings.get(name) for name in ("TOPIC_ALLOW_NETWORKS", "ROBOTSTXT_OBEY")}
        if domains := getattr(self.crawler.spider, "allowed_domains", None):
            rules["allowed_domains"] = sorted(map(str, domains))
        return adopt_rules(self.store, self.scope, rules, self._last_site)

    def commit(self, item: PageItem) -> None:
        """Stores `item` for good, and gives it the final verdict and a receipt if that was done."""
        self.committer.commit(item)

    async def commit_with_others(self, item: PageItem) -> None:
        """As `commit`, in one transaction with the other pages that are ready."""
        await self.committer.batches.add(item)

    def abandon(self, lease: Lease | None, reason: Reason) -> None:
        """Settles a lease whose item was lost to an error in some component. The next run tries the URL again."""
        if lease and self.budget.holds(lease):
            item = PageItem(lease.url, lease=lease).decide(FAILED, reason)
            item.visit.failure = RetryableFailure(retries=0, blames_host=False)
            self.commit(item)

    def note_failure(self, cause: str | Exception | None) -> None:
        """The command then exits with a non-zero status, and with the first such cause as its last line."""
        self.failure = self.failure or (words_of(cause) if cause else None)

    def fail(self, cause: str | Exception) -> None:
        """Stops the run."""
        if self.failure is None:
            self.note_failure(cause)
            if self.plan.is_trial:  # Scrapy's own commands know nothing of this object
                logger.error("%s", self.failure)
            self._closing = asyncio.ensure_future(self.crawler.engine.close_spider_async(reason="failed"))

    def stop(self) -> None:
        """Ends the run as Ctrl-C does."""
        if self._closing is None:
            logger.info("Stopping, as asked in the console.")
            self._closing = asyncio.ensure_future(self.crawler.engine.close_spider_async(reason="shutdown"))

    @contextmanager
    def handle_store_errors(self) -> Iterator[None]:
        """Leaves the block if the database fails: quietly if it is just restarting, else stopping the run."""
        try:
            yield
        except ConnectionLost:
            pass
        except StoreError as error:
            self.is_store_broken = True
            self.fail(error)

    def _take_over_crawl(self) -> None:
        settings, hold = self.crawler.settings, self._held_open.enter_context
        out = hold(TemporaryDirectory()) if self.plan.is_trial else self.plan.given.out
        patience = settings.getfloat("TOPIC_DATABASE_PATIENCE")
        self.store = hold(open_store(out, create=True, patience=patience))
        if self.store.folder:
            self._held_open.callback(lock_folder(self.store.folder).release)
        resume(self.store, self.plan)
        self.review_rules()
        writer = hold(open_store(out, patience=patience)) if self.store.db.is_remote else None
        self.committer = hold(closing(Committer(self, writer)))
        self.id, self.started_at = self.store.runs.begin(), self.store.db.now()
        collect_seldom()
