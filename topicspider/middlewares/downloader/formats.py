"""Tells pages from other replies by their content, and turns documents and plain text into HTML."""

import asyncio
import re

from scrapy import Request, signals
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, HtmlResponse, Response

from topicspider.analysis.formats.conversion import to_html, why_no_page
from topicspider.analysis.formats.sitemaps import SITEMAP_ALLOWANCE, read_sitemap
from topicspider.analysis.formats.sniff import kind_of
from topicspider.analysis.html.document import Unreadable
from topicspider.engine.component import Component
from topicspider.engine.run import Run
from topicspider.net.fetch_state import Sender, state_of
from topicspider.net.responses import header, reply_of
from topicspider.wording.reasons import Reason, as_reason

_NEVER_PAGES = (
    b"image/",
    b"audio/",
    b"video/",
    b"font/",
    b"application/zip",
    b"multipart/x-mixed",
    b"text/event-stream",
)
_ZIPPED_DOCUMENT = re.compile(r"\.(?:docx|odt)\b", re.IGNORECASE)  # some servers call them application/zip
_SITEMAP = re.compile(r"\.xml(?:\.gz)?(?:\?|$)", re.IGNORECASE)


class Formats(Component):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._max_size = self.settings.getint("DOWNLOAD_MAXSIZE")
        self._converters = asyncio.Semaphore(2)  # a document takes a process
        self.crawler.signals.connect(self._stop_early, signals.headers_received)

    def process_request(self, request: Request) -> Response | None:
        if self._wants_page(request) and self._max_size and _SITEMAP.search(request.url):
            request.meta["download_maxsize"] = SITEMAP_ALLOWANCE * self._max_size
        found = self.run.found_sitemaps.pop(request.url, None)
        return found and found.replace(request=request)

    async def process_response(self, request: Request, response: Response) -> Response:
        state_of(request).reply = reply_of(response)
        if not self._wants_page(request) or not 200 <= response.status < 300:
            return response
        try:
            return await self._as_page(request, response)
        except Unreadable as error:
            state_of(request).unreadable = as_reason(error)
            return response

    async def _as_page(self, request: Request, response: Response) -> Response:
        content_type = header(response, "Content-Type") or ""
        kind = "other" if "download_stopped" in response.flags else kind_of(response.body, content_type)
        if 0 < self._max_size < len(response.body) and kind not in ("xml", "gzip"):
            raise Unreadable(Reason("too_large", megabytes=self._max_size / 2**20))
        if kind == "html":
            return response if isinstance(response, HtmlResponse) else response.replace(cls=HtmlResponse)
        if kind not in ("pdf", "office", "other") and (sitemap := read_sitemap(response.body, response.url)):
            state_of(request).sitemap = sitemap
            return response
        if kind == "other":
            raise Unreadable(why_no_page(content_type))
        async with self._converters:
            return _converted(
                response, (await asyncio.to_thread(to_html, response.body, content_type, response.url)).text
            )

    def _wants_page(self, request: Request) -> bool:
        state = state_of(request)
        return state.lease.wants_page if state.lease else self.run.plan.is_trial and state.sender == Sender.SPIDER

    def _stop_early(self, headers: Headers, request: Request) -> None:
        if self._wants_page(request) and (headers.get("Content-Type") or b"").lower().startswith(_NEVER_PAGES):
            names = f"{request.url} {(headers.get('Content-Disposition') or b'').decode('latin-1')}"
            if not _ZIPPED_DOCUMENT.search(names):
                raise StopDownload(fail=False)


def _converted(response: Response, html: str) -> HtmlResponse:
    page = response.replace(cls=HtmlResponse, body=html.encode(errors="replace"), encoding="utf-8")
    page.headers["Content-Type"] = "text/html; charset=utf-8"
    return page
