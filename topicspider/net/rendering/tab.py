"""One page's time in the browser: answers its requests, waits until it has settled, and reads it."""

import asyncio
import base64
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from playwright.async_api import BrowserContext, Error
from scrapy.http import HtmlResponse, Response

from topicspider.errors import Postponed, Refused, UserError
from topicspider.net.rendering.relay import Relay
from topicspider.net.rendering.rules import is_same_site
from topicspider.net.responses import describe
from topicspider.wording.messages import Message

QUIET = 0.5  # seconds without a request or a change, after which a page with content is complete
PATIENCE = 3.0  # the same for a page that is still empty, and the longest wait for one that keeps changing
LONGEST = 600.0
_TICK = 0.1
_READING_SECONDS = 10
_ENOUGH_TEXT = 200
_MAX_RELOADS = 2

_RELAYED = ("Document", "Script", "XHR", "Fetch", "Preflight", "Other")
_DROPPED_HEADERS = (b"content-disposition", b"content-encoding", b"content-length", b"refresh", b"transfer-encoding")
# Some applications give up when a style sheet fails to load.
_NO_STYLE = Response("about:blank", headers={"Content-Type": "text/css", "Access-Control-Allow-Origin": "*"})
_SNAPSHOT = files("topicspider.net.rendering").joinpath("snapshot.js").read_text("utf-8")
_STATE = "[document.readyState, document.body?.innerText.length ?? 0, document.querySelectorAll('*').length]"


@dataclass
class Rendering:
    html: str | None = None
    leaves_for: str | None = None  # where a script tried to take the reader
    trouble: str | None = None  # the first thing that may have kept the page from being built
    may_pass: bool = False  # a later try may go better


class Tab:
    def __init__(
        self, source: HtmlResponse, relay: Relay, seconds: float, max_length: int, is_stopping: Callable[[], bool]
    ) -> None:
        self._source, self._relay, self._seconds, self._max_length = source, relay, seconds, max_length
        self._result = Rendering()
        self._answers: set[asyncio.Task[None]] = set()
        self._awaited: set[asyncio.Task[None]] = set()
        self._seen: set[tuple[str, str | None]] = set()
        self._loads, self._own_url = 0, source.url
        self._fatal: UserError | None = None
        self._began = self._last_answer = time.monotonic()
        self._is_stopping = is_stopping

    async def render(self, context: BrowserContext) -> Rendering:
        self._session = await context.new_cdp_session(await context.new_page())
        self._frame_id = (await self._session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        for cookie in await self._relay.visible_cookies():
            with suppress(Error):
                await self._session.send("Network.setCookie", cookie)
        # Playwright's own routes would miss redirects, and waive the same-origin policy.
        self._session.on("Fetch.requestPaused", self._take)
        await self._session.send("Fetch.enable")
        self._began = time.monotonic()
        settling = asyncio.ensure_future(self._settle())
        try:
            while not settling.done() and self._has_time():
                await asyncio.wait([settling], timeout=_TICK)
            if self._fatal or self._is_stopping():
                raise self._fatal or Postponed("the crawl is stopping")
            if settling.done():
                settling.result()
            else:
                self._note(Message("its scripts did not finish in {seconds:g} s", seconds=self._seconds))
            with suppress(TimeoutError):
                await asyncio.wait_for(self._read(), _READING_SECONDS)
        finally:
            self._session.remove_listener("Fetch.requestPaused", self._take)
            for task in (settling, *self._answers):
                task.cancel()
        return self._result

    def _has_time(self) -> bool:
        limit = min(self._seconds + self._relay.waiting_time, max(LONGEST, self._seconds))
        return time.monotonic() - self._began < limit and not self._fatal and not self._is_stopping()

    async def _settle(self) -> None:
        await self._session.send("Page.navigate", {"url": self._source.url})
        state, last_change, is_loaded = None, 0.0, False
        while True:
            await asyncio.sleep(_TICK)
            earlier, state = state, await self._evaluate(_STATE)
            now = time.monotonic()
            if state != earlier:
                last_change = now
            if self._awaited or not state or not (is_loaded := is_loaded or state[0] == "complete"):
                self._last_answer = now
                continue
            has_result = state[1] >= _ENOUGH_TEXT or self._result.leaves_for
            idle = now - self._last_answer
            if idle >= PATIENCE or (has_result and min(idle, now - last_change) >= QUIET):
                return

    async def _read(self) -> None:
        self._result.html = await self._evaluate(f"({_SNAPSHOT})({self._max_length})")
        if self._result.html is None:
            self._result.trouble = Message(
                "its scripts made it larger than the limit of {megabytes:g} MB", megabytes=self._max_length / 2**20
            )

    async def _evaluate(self, expression: str) -> Any:
        """Runs in a world of its own, where the page's scripts cannot have redefined anything."""
        for tries_left in reversed(range(_MAX_RELOADS + 1)):
            try:
                world = await self._session.send(
                    "Page.createIsolatedWorld", {"frameId": self._frame_id, "worldName": "topicspider"}
                )
                call = {"expression": expression, "contextId": world["executionContextId"], "returnByValue": True}
                return (await self._session.send("Runtime.evaluate", call))["result"].get("value")
            except Error:  # the world ends when the page reloads
                if not tries_left:
                    raise
        return None

    def _take(self, event: dict[str, Any]) -> None:
        task = asyncio.ensure_future(self._answer(event))
        self._answers.add(task)
        task.add_done_callback(self._answers.discard)
        identity = (event["request"]["url"], event["request"].get("postData"))
        is_polling = identity in self._seen and event["resourceType"] in ("XHR", "Fetch")
        if event["resourceType"] in _RELAYED and not is_polling:
            self._seen.add(identity)
            self._awaited.add(task)
            task.add_done_callback(self._answered)

    def _answered(self, task: asyncio.Task[None]) -> None:
        self._awaited.discard(task)
        self._last_answer = time.monotonic()

    async def _answer(self, event: dict[str, Any]) -> None:
        address, response = event["request"]["url"].partition("?")[0][:200], None
        is_own_site = is_same_site(address, self._source.url)  # other sites' scripts fail all the time, and harmlessly
        try:
            response = await self._response_to(event)
            if response and response.status >= 400:
                is_passing = response.status >= 500 or response.status == 429
                self._note(f"{address}: HTTP {response.status}", is_own_site and is_passing)
        except UserError as error:
            self._fatal = error
        except Refused as error:
            self._note(Message("{name}: {cause}", name=address, cause=error))
        except Exception as error:
            cause = Message("its request was put off") if isinstance(error, Postponed) else describe(error)
            self._note(Message("{name}: {cause}", name=address, cause=cause), is_own_site)
        with suppress(Error):  # the page may have lost interest
            if response is None:
                failure = {"requestId": event["requestId"], "errorReason": "Aborted"}
                await self._session.send("Fetch.failRequest", failure)
            else:
                await self._session.send("Fetch.fulfillRequest", self._reply(event["requestId"], response))

    async def _response_to(self, event: dict[str, Any]) -> Response | None:
        asked, kind = event["request"], event["resourceType"]
        if kind == "Stylesheet":
            return _NO_STYLE
        if kind not in _RELAYED or _is_dispensable(asked):
            return None
        if kind != "Document":
            return await self._relay.fetch(asked, is_script=kind == "Script")
        # A frame is a link, and is crawled as a page of its own. No form is ever sent.
        if event["frameId"] != self._frame_id or asked["method"] != "GET":
            return None
        self._loads += 1
        if self._loads == 1:
            self._own_url = asked["url"]  # as the browser spells it
            return self._source
        if asked["url"] == self._own_url:
            return await self._relay.fetch(asked, is_script=False) if self._loads <= 1 + _MAX_RELOADS else None
        self._result.leaves_for = asked["url"]
        return None

    def _reply(self, request_id: str, response: Response) -> dict[str, Any]:
        headers = [
            {"name": name.decode("latin-1"), "value": value.decode("latin-1")}
            for name, values in response.headers.items()
            for value in values
            if name.lower() not in _DROPPED_HEADERS
            and (name != b"Set-Cookie" or self._relay.cookies.may_show(value.decode(errors="replace")))
        ]
        return {
            "requestId": request_id,
            "responseCode": response.status,
            "responsePhrase": "Relayed",  # Chromium refuses a status for which it knows no phrase
            "responseHeaders": headers,
            "body": base64.b64encode(response.body).decode(),
        }

    def _note(self, trouble: str, may_pass: bool = False) -> None:
        if self._result.trouble is None or may_pass > self._result.may_pass:
            self._result.trouble, self._result.may_pass = trouble, may_pass


def _is_dispensable(asked: dict[str, Any]) -> bool:
    """Icons, and pages that a site would have the browser fetch ahead."""
    headers = {name.lower(): value for name, value in asked["headers"].items()}
    return headers.get("accept", "").startswith("image/") or "sec-purpose" in headers or "purpose" in headers
