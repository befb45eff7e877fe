"""Delivers the crawl's subscriptions when a run ends."""

import logging

from scrapy import signals

from topicspider.engine.component import Component
from topicspider.engine.run import Run
from topicspider.results.subscriptions import subscriptions

logger = logging.getLogger("topicspider")


class Deliveries(Component):
    is_in_trials = False

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.crawler.signals.connect(self._deliver, signals.spider_closed)

    def _deliver(self) -> None:
        """A refused delivery does not fail the crawl: it is kept for the next try."""
        with self.run.handle_store_errors():
            if not self.run.id or not subscriptions(self.run.store):
                return
            from topicspider.results.subscriptions.delivery import deliver_due

            networks, model = self.settings.getlist("TOPIC_ALLOW_NETWORKS"), str(self.settings["TOPIC_MODEL"] or "")
            for outcome in deliver_due(self.run.store, networks, after_run=True, model=model):
                logger.log(logging.WARNING if outcome.error else logging.INFO, "%s", outcome)
