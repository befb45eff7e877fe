"""The browser's own event loop. Playwright needs child processes, which Scrapy's loop cannot have on Windows."""

import asyncio
import sys
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

Result = TypeVar("Result")


def start_loop() -> asyncio.AbstractEventLoop:
    """It runs in a thread of its own, until it is stopped."""
    if sys.platform == "win32":
        loop = asyncio.ProactorEventLoop()
    else:
        loop = asyncio.SelectorEventLoop()

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop):
            loop.run_forever()

    threading.Thread(target=run, name="browser", daemon=True).start()
    return loop


async def run_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, Result]) -> Result:
    """Awaits work on another thread's loop. Cancelling this cancels that."""
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))
