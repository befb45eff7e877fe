"""Serves `-a search=`: seeds from a search, and more of them whenever the harvest dries up."""

import asyncio
import logging
from collections import Counter, deque

from scrapy import signals
from scrapy.exceptions import DontCloseSpider, NotConfigured

from topicspider.engine.committer import page_done
from topicspider.engine.component import Component
from topicspider.engine.run import Run
from topicspider.errors import UserError
from topicspider.items import IRRELEVANT, KEPT, PageItem
from topicspider.topics.discovery.results import Result

logger = logging.getLogger(__name__)

WINDOW = 40  # the harvest has dried up when, of this many pages in a row,
LEAST_KEPT = 4  # fewer than this are kept
_EMPTY_ROUNDS = 2  # in a row, after which the engine is taken to have no more
_TERMS_HELD = 2000


class SearchSeeds(Component):
    is_in_trials = False

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        if not self.run.plan.given.search:
            raise NotConfigured
        from topicspider.topics.discovery.prospector import MAX_REQUESTS
        from topicspider.topics.discovery.sources import source_for

        max_requests = self.settings.getint("TOPIC_SEARCH_REQUESTS", MAX_REQUESTS)
        topic = self.run.plan.topic
        self._source = source_for(str(self.run.plan.given.search), topic.terms, max_requests, topic.about)
        self._recent: deque[bool] = deque(maxlen=WINDOW)
        self._terms: Counter[str] = Counter()
        self._empty_rounds = 0
        self._round: asyncio.Future[None] | None = None
        self.crawler.signals.connect(self._open, signals.spider_opened)
        self.crawler.signals.connect(self._note, page_done)
        self.crawler.signals.connect(self._idle, signals.spider_idle)
        self.crawler.signals.connect(self._close, signals.spider_closed)

    def _open(self) -> None:
        self._round = asyncio.ensure_future(self._search_first())

    def _note(self, item: PageItem) -> None:
        if item.verdict not in (KEPT, IRRELEVANT):
            return
        self._recent.append(item.verdict == KEPT)
        if item.verdict == KEPT:
            self._terms.update(item.keywords or [])
            if len(self._terms) > _TERMS_HELD:
                self._terms = Counter(dict(self._terms.most_common(_TERMS_HELD // 2)))
        if len(self._recent) == WINDOW and sum(self._recent) < LEAST_KEPT:
            self._search_again()

    def _idle(self) -> None:
        self._search_again()
        if self._is_searching:
            raise DontCloseSpider

    def _close(self) -> None:
        if self._round:
            self._round.cancel()

    @property
    def _is_searching(self) -> bool:
        return self._round is not None and not self._round.done()

    def _search_again(self) -> None:
        has_more = not self._source.is_spent and self._empty_rounds < _EMPTY_ROUNDS
        if has_more and not self._is_searching and self.run.budget.pages_left > 0:
            self._recent.clear()
            self._source.learn([term for term, pages in self._terms.most_common(30) if pages > 2])
            self._round = asyncio.ensure_future(self._search_next())

    async def _search_first(self) -> None:
        try:
            self._add(await asyncio.to_thread(self._source.first_round))
        except UserError as error:
            self._empty_rounds = _EMPTY_ROUNDS
            with self.run.handle_store_errors():
                if self.run.store.frontier.seeds():
                    logger.warning("Going on without a search: %s", error)
                else:
                    self.run.fail(error)

    async def _search_next(self) -> None:
        self._empty_rounds += 1
        self._add(await asyncio.to_thread(self._source.next_round))

    def _add(self, results: list[Result]) -> None:
        """The guard is not told of these hosts: it was an engine that named them, not the user."""
        if not results:
            return
        self._empty_rounds = 0
        with self.run.handle_store_errors():
            queued = self.run.add_seeds([result.url for result in results])
            self.crawler.stats.inc_value("topic/search/rounds")
            self.crawler.stats.inc_value("topic/search/seeds", queued)
            logger.info("The search gave %d new seeds", queued)
