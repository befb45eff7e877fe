"""A run in this process, with a real store but no reactor, on which single components are tried."""

import asyncio
import inspect
from types import SimpleNamespace

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse
from scrapy.statscollectors import MemoryStatsCollector
from scrapy.utils.request import RequestFingerprinter

from tests.support import FULL_SPEED
from topicspider.engine.run import Run
from topicspider.engine.scheduler import Scheduler
from topicspider.spiders.topic import TopicSpider

HOME = "http://site.test"


def call(method, *arguments):
    result = method(*arguments)
    return asyncio.run(result) if inspect.iscoroutine(result) else result


class Bench:
    def __init__(self, out, spider=TopicSpider, settings=None, **arguments):
        self.crawler = crawler = Crawler(spider, FULL_SPEED | (settings or {}))
        crawler.crawling, crawler.stats = True, MemoryStatsCollector(crawler)
        crawler.request_fingerprinter = RequestFingerprinter(crawler)
        self.served, self.downloads = {}, []  # for what components download themselves
        downloader = SimpleNamespace(slots={}, active=set(), middleware=SimpleNamespace(middlewares=[]))
        downloader.total_concurrency = crawler.settings.getint("CONCURRENT_REQUESTS")
        crawler.engine = SimpleNamespace(running=True, downloader=downloader, download_async=self._download)
        arguments = {"seeds": f"{HOME}/", "keywords": "notes", "threshold": 0, "out": out} | arguments
        self.spider = crawler.spider = spider.from_crawler(crawler, **arguments)
        self.run = Run.of(crawler)
        self.run.begin()
        self.store, self.scheduler = self.run.store, call(self._new_scheduler)

    def build(self, kind):
        return kind.from_crawler(self.crawler)

    def lease(self, path="/", **options):
        """The request for a URL that is put at the head of the queue."""
        url = path if path.startswith("http://") else HOME + path
        self.store.frontier.queue(url, **({"priority": 9, "depth": 1, "again": True} | options))
        self.scheduler.most_at_once = 1
        return self.scheduler.next_request()

    def respond(self, path="/", body="", status=200, kind=HtmlResponse, **headers):
        request = path if isinstance(path, Request) else self.lease(path)
        headers = {"Content-Type": "text/html; charset=utf-8"} | {
            name.replace("_", "-"): headers[name] for name in headers
        }
        body = body.encode() if isinstance(body, str) else body
        return kind(request.url, status=status, headers=headers, body=body, request=request)

    def read(self, path="/", body="", **options):
        return self.spider.read(self.respond(path, body, **options))

    def record(self, path):
        return self.store.pages.record(self.store.frontier.find(HOME + path).id)

    async def _new_scheduler(self):  # its clock wants a running loop
        return self.build(Scheduler)

    async def _download(self, request):
        self.downloads.append(request)
        return self.respond(request, *self.served.get(request.url, ("", 404)))
