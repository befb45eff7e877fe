"""Scores a page against the keywords, and gives it a first verdict."""

from scrapy.crawler import Crawler

from topicspider.analysis.relevance import Scorer
from topicspider.component import PagePipeline
from topicspider.items import IRRELEVANT, KEPT, PageItem


class RelevancePipeline(PagePipeline):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._topic = self.spider.plan.topic
        self._scorer = Scorer(self._topic.keywords, self._topic.part_weights) if self._topic.keywords else None

    def annotate(self, item: PageItem) -> None:
        visit = item.visit
        if item.verdict or not visit.document or not visit.body:
            return
        item.score, item.matched = 0.0, []
        if self._scorer:
            relevance = self._scorer.score(visit.document, visit.body)
            item.score, item.matched, visit.detail = relevance.score, relevance.matched, relevance.detail
        if item.score >= self._topic.threshold:
            item.decide(KEPT)
        else:
            item.decide(
                IRRELEVANT, f"its score of {item.score:.1f} is below the threshold of {self._topic.threshold:g}"
            )
