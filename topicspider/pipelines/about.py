"""Judges each page by the topic's `about`, revises early verdicts as the crawl learns, and settles them at its end."""

from __future__ import annotations

import asyncio
import logging
from typing import TYPE_CHECKING, Any

from scrapy.exceptions import NotConfigured
from threadpoolctl import threadpool_limits

from topicspider.analysis.embeddings import models
from topicspider.analysis.embeddings.loading import Loading
from topicspider.analysis.relevance.scoring import Relevance
from topicspider.engine.component import Component
from topicspider.engine.run import Run
from topicspider.items import DUPLICATE, IRRELEVANT, KEPT, MERGED, PageItem, Receipt
from topicspider.pipelines.relevance import give_verdict, pages_regained
from topicspider.store import Store
from topicspider.store.commit.outcome import Outcome
from topicspider.topics.learning import load_border, load_classifier, save_learned_words
from topicspider.topics.settling import note_settled_changes

if TYPE_CHECKING:
    from topicspider.topics.judging import Judging

logger = logging.getLogger("topicspider")

# The signal that the crawl knows its topic better. Its arguments are the `encoder`, if any, and the learned `words`.
topic_learned = object()

_REVISIONS = (16, 32, 64, 128, 256, 512, 1024)  # after so many pages; later ones would change little


class AboutPipeline(Component):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._topic = run.plan.topic
        if not self._topic.about:
            raise NotConfigured
        threadpool_limits(1, "blas")  # the matrices are small, and idle threads spin
        self._model_setting = str(self.settings["TOPIC_MODEL"] or "")
        self._model: models.Model | None = None
        self._judging: Judging | None = None
        self._turn = asyncio.Lock()
        self._of_this_run: set[int] = set()
        self._withdrawn: set[int] = set()  # kept pages that a revision dropped: they were sent on, or wait for it

    def open_spider(self) -> None:
        store = self.run.store
        self._languages = store.profiles.languages()
        self._classifier, self._border = load_classifier(store), load_border(store)
        note_settled_changes(store)
        self.run.deciders.append(self._keep_profile)

    async def process_item(self, item: Any) -> Any:
        if (
            not isinstance(item, PageItem)
            or item.score is None
            or item.verdict not in (KEPT, IRRELEVANT)
            or not item.text
        ):
            return item
        # The model takes most of the time, so pages are read before their turn, on all cores.
        visit, reader, page = item.visit, self._judging, (item.title, item.text, item.language)
        profile = await asyncio.to_thread(reader.profile_of, *page) if reader else None
        async with self._turn:
            self._languages.update([item.language])
            judging = await self._ready()
            if self._languages.total() in _REVISIONS:
                self._revise(judging)
            known, url_id = judging.learned_words, visit.lease.url_id if visit.lease else -self._languages.total()
            self._of_this_run.add(url_id)
            if profile is None or judging is not reader:
                profile = await asyncio.to_thread(judging.profile_of, *page)
            judgement = await asyncio.to_thread(judging.judge_new, url_id, profile)
            if judging.learned_words != known:
                self._announce(judging)
        visit.profile = judging.model, profile.to_bytes()
        relevance = judging.relevance(judgement, Relevance(0.0, [], visit.detail or {}))
        give_verdict(item, self._moved(relevance, item.text), self._topic.threshold)
        return item

    async def settle(self) -> None:
        """Also what a run that was killed has left unsettled."""
        async with self._turn:
            with self.run.handle_store_errors():
                if self.run.store.profiles.are_unsettled() and (self._judging or not self.run.failure):
                    judging = await self._ready(is_last=True)
                    for _ in judging.complete(self.run.store, with_missing=False):
                        await asyncio.sleep(0)
                    self._revise(judging)

    async def _ready(self, is_last: bool = False) -> Judging:
        """With the model that the pages so far call for."""
        from topicspider.topics.judging import WORDS_ALONE, Judging, model_for

        if self._judging and self._model != models.ENGLISH:
            return self._judging
        if self._judging:
            model = models.choose_model(self._model_setting, languages=self._languages)
            is_early = not is_last and self._languages.total() < _REVISIONS[0]  # one stray page proves nothing yet
            if model == self._model or is_early:
                return self._judging
        else:
            model = model_for(self.run.store, self._topic, self._model_setting, self._languages)
        self._model, encoder = model, None
        if model:
            loss = "pages in other languages may be missed" if self._judging and self._judging.model else WORDS_ALONE
            loading = Loading(model, [self._topic.about], loss)
            loading.start()
            while loading.is_worth_waiting_for(is_needed=True) and (self.crawler.crawling or loading.is_at_hand):
                await asyncio.sleep(0.02)
            encoder = loading.encoder
        else:
            logger.info("TOPIC_MODEL is none, so %s.", WORDS_ALONE)
        if encoder or not self._judging:
            self._judging = await asyncio.to_thread(Judging, self._topic, encoder)
            self._judging.recall(self.run.store)
            self._announce(self._judging)
        return self._judging

    def _revise(self, judging: Judging) -> None:
        store = self.run.store
        with self.run.handle_store_errors():
            relevances = judging.judge_stored(store)
            if self._classifier or self._border:
                relevances = {one: self._moved(relevances[one], store.pages.text(one) or "") for one in relevances}
            with store.db.transaction():
                before = set(store.browsing.kept_ids())
                store.rescoring.apply(relevances, self._topic.threshold)
                after = set(store.browsing.kept_ids())
                for url_id in after - before - self._withdrawn:
                    store.pages.hold_back(url_id)
                save_learned_words(store, judging.learned_words)
            self._withdrawn |= before - after
            self.crawler.signals.send_catch_log(pages_regained, url_ids=sorted(after - before))
            gain = len(after & self._of_this_run) - len(before & self._of_this_run)
            self.crawler.stats.inc_value(f"topic/verdict/{KEPT}", gain)
            self.crawler.stats.inc_value(f"topic/verdict/{IRRELEVANT}", -gain)

    def _moved(self, relevance: Relevance, text: str) -> Relevance:
        return relevance.shifted_by(self._classifier, text).moved_by(self._border, text)

    def _announce(self, judging: Judging) -> None:
        self.crawler.signals.send_catch_log(topic_learned, encoder=judging.encoder, words=judging.learned_words)

    def _keep_profile(self, item: PageItem, outcome: Outcome) -> Outcome:
        if not item.visit.profile:
            return outcome
        if (item.verdict == KEPT) != ((item.score or 0) >= self._topic.threshold):  # a user's pipeline has overruled it
            item.visit.profile = None
            return outcome.with_write(lambda store, receipt: store.profiles.forget(receipt.url_id))
        model, profile = item.visit.profile

        def write(store: Store, receipt: Receipt) -> None:
            if receipt.verdict in (KEPT, IRRELEVANT, DUPLICATE, MERGED):
                store.profiles.save(receipt.url_id, model, profile)
                store.pages.hold_back(receipt.article_id or receipt.url_id)

        return outcome.with_write(write)
