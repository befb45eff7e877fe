"""Runs a crawl for a Python program."""

import asyncio
import codecs
import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Literal

from topicspider import processes
from topicspider.api.reading import Crawl, open_crawl
from topicspider.errors import UserError
from topicspider.wording.terminal import CLEAR_LINE

Location = str | os.PathLike[str]
Several = Location | Iterable[str]


def crawl(
    seeds: Several | None = None,
    keywords: Several | None = None,
    *,
    about: str | None = None,
    out: Location | None = None,
    max_pages: int | Literal["auto"] | None = None,
    settings: Mapping[str, Any] | None = None,
    progress: bool = True,
    **arguments: Any,
) -> Crawl:
    """Runs a topic crawl to its end and opens it. It takes any argument of `topicspider crawl topic`.

    Raises UserError with the cause if the crawl cannot do its job. Ctrl-C stops it cleanly and raises
    KeyboardInterrupt; the same call then continues. `progress` goes to standard error.
    """
    named = {"seeds": seeds, "keywords": keywords, "about": about, "out": out, "max_pages": max_pages}
    child = _Child(named | arguments, settings or {}, progress)
    try:
        child.wait()
    except BaseException:
        child.stop()
        raise
    return child.result()


async def crawl_async(
    seeds: Several | None = None,
    keywords: Several | None = None,
    *,
    about: str | None = None,
    out: Location | None = None,
    max_pages: int | Literal["auto"] | None = None,
    settings: Mapping[str, Any] | None = None,
    progress: bool = True,
    **arguments: Any,
) -> Crawl:
    """Like `crawl`, but the event loop goes on meanwhile. Cancelling it stops the crawl cleanly."""
    named = {"seeds": seeds, "keywords": keywords, "about": about, "out": out, "max_pages": max_pages}
    child = _Child(named | arguments, settings or {}, progress)
    try:
        await child.wait_async()
    except BaseException:
        child.ask_to_stop()
        await child.wait_async()
        raise
    return child.result()


class _Child:
    def __init__(self, arguments: dict[str, Any], settings: Mapping[str, Any], progress: bool) -> None:
        for name, value in arguments.items():
            if isinstance(value, Mapping):
                raise UserError(f"{name} takes text or a list, not a dict")
        given = {name: _plain(name, value) for name, value in arguments.items() if value is not None}
        is_live = progress and ("ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty()))
        overrides = {"TOPIC_LIVE_PROGRESS": is_live} | {name: _plain(name, value) for name, value in settings.items()}
        self._process = processes.start("topicspider.api.child", stderr=subprocess.PIPE)
        self._shows_output, self._output_end, self._line_width = progress, "", 0
        self._answer = b""
        self._ended = threading.Event()
        threading.Thread(target=self._listen, daemon=True).start()
        self._send(json.dumps({"arguments": given, "overrides": overrides}))  # `ps` would show arguments to everyone

    def wait(self) -> None:
        while not self._ended.wait(0.2):  # on Windows, Ctrl-C does not end a wait
            pass

    async def wait_async(self) -> None:
        while not self._ended.is_set():
            await asyncio.sleep(0.05)

    def ask_to_stop(self) -> None:
        self._send("stop")

    def stop(self) -> None:
        """A second Ctrl-C kills it, which loses only the pages in hand."""
        try:
            self.ask_to_stop()
            self.wait()
        finally:
            self._process.kill()

    def result(self) -> Crawl:
        if not self._answer:
            cause = self._output_end.strip().rpartition("\n")[2]
            status = self._process.returncode
            raise RuntimeError(f"the crawl's process was killed by signal {-status}" if status < 0 else cause)
        answer = json.loads(self._answer)
        if "error" in answer:
            raise UserError(answer["error"])
        return open_crawl(answer["out"])

    def _send(self, line: str) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # it has ended
            self._process.stdin.write(f"{line}\n".encode())
            self._process.stdin.flush()

    def _listen(self) -> None:
        assert self._process.stdout and self._process.stderr
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        try:
            with suppress(BrokenPipeError), self._process:
                while received := os.read(self._process.stderr.fileno(), 65536):
                    text = decoder.decode(received)
                    self._output_end = (self._output_end + text)[-2000:]
                    if self._shows_output:
                        self._show(text)
                self._answer = self._process.stdout.read()
        finally:
            self._ended.set()

    def _show(self, text: str) -> None:
        """A notebook obeys a carriage return, but not the terminal's code that clears a line."""
        shown = ""
        for place, piece in enumerate(text.split(CLEAR_LINE)):
            if place:
                shown, self._line_width = f"{shown}\r{' ' * self._line_width}\r", 0
            shown += piece
            self._line_width = len(piece.rpartition("\n")[2]) + (0 if "\n" in piece else self._line_width)
        with suppress(OSError, ValueError):  # a closed output must not end the crawl
            print(shown, end="", file=sys.stderr, flush=True)


def _plain(name: str, value: Any) -> Any:
    """`value` as JSON can carry it."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {_plain(name, key): _plain(name, one) for key, one in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        values = [_plain(name, one) for one in value]
        return sorted(values, key=str) if isinstance(value, set | frozenset) else values
    if hasattr(value, "item"):  # a number from NumPy or pandas
        return value.item()
    raise UserError(f"{name} takes text, numbers, paths, lists and dicts, not {type(value).__name__}")
