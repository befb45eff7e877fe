"""What `net.internals` needs of Scrapy's and Twisted's private parts. A new version of either must pass these."""

import gzip
import re
import subprocess
import sys

import pytest
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.statscollectors import MemoryStatsCollector

from tests.support import ROOT, Reply, environment, page
from topicspider.net import internals

ENGINE = """
import asyncio
from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess
from topicspider.net.internals import is_stopping, is_trial, wake_engine

class Probe(Spider):
    name = "probe"

    async def start(self):
        await asyncio.sleep(0)
        wake_engine(self.crawler)
        print(is_trial(self.crawler), is_stopping(self.crawler))
        self.closing = asyncio.ensure_future(self.crawler.engine.close_spider_async(reason="enough"))
        await asyncio.sleep(0)
        print(is_stopping(self.crawler))
        return
        yield

process = AsyncCrawlerProcess({"LOG_ENABLED": False, "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False})
process.crawl(Probe)
process.start()
"""
UNTOUCHED = """
from scrapy.downloadermiddlewares import cookies
from scrapy.core.downloader.handlers import http11
from twisted.web._newclient import HTTPClientParser

def look():
    return [dict(vars(one)) for one in (cookies, http11, HTTPClientParser, http11._LenientHTTPClientParser)]

before = look()
import topicspider.spiders.topic, topicspider.engine.handler, topicspider.middlewares.downloader.cookies
print(look() == before)
"""


def printed(code):
    return subprocess.run(
        [sys.executable, "-c", code], env=environment(), capture_output=True, text=True
    ).stdout.split()


def test_the_engine_can_be_woken_and_says_when_it_stops():
    assert printed(ENGINE) == ["False", "False", "True"]


def test_importing_the_spider_patches_nothing():
    assert printed(UNTOUCHED) == ["True"]


def test_long_and_misspelt_headers_are_read_as_browsers_do(site):
    site.pages = {"/": Reply(page("home"), headers={"X-Long": "a" * 100_000, "Bad Name ": "1"})}
    assert site.crawl().has("home")


def test_a_declared_encoding_is_told_from_a_default():
    bodies = (b'<meta charset="gbk">', b"<p>plain")
    assert [internals.declares_encoding(HtmlResponse("http://a.test", body=body)) for body in bodies] == [True, False]


def test_a_compression_bomb_is_known_by_its_type():
    crawler = Crawler(Spider, {"DOWNLOAD_MAXSIZE": 1000})
    crawler.stats = MemoryStatsCollector(crawler)
    bomb = Response("http://a.test", body=gzip.compress(bytes(10**6)), headers={"Content-Encoding": "gzip"})
    with pytest.raises(IgnoreRequest) as caught:
        HttpCompressionMiddleware.from_crawler(crawler).process_response(Request(bomb.url), bomb)
    assert internals.is_compression_bomb(caught.value)
    assert not internals.is_compression_bomb(IgnoreRequest("DOWNLOAD_MAXSIZE"))


@pytest.mark.parametrize(("domain", "is_shared"), [("shop.co.uk", True), ("co.uk", False)])
def test_cookies_need_no_downloaded_suffix_list(monkeypatch, domain, is_shared):
    monkeypatch.delattr("scrapy.downloadermiddlewares.cookies._split_domain")
    cookies, first, second = internals.OfflineCookies(), Request("http://a.shop.co.uk"), Request("http://b.shop.co.uk")
    cookies.process_response(first, Response(first.url, headers={"Set-Cookie": f"id=1; Domain={domain}"}))
    cookies.process_request(second)
    assert ("Cookie" in second.headers) == is_shared


def test_a_spiders_file_can_be_imported(tmp_path):
    (tmp_path / "lone_spider.py").write_text("NAME = 'lone'")
    assert internals.import_spider_file(str(tmp_path / "lone_spider.py")).NAME == "lone"


def test_no_other_module_imports_a_private_name():
    private = re.compile(
        r"(?:from|import) (?:scrapy|twisted)\S*(?:\._| import (?:.*, )?_)|(?:engine|crawler|response)\._"
    )
    files = (ROOT / "topicspider").rglob("*.py")
    assert [file.name for file in files if private.search(file.read_text("utf-8"))] == ["internals.py"]
