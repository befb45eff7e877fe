"""Ranks each page's links, learns from each fetch, and keeps the head of the queue fresh."""

import asyncio
from collections import deque
from typing import Any

from scrapy.crawler import Crawler
from threadpoolctl import threadpool_limits

from topicspider.analysis.embeddings.loading import Loading
from topicspider.analysis.embeddings.models import choose_model
from topicspider.analysis.html.links import Link
from topicspider.analysis.priority import pace
from topicspider.analysis.priority.experience import WINDOW, TrainingSample
from topicspider.analysis.priority.ranker import Ranked, Ranker, ScoredPage
from topicspider.analysis.urls import origin_of
from topicspider.engine.component import Component
from topicspider.engine.signals import page_done
from topicspider.items import DUPLICATE, REDIRECT, PageItem
from topicspider.store.frontier.samples import Sweep, TrainingSamples
from topicspider.store.frontier.urls import Queued

_RECENT_PAGES = 100
_LONGEST_CAUTION = 1.0  # seconds without a page, after which a slow start ends


class PriorityPipeline(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._topic = self.spider.plan.topic
        self._texts = [keyword.text for keyword in self._topic.keywords if keyword.weight > 0]
        self._model = choose_model(str(self.settings["TOPIC_MODEL"] or ""), self._texts)
        self._loading: Loading | None = None
        self._order_matters = False  # until it does, nothing costly is loaded
        self._pages = 0
        self._caution: asyncio.TimerHandle | None = None
        self._recent_hosts: deque[str] = deque(maxlen=_RECENT_PAGES)
        self._unread: list[str] = []  # links of the last commit, which the language model reads after it

    def open_spider(self) -> None:
        if not self._texts:
            return
        store, recorder = self.spider.store, self.spider.recorder
        self._ranker = Ranker(self._topic.keywords, self._topic.threshold, str(self._model))
        self._lessons, self._round = TrainingSamples(store.db, self._ranker.topic, WINDOW), Sweep(store.db)
        self._queued = len(store.frontier.head(pace.MOST_CHOICE))  # a rough count
        self._learn()
        recorder.outlinks.ranker = self._rank
        recorder.hooks.append(self._note_lesson)
        self.crawler.signals.connect(self._page_done, page_done)

    async def process_item(self, item: Any) -> Any:
        if not self._texts or not isinstance(item, PageItem):
            return item
        if not self._order_matters:
            self._weigh_choice(item)
        if self._loading and not self._ranker.similarity:
            while self._loading.is_worth_waiting_for() and self.crawler.crawling:
                await asyncio.sleep(0.02)
            if self._loading.encoder and not self._ranker.similarity:
                self._ranker.use(self._loading.encoder)
        self._recent_hosts.append(origin_of(item.url))
        pause = pace.pause_per_page(self.settings.getfloat("DOWNLOAD_DELAY"), len(set(self._recent_hosts)))
        self._ranker.allow(self._pages, pause)
        self._ranker.read_link_to(_fetched(item))
        return item

    def _weigh_choice(self, item: PageItem) -> None:
        links = item.visit.links if item.visit.may_follow else []
        in_scope = sum(self.spider.recorder.scope.admits(link.url, item.depth + 1) for link in links)
        self._order_matters = pace.order_matters(self._queued + in_scope, self.spider.scheduler.pages_left)
        if self._order_matters:
            threadpool_limits(1, "blas")  # the matrices are small, and idle threads spin
            if self._model:
                self._loading = Loading(self._model, self._texts)
                self._loading.start()

    def _rank(self, item: PageItem, links: list[Link], evidence: list[bytes | None]) -> Ranked:
        self._queued += evidence.count(None)
        ranked = self._ranker.rank(_fetched(item), links, evidence)
        self._unread = [links[position].url for position in self._ranker.worth_reading(ranked)]
        return ranked

    def _note_lesson(self, item: PageItem) -> None:
        visit = item.visit
        if not visit.was_sent or visit.setback or visit.is_unchanged or visit.is_sitemap or item.verdict == REDIRECT:
            return
        if sample := self._ranker.sample_from(_fetched(item)):
            self._queued -= 1
            self._lessons.add(sample.to_bytes())

    def _page_done(self, item: PageItem, is_stored: bool) -> None:
        if not is_stored or not item.visit.was_sent:
            return
        self._pages += 1
        self._start_slowly()
        with self.spider.minding_the_store():
            self._learn()
            self._read_new_links()
            if self._pages % pace.PAGES_BETWEEN_REFRESHES == 0:
                if self._order_matters:
                    self._ranker.train()
                pace.refresh_head(lambda rows: self._rank_again(self.spider.store.frontier.head(rows)))
                self._rank_again(self._round.next_rows(pace.ROUND_ROWS))

    def _learn(self) -> None:
        self._ranker.learn([TrainingSample.from_bytes(stored) for stored in self._lessons.read_new()])

    def _read_new_links(self) -> None:
        urls, self._unread = self._unread, []
        if urls:
            found = self.spider.store.frontier.find_all(urls)
            rows = [found[url] for url in urls if url in found]
            self._rank_again([Queued(row.id, row.url, row.anchor, row.evidence, row.priority) for row in rows])

    def _rank_again(self, rows: list[Queued]) -> tuple[list[float], list[float]]:
        """Returns the old priorities and the new."""
        rows = [row for row in rows if row.evidence]
        ranked = self._ranker.rank_again([row.evidence for row in rows])
        if rows:
            self.spider.store.frontier.reprioritise(
                [row._replace(priority=new[0], evidence=new[1]) for row, new in zip(rows, ranked, strict=True)]
            )
        return [row.priority for row in rows], [priority for priority, _ in ranked]

    def _start_slowly(self) -> None:
        scheduler, most = self.spider.scheduler, self.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        if self._caution:
            self._caution.cancel()
        scheduler.per_host = min(most, pace.places_after(self._pages)) if self._order_matters else most
        if scheduler.per_host < most:
            self._caution = asyncio.get_running_loop().call_later(
                _LONGEST_CAUTION, setattr, scheduler, "per_host", most
            )


def _fetched(item: PageItem) -> ScoredPage:
    lease = item.visit.lease
    score = 0.0 if item.verdict == DUPLICATE else item.score or 0.0
    return ScoredPage(
        item.url, lease.evidence if lease else None, score, item.visit.reading.cues if item.visit.reading else None
    )
