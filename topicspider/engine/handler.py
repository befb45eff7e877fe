"""The download handler, which connects only to addresses that the run's guard has judged."""

from scrapy.crawler import Crawler

from topicspider.engine.run import Run
from topicspider.net.internals import PinnedHandler


class GuardedHandler(PinnedHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler, Run.of(crawler).resolver.addresses)
