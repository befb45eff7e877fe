"""Scores a page against the keywords and the examples, and looks at the near misses again when the run ends."""

import asyncio
from contextlib import nullcontext

from topicspider.analysis.relevance.scoring import Relevance, Scorer, checked_part_weights, objection
from topicspider.engine.component import PagePipeline
from topicspider.engine.run import Run
from topicspider.errors import UserError
from topicspider.items import IRRELEVANT, KEPT, PageItem
from topicspider.store import may_exist, open_store
from topicspider.topics.learning import (
    NewExamples,
    learn,
    load_border,
    load_classifier,
    read_new_examples,
    save_learned,
)
from topicspider.topics.near_misses import as_regained_before, regain_near_misses
from topicspider.wording.messages import Message
from topicspider.wording.terminal import command

# The signal that pages are kept which were dropped when they came. Its argument is their `url_ids`.
pages_regained = object()


class RelevancePipeline(PagePipeline):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._topic = self.run.plan.topic
        checked_part_weights(self._topic.part_weights)
        self._new_examples = self._read_new_examples()
        self._scorer: Scorer | None = None

    def open_spider(self) -> None:
        store, topic = self.run.store, self._topic
        if not topic.is_given:
            return
        # Once a page has been judged, only a rescore may change the classifier.
        if not store.pages.any_was_scored():
            save_learned(store, learn(store, topic.terms, self._new_examples), self._new_examples)
        if not topic.about:
            self._scorer = Scorer(topic.keywords, topic.part_weights, load_classifier(store), load_border(store))
        elif topic.keywords:  # the next pipeline gives the score
            self._scorer = Scorer(topic.keywords, topic.part_weights)

    def annotate(self, item: PageItem) -> None:
        visit = item.visit
        if item.verdict or not visit.reading or not visit.body:
            return
        if not self._scorer:
            item.score, item.matched = 0.0, []
            item.decide(KEPT)
            return
        is_scored = visit.body is visit.reading.content.body  # unless a site's own spider chose another
        relevance = (is_scored and visit.reading.relevance) or self._scorer.score(
            visit.reading.document, visit.body, visit.reading.content.language
        )
        if relevance.score < self._topic.threshold and visit.lease and visit.lease.is_revisit:
            with self.run.handle_store_errors():
                relevance = as_regained_before(self.run.store, visit.lease.url_id, relevance)
        give_verdict(item, relevance, self._topic.threshold)

    async def settle(self) -> None:
        """Examples and marks say more about the topic than its clear pages do."""
        store, stats = self.run.store, self.crawler.stats
        with self.run.handle_store_errors():
            if (
                not self._scorer
                or self._topic.about
                or self.run.failure
                or load_classifier(store)
                or load_border(store)
            ):
                return
            for url_ids in regain_near_misses(store, self._topic):
                self.crawler.signals.send_catch_log(pages_regained, url_ids=url_ids)
                gain = min(len(url_ids), stats.get_value(f"topic/verdict/{IRRELEVANT}", 0))
                stats.inc_value(f"topic/verdict/{KEPT}", gain)
                stats.inc_value(f"topic/verdict/{IRRELEVANT}", -gain)
                await asyncio.sleep(0)

    def _read_new_examples(self) -> NewExamples:
        given = self.run.plan.given
        if given.examples is None and given.counterexamples is None:
            return {}
        if not self._topic.is_given:
            raise UserError(
                Message(
                    "examples need about or keywords too; `{command}` proposes some",
                    command=command("keywords", "PAGES"),
                )
            )
        is_continued = may_exist(given.out) and not self.run.plan.is_trial
        with open_store(given.out, create=True) if is_continued else nullcontext() as earlier:
            new = read_new_examples(earlier, given.examples, given.counterexamples, self.settings)
            if new and earlier and earlier.pages.any_was_scored():
                raise UserError(
                    Message(
                        "the pages in {crawl} were judged with other examples: give another -a out=, or first apply"
                        " the new ones with `{command}`",
                        crawl=earlier.name,
                        command=command("rescore", earlier.name, "--examples", "PAGES"),
                    )
                )
        return new


def give_verdict(item: PageItem, relevance: Relevance, threshold: float) -> None:
    item.score, item.matched, item.visit.detail = relevance.score, relevance.matched, relevance.detail
    if relevance.score >= threshold:
        item.decide(KEPT)
    else:
        item.decide(IRRELEVANT, objection(relevance, threshold))
