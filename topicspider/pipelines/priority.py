"""Ranks each page's links, learns from each fetch, and keeps the head of the queue fresh."""

import asyncio
from collections import Counter, deque
from dataclasses import replace
from typing import Any

from threadpoolctl import threadpool_limits

from topicspider.analysis.about.profiles import Profile
from topicspider.analysis.embeddings.encoders import Encoder
from topicspider.analysis.embeddings.loading import Loading
from topicspider.analysis.embeddings.models import choose_model
from topicspider.analysis.priority import pace
from topicspider.analysis.priority.experience import WINDOW, TrainingSample
from topicspider.analysis.priority.ranker import Ranker, ScoredPage
from topicspider.analysis.relevance.keywords import Keyword
from topicspider.analysis.urls import origin_of
from topicspider.engine.committer import batch_done, page_done
from topicspider.engine.component import Component
from topicspider.engine.run import Run
from topicspider.items import KEPT, REDIRECT, PageItem
from topicspider.pipelines.about import topic_learned
from topicspider.store.commit.outcome import Outcome
from topicspider.store.commit.outlinks import Outlinks
from topicspider.store.frontier.urls import Queued

_RECENT_PAGES = 100
_LONGEST_CAUTION = 1.0  # seconds without a page, after which a slow start ends


class PriorityPipeline(Component):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._topic = self.run.plan.topic
        self._texts = [keyword.text for keyword in self._topic.terms if keyword.weight > 0]
        self._model_setting = str(self.settings["TOPIC_MODEL"] or "")
        choose_model(self._model_setting)  # refuses a wrong one
        self._languages: Counter[str | None] = Counter()
        self._loading: Loading | None = None
        self._encoder: Encoder | None = None
        self._order_matters = False  # until it does, nothing costly is loaded
        self._pages = self._refreshed_at = 0
        self._caution: asyncio.TimerHandle | None = None
        self._recent_hosts: deque[str] = deque(maxlen=_RECENT_PAGES)
        self._last_sample = self._swept_to = 0
        self._unread: list[str] = []  # links of the last commit, which the language model reads after it
        self._unsaved: dict[str, bytes] = {}  # evidence from the earlier pages of a batch

    def open_spider(self) -> None:
        if not self._texts:
            return
        self._ranker = Ranker(self._topic.terms, self._topic.threshold, self._model_setting)
        self._outlinks = Outlinks(self.run.store, self.run.scope)
        self._queued = len(self.run.store.frontier.head(pace.MOST_CHOICE))  # a rough count
        self._learn()
        self.run.previews.append(self._preview)
        self.run.deciders.append(self._rank)
        self.crawler.signals.connect(self._page_done, page_done)
        self.crawler.signals.connect(self._topic_learned, topic_learned)
        self.crawler.signals.connect(self._batch_done, batch_done)

    async def process_item(self, item: Any) -> Any:
        if not self._texts or not isinstance(item, PageItem):
            return item
        self._languages[item.language] += 1
        if not self._order_matters:
            self._weigh_choice(item)
        if self._loading and not self._encoder:
            while self._loading.is_worth_waiting_for() and self.crawler.crawling:
                await asyncio.sleep(0.02)
            self._encoder = self._loading.encoder
        if self._encoder and not (self._ranker.similarity and self._ranker.similarity.model == self._encoder.name):
            language = max(filter(None, self._languages), key=self._languages.__getitem__, default=None)
            self._ranker.use(self._encoder, language, self._topic.about)
        self._recent_hosts.append(origin_of(item.url))
        pause = pace.pause_per_page(self.settings.getfloat("DOWNLOAD_DELAY"), len(set(self._recent_hosts)))
        self._ranker.allow(self._pages, pause)
        self._ranker.prepare(self._as_scored(item))
        return item

    def _topic_learned(self, encoder: Encoder | None, words: list[Keyword]) -> None:
        self._ranker.look_for(words)
        self._encoder = encoder

    def _weigh_choice(self, item: PageItem) -> None:
        links = item.visit.links if item.visit.may_follow else []
        in_scope = sum(self.run.scope.admits(link.url, item.depth + 1) for link in links)
        pages_left = 1 if self.run.plan.given.ends_by_itself else self.run.budget.pages_left
        self._order_matters = pace.order_matters(self._queued + in_scope, pages_left)
        if self._order_matters and not self._topic.about:  # which brings its own model
            threadpool_limits(1, "blas")  # the matrices are small, and idle threads spin
            if model := choose_model(self._model_setting, self._texts, self._languages):
                self._loading = Loading(model, [*self._texts, item.title or ""], "fewer pages will be on topic")
                self._loading.start()

    def _preview(self, item: PageItem) -> None:
        self._scored(item)
        self._outlinks.look_up([link.url for link in item.visit.links])

    def _rank(self, item: PageItem, outcome: Outcome) -> Outcome:
        """Adds the priorities of the page's links, and what its fetch teaches."""
        page = self._scored(item)
        outcome = replace(outcome, known=self._outlinks.look_up([link.url for link in outcome.links]))
        if candidates := self._outlinks.to_rank(outcome):
            links = [link for link, _ in candidates]
            evidence = [self._unsaved.get(link.url, stored) for link, stored in candidates]
            self._queued += evidence.count(None)
            ranked = self._ranker.rank(page, links, evidence)
            self._unsaved.update((link.url, rank[1]) for link, rank in zip(links, ranked, strict=True))
            self._unread += [links[position].url for position in self._ranker.worth_reading(ranked)]
            outcome = replace(outcome, ranks={link.url: rank for link, rank in zip(links, ranked, strict=True)})
        is_unread = outcome.failure or outcome.is_unchanged or outcome.is_sitemap or outcome.verdict == REDIRECT
        if is_unread or not outcome.was_sent or not (sample := self._ranker.sample_from(page)):
            return outcome
        self._queued -= 1
        topic, packed = self._ranker.topic, sample.to_bytes()
        return outcome.with_write(lambda store, _: store.samples.add(topic, packed, WINDOW))

    def _scored(self, item: PageItem) -> ScoredPage:
        visit, page = item.visit, self._as_scored(item)
        url_id, mark = visit.lease.url_id if visit.lease else 0, visit.fingerprint
        is_copy = item.verdict == KEPT and mark and self.run.store.duplicates.is_exact_copy(url_id, mark)
        return replace(page, score=0.0) if is_copy else page

    def _as_scored(self, item: PageItem) -> ScoredPage:
        visit, similarity = item.visit, self._ranker.similarity
        evidence, cues = visit.lease.evidence if visit.lease else None, visit.reading.cues if visit.reading else None
        page = ScoredPage(item.url, evidence, item.score or 0.0, cues)
        if visit.profile and visit.profile[0] == (similarity.model if similarity else ""):
            return replace(page, profile=Profile.from_bytes(visit.profile[1]))
        return page

    def _page_done(self, item: PageItem) -> None:
        if item.visit.receipt and item.visit.was_sent:
            self._pages += 1
            self._start_slowly()

    def _batch_done(self) -> None:
        self._unsaved.clear()
        with self.run.handle_store_errors():
            self._learn()
            self._read_new_links()
            if self._pages - self._refreshed_at >= pace.PAGES_BETWEEN_REFRESHES:
                self._refreshed_at = self._pages
                if self._order_matters:
                    self._ranker.train()
                pace.refresh_head(lambda rows: self._rank_again(self.run.store.frontier.head(rows)))
                rows, self._swept_to = self.run.store.frontier.sweep(self._swept_to, pace.ROUND_ROWS)
                self._rank_again(rows)

    def _learn(self) -> None:
        if rows := self.run.store.samples.after(self._last_sample, self._ranker.topic):
            self._last_sample = rows[-1][0]
            self._ranker.learn([TrainingSample.from_bytes(packed) for _, packed in rows])

    def _read_new_links(self) -> None:
        urls, self._unread = list(dict.fromkeys(self._unread)), []
        if urls:
            found = self.run.store.frontier.find_all(urls)
            rows = [found[url] for url in urls if url in found]
            self._rank_again([Queued(row.id, row.url, row.anchor, row.evidence, row.priority) for row in rows])

    def _rank_again(self, rows: list[Queued]) -> tuple[list[float], list[float]]:
        """Returns the old priorities and the new."""
        rows = [row for row in rows if row.evidence]
        ranked = self._ranker.rank_again([row.evidence for row in rows])
        if rows:
            self.run.store.frontier.reprioritise(
                [row._replace(priority=new[0], evidence=new[1]) for row, new in zip(rows, ranked, strict=True)]
            )
        return [row.priority for row in rows], [priority for priority, _ in ranked]

    def _start_slowly(self) -> None:
        budget, most = self.run.budget, self.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        if self._caution:
            self._caution.cancel()
        budget.places_per_host = min(most, pace.places_after(self._pages)) if self._order_matters else most
        if budget.places_per_host < most:
            self._caution = asyncio.get_running_loop().call_later(
                _LONGEST_CAUTION, setattr, budget, "places_per_host", most
            )
