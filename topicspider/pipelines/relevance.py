"""Scores a page against the keywords and the examples, and gives it a first verdict."""

from contextlib import nullcontext

from scrapy.crawler import Crawler

from topicspider.analysis.relevance.scoring import Scorer, checked_part_weights, objection
from topicspider.engine.component import PagePipeline
from topicspider.errors import UserError
from topicspider.items import IRRELEVANT, KEPT, PageItem
from topicspider.store import may_exist, open_store
from topicspider.topics.learning import NewExamples, learn, load_classifier, read_new_examples, save_learned
from topicspider.wording.terminal import command


class RelevancePipeline(PagePipeline):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._topic = self.spider.plan.topic
        checked_part_weights(self._topic.part_weights)
        self._new_examples = self._read_new_examples()
        self._scorer: Scorer | None = None

    def open_spider(self) -> None:
        store, topic = self.spider.store, self._topic
        if not topic.keywords:
            return
        # Once a page has been judged, only a rescore may change the classifier.
        if not store.pages.any_was_scored():
            save_learned(store, learn(store, topic.keywords, self._new_examples), self._new_examples)
        self._scorer = Scorer(topic.keywords, topic.part_weights, load_classifier(store))

    def annotate(self, item: PageItem) -> None:
        visit = item.visit
        if item.verdict or not visit.reading or not visit.body:
            return
        if not self._scorer:
            item.score, item.matched = 0.0, []
            item.decide(KEPT)
            return
        is_scored = visit.body is visit.reading.content.body  # unless a site's own spider chose another
        relevance = (is_scored and visit.reading.relevance) or self._scorer.score(visit.reading.document, visit.body)
        item.score, item.matched, visit.detail = relevance.score, relevance.matched, relevance.detail
        if relevance.score >= self._topic.threshold:
            item.decide(KEPT)
        else:
            item.decide(IRRELEVANT, objection(relevance, self._topic.threshold))

    def _read_new_examples(self) -> NewExamples:
        spider = self.spider
        if spider.examples is None and spider.counterexamples is None:
            return {}
        if not self._topic.keywords:
            raise UserError(f"examples need keywords too; `{command('keywords', 'PAGES')}` proposes some")
        with open_store(spider.out, create=True) if may_exist(spider.out) else nullcontext() as earlier:
            new = read_new_examples(earlier, spider.examples, spider.counterexamples)
            if new and earlier and earlier.pages.any_was_scored():
                raise UserError(
                    f"the pages in {earlier.name} were judged with other examples: give another -a out=,"
                    f" or first apply the new ones with `{command('rescore', earlier.name, '--examples', 'PAGES')}`"
                )
        return new
