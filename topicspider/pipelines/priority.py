"""Ranks a page's links by its score and by the keywords in their anchors."""

from topicspider.analysis.keywords import Matcher
from topicspider.analysis.links import Link
from topicspider.component import Component
from topicspider.items import PageItem


class PriorityPipeline(Component):
    def open_spider(self) -> None:
        if self.spider.plan.topic.keywords:
            self._matcher = Matcher(self.spider.plan.topic.keywords)
            self.spider.recorder.outlinks.ranker = self.rank

    def rank(self, page: PageItem, links: list[Link], evidence: list[bytes | None]) -> list[tuple[float, bytes | None]]:
        score = page.score or 0.0
        inherited = score / (score + 20)
        return [((inherited + bool(self._matcher.find(link.anchor))) / 2, None) for link in links]
