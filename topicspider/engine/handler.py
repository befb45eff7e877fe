"""The download handler, which connects only to addresses that the run's guard has judged."""

import asyncio

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadTimeoutError
from scrapy.http import Response

from topicspider.engine.places import OVERDUE
from topicspider.engine.run import Run
from topicspider.errors import Postponed
from topicspider.net.deadline import MOST_TIMEOUTS, Deadline
from topicspider.net.fetch_state import Sender, state_of
from topicspider.net.internals import PinnedHandler, is_stopping


class GuardedHandler(PinnedHandler):
    def __init__(self, crawler: Crawler) -> None:
        self._run = Run.of(crawler)
        super().__init__(crawler, self._run.resolver.addresses)
        self._patience = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._downloads: dict[Request, tuple[Deadline, asyncio.Timeout]] = {}
        crawler.signals.connect(self._note_progress, signals.bytes_received)

    async def download_request(self, request: Request) -> Response:
        """A run that is over does not wait for the robots.txt of silent hosts."""
        if state_of(request).sender != Sender.PLUMBING or not request.url.endswith("/robots.txt"):
            return await self._while_arriving(request)
        download = asyncio.ensure_future(super().download_request(request))
        while not (await asyncio.wait([download], timeout=OVERDUE))[0]:
            if self._run.budget.is_spent or is_stopping(self._run.crawler):
                download.cancel()
                raise Postponed("the run is over")
        return download.result()

    async def _while_arriving(self, request: Request) -> Response:
        """Scrapy's own time limit takes no notice of progress. A request that has set another one keeps that."""
        if request.meta.get("download_timeout") != self._patience:
            return await super().download_request(request)
        request.meta["download_timeout"] = MOST_TIMEOUTS * self._patience
        try:
            async with asyncio.timeout(self._patience) as timeout:
                self._downloads[request] = Deadline(self._patience), timeout
                return await super().download_request(request)
        except TimeoutError:
            raise DownloadTimeoutError(f"Getting {request.url} has stalled.") from None
        finally:
            self._downloads.pop(request, None)
            request.meta["download_timeout"] = self._patience

    def _note_progress(self, data: bytes, request: Request) -> None:
        if request in self._downloads:
            deadline, timeout = self._downloads[request]
            if deadline.extend(len(data)) and not timeout.expired():
                timeout.reschedule(asyncio.get_running_loop().time() + deadline.seconds_left)
