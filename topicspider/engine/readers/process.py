"""The crawl's end of one reader process."""

import asyncio
import contextlib
from collections import deque
from typing import Any

from topicspider import processes
from topicspider.analysis.reading import Reading
from topicspider.engine.readers.messages import LENGTH_BYTES, fill, framed, unpacked

_PIPE_BYTES = 2**20  # so that the reader has work while the crawl is busy with something else


class ReaderProcess:
    def __init__(self, topic: dict[str, Any] | None) -> None:
        """With a `topic`, it scores the pages too."""
        self.is_ready = False
        self.started = asyncio.Event()  # also set if it could not start
        self.waiting: deque[asyncio.Future[Any]] = deque()
        self._process: asyncio.subprocess.Process | None = None
        self._running = asyncio.ensure_future(self._run(topic))

    async def read(self, reading: Reading) -> None:
        """Fills `reading` in. If the process dies, `reading` is left to work itself out."""
        assert self._process and self._process.stdin
        self._process.stdin.write(framed([reading.compressed, reading.encoding, reading.url, reading.refresh_header]))
        self.waiting.append(answer := asyncio.get_running_loop().create_future())
        if results := await answer:
            fill(reading, results)

    async def close(self) -> None:
        await self.started.wait()
        if self._process and self._process.stdin:
            self._process.stdin.close()
            await self._process.wait()
        await self._running

    async def _run(self, topic: dict[str, Any] | None) -> None:
        with contextlib.suppress(OSError, NotImplementedError, asyncio.IncompleteReadError):
            process = self._process = await processes.start_async(
                "topicspider.engine.readers", processes.ONE_THREAD, limit=_PIPE_BYTES, pipesize=_PIPE_BYTES
            )
            assert process.stdin and process.stdout
            process.stdin.write(framed(topic))
            await _receive(process.stdout)
            self.is_ready = True
            self.started.set()
            while True:
                results = await _receive(process.stdout)
                self.waiting.popleft().set_result(results)
        self.is_ready = False
        self.started.set()
        while self.waiting:
            self.waiting.popleft().set_result(None)


async def _receive(pipe: asyncio.StreamReader) -> Any:
    return unpacked(await pipe.readexactly(int.from_bytes(await pipe.readexactly(LENGTH_BYTES))))
