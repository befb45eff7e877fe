"""One Chromium for a crawl, started when the first page needs it, and with no network of its own."""

import asyncio
import logging
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from playwright import async_api
from playwright.async_api import BrowserContext, Error
from scrapy.settings import BaseSettings, Settings
from scrapy_playwright.handler import Config
from scrapy_playwright.provider import PlaywrightBrowserProvider

from topicspider.errors import UserError
from topicspider.net.rendering.loops import run_on, start_loop
from topicspider.wording.messages import Message

logger = logging.getLogger("topicspider")

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_SWITCHES = (
    # No name or address resolves, so whatever is not relayed through Scrapy reaches nothing.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # its name in the headless shell
    "--js-flags=--max-old-space-size=512",
    "--blink-settings=imagesEnabled=false",
    "--disable-gpu",
)
_CLOSING_SECONDS = 20


class Browser:
    """`context` is used on `loop`, and `close` from the crawl's."""

    def __init__(self, settings: BaseSettings) -> None:
        logging.getLogger("scrapy-playwright").setLevel(logging.getLogger("scrapy").level)
        self.loop = start_loop()
        own_options = settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")
        self._options: dict[str, Any] = own_options | {
            "executable_path": self._find_program(settings["TOPIC_BROWSER"] or own_options.get("executable_path")),
            "args": [*own_options.get("args", ()), *_SWITCHES],
            "ignore_default_args": ["--disable-popup-blocking"],
            "proxy": None,
            "handle_sigint": False,  # Scrapy winds the crawl down, and the browser with it
        }
        self._user_agent = settings["USER_AGENT"]
        self._places = asyncio.Semaphore(max(settings.getint("TOPIC_RENDER_PAGES"), 1))
        self._starting = asyncio.Lock()
        self._provider = PlaywrightBrowserProvider(Config.from_settings(Settings()))
        self._chromium: async_api.Browser | None = None

    @asynccontextmanager
    async def context(self) -> AsyncIterator[BrowserContext]:
        """A private window, so that no page leaves anything behind for the next."""
        async with self._places:
            chromium = await self._running()
            context = await chromium.new_context(
                user_agent=self._user_agent, service_workers="block", accept_downloads=False
            )
            try:
                yield context
            finally:
                with suppress(Error, TimeoutError):
                    await asyncio.wait_for(context.close(), _CLOSING_SECONDS)

    async def close(self) -> None:
        await run_on(self.loop, self._close())
        self.loop.call_soon_threadsafe(self.loop.stop)

    async def _close(self) -> None:
        if self._chromium:
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(self._chromium.close(), _CLOSING_SECONDS)
        await self._provider.close()

    async def _running(self) -> async_api.Browser:
        async with self._starting:
            if not self._provider.playwright:
                await self._provider.start()
            if not self._chromium or not self._chromium.is_connected():
                try:
                    self._chromium = await self._launch()
                except Error as error:
                    program, cause = self._options["executable_path"], error.message.partition("\n")[0]
                    raise UserError(
                        Message("render: the browser {program} does not start: {cause}", program=program, cause=cause)
                    ) from None
            return self._chromium

    async def _launch(self) -> async_api.Browser:
        if "chromium_sandbox" in self._options:
            return await self._launch_with(self._options)
        if os.name != "posix" or os.geteuid():  # Chromium has no sandbox for root
            with suppress(Error):
                return await self._launch_with(self._options | {"chromium_sandbox": True})
        chromium = await self._launch_with(self._options)
        logger.warning("Chromium runs without its sandbox, which root and some containers cannot have")
        return chromium

    async def _launch_with(self, options: dict[str, Any]) -> async_api.Browser:
        self._provider.config.launch_options = options
        return await self._provider.launch_browser()

    def _find_program(self, named: str | None) -> str:
        if named:
            if found := shutil.which(str(Path(named).expanduser())):
                return found
            raise UserError(Message("render: there is no browser at {named}", named=named))
        if found := next(filter(None, map(shutil.which, _PROGRAMS)), None):
            return found
        if found := shutil.which(asyncio.run_coroutine_threadsafe(_playwrights_own(), self.loop).result()):
            return found
        raise UserError(
            Message(
                "render needs Chromium: install it, run `playwright install chromium`, or give -s TOPIC_BROWSER=PATH"
            )
        )


async def _playwrights_own() -> str:
    async with async_api.async_playwright() as playwright:
        return playwright.chromium.executable_path
