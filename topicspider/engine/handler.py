"""The download handler, which connects only to addresses that the run's guard has judged."""

import asyncio

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from topicspider.engine.places import OVERDUE
from topicspider.engine.run import Run
from topicspider.errors import Postponed
from topicspider.net.fetch_state import Sender, state_of
from topicspider.net.internals import PinnedHandler, is_stopping


class GuardedHandler(PinnedHandler):
    def __init__(self, crawler: Crawler) -> None:
        self._run = Run.of(crawler)
        super().__init__(crawler, self._run.resolver.addresses)

    async def download_request(self, request: Request) -> Response:
        """A run that is over does not wait for the robots.txt of silent hosts."""
        if state_of(request).sender != Sender.PLUMBING or not request.url.endswith("/robots.txt"):
            return await super().download_request(request)
        download = asyncio.ensure_future(super().download_request(request))
        while not (await asyncio.wait([download], timeout=OVERDUE))[0]:
            if self._run.budget.is_spent or is_stopping(self._run.crawler):
                download.cancel()
                raise Postponed("the run is over")
        return download.result()
