"""The process in which a Python program's crawl runs, since Twisted's reactor starts only once in a process.

It reads its job as a line of JSON, and answers with one. Any further input, or the end of it, stops the crawl cleanly.
"""

import io
import json
import os
import signal
import threading
from typing import Any

from topicspider.errors import UserError


def main() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs inherit "ignore"
    job = json.loads(io.FileIO(0, closefd=False).readline())  # unbuffered: a "stop" may follow
    try:
        threading.Thread(target=_stop_when_asked, daemon=True).start()
        answer = {"out": _crawl(**job)}
    except UserError as error:
        answer = {"error": str(error)}
    except KeyboardInterrupt:  # before Scrapy listens for it
        answer = {"error": "the crawl was stopped before it began"}
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with answers:
        json.dump(answer, answers)


def _crawl(arguments: dict[str, Any], overrides: dict[str, Any]) -> str:
    from scrapy.crawler import AsyncCrawlerProcess
    from scrapy.utils.project import get_project_settings

    from topicspider.commands.crawl import Command, run_spider

    os.environ["SCRAPY_SETTINGS_MODULE"] = "topicspider.settings"
    settings = get_project_settings()
    settings.setdict(Command.default_settings, "command")
    settings.setdict(overrides, "cmdline")
    return str(vars(run_spider(AsyncCrawlerProcess(settings), "topic", arguments).spider)["out"])


def _stop_when_asked() -> None:
    os.read(0, 1)
    signal.raise_signal(signal.SIGINT)


if __name__ == "__main__":
    main()
