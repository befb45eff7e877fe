"""Makes the browser's requests through Scrapy's downloader, and so under all of the crawl's rules."""

import asyncio
import base64
from typing import Any
from weakref import WeakValueDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from topicspider.analysis.urls import host_of
from topicspider.errors import Refused
from topicspider.net.fetch_state import FetchState, Sender, state_of
from topicspider.net.rendering.cookies import PageCookies
from topicspider.net.rendering.loops import run_on
from topicspider.net.rendering.rules import BrowserRules, is_same_site
from topicspider.net.responses import header
from topicspider.wording.messages import Message

MAX_REQUESTS = 150  # of one page
MAX_BYTES = 50 * 2**20
_AT_ONCE = 4
_CACHE_BYTES = 64 * 2**20
_SCRAPYS_HEADERS = ("accept-encoding", "connection", "content-length", "cookie", "host", "user-agent")


class ScriptCache:
    """The pages of a site share their scripts, which are fetched once a run."""

    def __init__(self) -> None:
        self._responses: dict[object, Response] = {}
        self._size = 0
        self._locks: WeakValueDictionary[object, asyncio.Lock] = WeakValueDictionary()

    def lock(self, key: object) -> asyncio.Lock:
        return self._locks.setdefault(key, asyncio.Lock())

    def get(self, key: object) -> Response | None:
        if key in self._responses:
            self._responses[key] = self._responses.pop(key)  # the most recently used come last
        return self._responses.get(key)

    def put(self, key: object, response: Response) -> None:
        if response.status != 200 or "no-store" in (header(response, "Cache-Control") or ""):
            return
        self._responses[key] = Response(response.url, headers=response.headers, body=response.body)
        self._responses[key].headers.pop("Set-Cookie", None)
        self._size += _weight(response)
        while self._size > _CACHE_BYTES:
            self._size -= _weight(self._responses.pop(next(iter(self._responses))))


class Relay:
    """Serves one page. Redirects go back to the browser, so each hop comes by here again."""

    def __init__(
        self, crawler: Crawler, rules: BrowserRules, scripts: ScriptCache, jar: CookieJar | None, page_url: str
    ) -> None:
        self._crawler, self._rules, self._scripts, self._page_url = crawler, rules, scripts, page_url
        self._places = asyncio.Semaphore(_AT_ONCE)
        self._requests = self._bytes = 0
        self._crawls_loop = asyncio.get_running_loop()
        self.cookies = PageCookies(jar)
        self.waiting_time = 0.0  # what the hosts' delays may cost this page

    async def fetch(self, asked: dict[str, Any], is_script: bool) -> Response:
        """`asked` is a request as the DevTools protocol gives it. This is called from the browser's loop."""
        return await run_on(self._crawls_loop, self._fetch(asked, is_script))

    async def visible_cookies(self) -> list[dict[str, str]]:
        async def read_jar() -> list[dict[str, str]]:
            return self.cookies.visible_at(self._page_url)

        return await run_on(self._crawls_loop, read_jar())

    async def _fetch(self, asked: dict[str, Any], is_script: bool) -> Response:
        if objection := self._rules.objection(asked["method"], asked["url"], self._page_url):
            raise Refused(objection)
        request = self._request(asked)
        if not is_script:
            return await self._download(request)
        key = (request.url, request.headers.get("Origin"), request.meta.get("dont_merge_cookies"))
        async with self._scripts.lock(key):
            if (response := self._scripts.get(key)) is None:
                self._scripts.put(key, response := await self._download(request))
            return response

    def _request(self, asked: dict[str, Any]) -> Request:
        headers = {name.lower(): value for name, value in asked["headers"].items()}
        meta: dict[str, Any] = dict.fromkeys(("dont_redirect", "dont_retry", "allow_offsite"), True)
        cookies = []
        if is_same_site(asked["url"], self._page_url):
            cookies = self.cookies.made_by_scripts(headers.get("cookie", ""))
        else:  # a page must not act in the crawl's name on another site
            meta.update(FetchState(Sender.PLUMBING).as_meta(), dont_merge_cookies=True)
            headers.pop("referer", None)
        return Request(
            asked["url"],
            method=asked["method"],
            headers={name: value for name, value in headers.items() if name not in _SCRAPYS_HEADERS},
            body=b"".join(base64.b64decode(part.get("bytes", "")) for part in asked.get("postDataEntries", ())),
            cookies=cookies,
            meta=meta,
        )

    async def _download(self, request: Request) -> Response:
        async with self._places:
            self._requests += 1
            if self._requests > MAX_REQUESTS or self._bytes > MAX_BYTES:
                raise Refused(
                    Message("a page may make {n} requests, of {size} MB in all", n=MAX_REQUESTS, size=MAX_BYTES >> 20)
                )
            slot = self._crawler.engine.downloader.slots.get(host_of(request.url))
            delay = slot.delay if slot else self._crawler.settings.getfloat("DOWNLOAD_DELAY")
            self.waiting_time += 2 * delay  # other pages take their turns in between
            response = await self._crawler.engine.download_async(request)
            self.waiting_time += 2 * state_of(request).crawl_delay
            self._bytes += len(response.body)
            return response


def _weight(response: Response) -> int:
    return len(response.body) + 2048
