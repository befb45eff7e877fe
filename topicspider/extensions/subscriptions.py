"""Delivers the crawl's subscriptions when a run ends."""

import logging

from scrapy import signals
from scrapy.crawler import Crawler

from topicspider.engine.component import Component
from topicspider.results.subscriptions import subscriptions

logger = logging.getLogger("topicspider")


class Subscriptions(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._deliver, signals.spider_closed)

    def _deliver(self) -> None:
        """A refused delivery does not fail the crawl: it is kept for the next try."""
        with self.spider.minding_the_store():
            if not self.spider.run_id or not subscriptions(self.spider.store):
                return
            from topicspider.results.subscriptions.delivery import deliver_due

            for outcome in deliver_due(
                self.spider.store, self.settings.getlist("TOPIC_ALLOW_NETWORKS"), after_run=True
            ):
                logger.log(logging.WARNING if outcome.error else logging.INFO, "%s", outcome)
