"""Turns a downloaded page into the one that its scripts make of it."""

from playwright.async_api import Error
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.http.cookies import CookieJar

from topicspider.analysis.html.document import Document, Unreadable
from topicspider.analysis.html.stubs import MAX_SHELL_TEXT
from topicspider.analysis.reading import Reading
from topicspider.errors import Postponed
from topicspider.net.fetch_state import state_of
from topicspider.net.internals import is_stopping
from topicspider.net.rendering.browser import Browser
from topicspider.net.rendering.loops import run_on
from topicspider.net.rendering.relay import Relay, ScriptCache
from topicspider.net.rendering.rules import BrowserRules
from topicspider.net.rendering.tab import Rendering, Tab
from topicspider.net.responses import header
from topicspider.wording.messages import Message, words_of


class Renderer:
    def __init__(self, crawler: Crawler, rules: BrowserRules) -> None:
        self.crawler, self.settings, self._rules = crawler, crawler.settings, rules
        self._browser, self._scripts = Browser(self.settings), ScriptCache()
        self._seconds = self.settings.getfloat("TOPIC_RENDER_TIMEOUT")

    async def render(self, request: Request, source: HtmlResponse, reading: Reading, jar: CookieJar | None) -> Response:
        """Gives `source` back if the browser made nothing of it. A page that stays empty is `unbuilt`."""
        rendering = await self._run(_labelled(source), jar)
        self.crawler.stats.inc_value("topic/rendered")
        size_before, size = _content_size(reading.document), 0
        page = _holding(rendering.html or "", source)
        built = Reading(page.body, page.encoding, reading.url, header(page, "Refresh"))
        try:
            size = _content_size(built.document)
        except Unreadable as error:
            rendering = Rendering(trouble=words_of(error))
        if size <= MAX_SHELL_TEXT:
            had_content = size_before > MAX_SHELL_TEXT or (size <= size_before and not reading.outline.needs_scripts)
            if had_content:
                return source
            if rendering.leaves_for and state_of(request).lease:
                return Response(source.url, status=302, headers={"Location": rendering.leaves_for})
            if size <= size_before:
                state_of(request).unbuilt = rendering
        if not rendering.html:
            return source
        state_of(request).reading = built
        return page

    async def close(self) -> None:
        await self._browser.close()

    async def _run(self, source: HtmlResponse, jar: CookieJar | None) -> Rendering:
        relay = Relay(self.crawler, self._rules, self._scripts, jar, source.url)
        tab = Tab(source, relay, self._seconds, self.settings.getint("DOWNLOAD_MAXSIZE"), self._is_stopping)
        return await run_on(self._browser.loop, self._in_browser(tab))

    async def _in_browser(self, tab: Tab) -> Rendering:
        try:
            async with self._browser.context() as context:
                if self._is_stopping():
                    raise Postponed("the crawl is stopping")
                return await tab.render(context)
        except Error:
            if self._is_stopping():  # Ctrl-C reaches the browser too
                raise Postponed("the crawl is stopping") from None
            return Rendering(trouble=Message("it crashed the browser"), may_pass=True)

    def _is_stopping(self) -> bool:
        return is_stopping(self.crawler)


def _content_size(document: Document) -> int:
    notices = {node.mem_id for node in document.tree.css("noscript, noscript *")}
    content = [block for block in document.blocks if not block.in_menu and block.node.mem_id not in notices]
    return sum(len(block.text.encode()) for block in content)


def _labelled(source: HtmlResponse) -> HtmlResponse:
    """The page with the type and the encoding that were found for it, so that the browser reads it as we did."""
    label = (header(source, "Content-Type") or "").lower()
    if label.startswith("text/html") and "charset" in label:
        return source
    is_unknown = source.encoding == "cp1252" and source.body.isascii()
    labelled = source.copy()
    labelled.headers["Content-Type"] = f"text/html; charset={'utf-8' if is_unknown else source.encoding}"
    return labelled


def _holding(html: str, source: HtmlResponse) -> HtmlResponse:
    """In the source's encoding if that can spell it, as the queries of its links depend on that."""
    try:
        encoding, body = source.encoding, html.encode(source.encoding)
    except UnicodeError:
        encoding, body = "utf-8", html.encode()
    page = source.replace(body=body, encoding=encoding, flags=[*source.flags, "rendered"])
    page.headers["Content-Type"] = f"text/html; charset={encoding}"
    for validator in ("ETag", "Last-Modified"):  # the shell may stay the same while its content changes
        page.headers.pop(validator, None)
    return page
