"""When the links run out, looks for a sitemap at the usual place on each site that names none."""

import asyncio
import re

from scrapy import Request, signals
from scrapy.exceptions import DontCloseSpider, NotConfigured

from topicspider.analysis.formats.sitemaps import SITEMAP_ALLOWANCE, read_sitemap
from topicspider.analysis.urls import origin_of, resolve
from topicspider.engine.committer import page_done
from topicspider.engine.component import Component
from topicspider.engine.run import Run
from topicspider.items import PageItem
from topicspider.net.fetch_state import FetchState, Sender
from topicspider.net.responses import REDIRECT_CODES, location
from topicspider.store.commit.outlinks import Outlinks

_AT_ONCE = 16
_SECONDS = 20
_MAX_REDIRECTS = 2
_DEPTH = 1  # as if a seed had named it
_NAMES_A_SITEMAP = re.compile(r"^\s*sitemap\s*:\s*\S", re.IGNORECASE | re.MULTILINE)


class UsualSitemaps(Component):
    """The guess is made outside the frontier, so that a miss leaves no record and spends none of the budget."""

    is_in_trials = False

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        if not run.plan.follows_links or (run.scope.max_depth is not None and run.scope.max_depth <= _DEPTH):
            raise NotConfigured
        self._seen: set[str] = set()
        self._untried: list[str] = []
        self._tries: set[asyncio.Future[None]] = set()
        self.crawler.signals.connect(self._note, page_done)
        self.crawler.signals.connect(self._idle, signals.spider_idle)
        self.crawler.signals.connect(self._close, signals.spider_closed)

    def _note(self, item: PageItem) -> None:
        origin = origin_of(item.url)
        if origin not in self._seen and item.visit.reading and item.visit.may_follow and origin.startswith("http"):
            self._seen.add(origin)
            self._untried.append(origin)

    def _idle(self) -> None:
        self._tries = {one for one in self._tries if not one.done()}
        if self.run.budget.pages_left <= 0:
            return
        if not self._tries:
            self._tries = {asyncio.ensure_future(self._try_all()) for _ in self._untried[:_AT_ONCE]}
        if self._tries:
            raise DontCloseSpider

    def _close(self) -> None:
        for one in self._tries:
            one.cancel()

    async def _try_all(self) -> None:
        while self._untried:
            with self.run.handle_store_errors():
                origin = self._untried.pop()
                if self._is_worth_a_try(origin) and (url := await self._sitemap_at(f"{origin}/sitemap.xml")):
                    Outlinks(self.run.store, self.run.scope).queue_sitemaps([url], _DEPTH)

    def _is_worth_a_try(self, origin: str) -> bool:
        store = self.run.store
        if store.frontier.find(f"{origin}/sitemap.xml") or store.hosts.is_parked(origin):
            return False
        return not _NAMES_A_SITEMAP.search(store.hosts.robots(origin, since=0) or "")

    async def _sitemap_at(self, url: str | None) -> str | None:
        """The sitemap's address, after any redirects within the scope."""
        for _ in range(_MAX_REDIRECTS + 1):
            if not url or not self.run.scope.covers(url) or self.run.scope.objection(url, is_sitemap=True):
                break
            try:
                response = await self.crawler.engine.download_async(self._request(url))
                if response.status not in REDIRECT_CODES:
                    listed = await asyncio.to_thread(read_sitemap, response.body, url)
                    if response.status != 200 or not listed:
                        break
                    if len(self.run.found_sitemaps) < _AT_ONCE:  # any more are fetched again, to spare memory
                        self.run.found_sitemaps[url] = response
                    return url
                url = resolve(location(response), url)
            except Exception:  # whatever went wrong, it was only a guess
                break
        return None

    def _request(self, url: str) -> Request:
        size = SITEMAP_ALLOWANCE * self.settings.getint("DOWNLOAD_MAXSIZE")
        meta = {"dont_retry": True, "dont_redirect": True, "download_timeout": _SECONDS, "download_maxsize": size}
        return Request(url, meta=meta | FetchState(Sender.PLUMBING).as_meta())
