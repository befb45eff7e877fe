"""Fetches pages as a task's run would, behind its login and with its scripts, for someone to point at.

A process can run only one reactor, so the fetching happens in a child, which runs this module.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace

from scrapy import Request, signals
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response, TextResponse
from scrapy.settings import Settings

from topicspider import processes
from topicspider.engine.run import Run
from topicspider.errors import UserError
from topicspider.fetch import WebPage
from topicspider.net.fetch_state import state_of
from topicspider.net.responses import header
from topicspider.spiders.task import TaskSpider
from topicspider.store import open_store
from topicspider.tasks.spec.model import Filter, Key, Locator, Task
from topicspider.tasks.spec.writer import task_xml
from topicspider.wording.messages import Message, dump_message, load_message
from topicspider.wording.reasons import Reason

_PATIENCE_SECONDS = 120
_ANY_PAGE = Key("anything", Locator(xpath="1"))


def fetch_for(task: Task, urls: Sequence[str], settings: Mapping[str, str]) -> dict[str, WebPage | UserError]:
    """Each page, or why it could not be had. Their hosts count as named by the user."""
    reader = Filter("pages", (_ANY_PAGE,), tuple(urls), limit=1)
    xml = task_xml(replace(task, filters=(reader,), database=None, hashcode=()))
    with processes.start("topicspider.spiders.page_trial") as child:
        try:
            printed = child.communicate(json.dumps([xml, dict(settings)]).encode(), _PATIENCE_SECONDS)[0]
        except subprocess.TimeoutExpired:
            child.terminate()
            printed = json.dumps({"failure": dump_message(Reason("timed_out"))}).encode()
    answer = json.loads(printed or "{}")
    fetched: dict[str, WebPage | UserError] = {}
    for url in urls:
        if page := answer.get("pages", {}).get(url):
            fetched[url] = WebPage(page["url"], page["text"].encode(), page["type"], page["text"], page["encoding"])
        else:
            cause = load_message(answer.get("problems", {}).get(url) or answer.get("failure")) or Reason("not_fetched")
            fetched[url] = UserError(Message("cannot fetch {url}: {cause}", url=url, cause=cause))
    return fetched


def _crawl(xml: str, chosen: dict[str, str], folder: str) -> dict[str, object]:
    settings, replies = Settings(), {}
    settings.setmodule("topicspider.settings", "project")
    settings.setdict(chosen | {"LOG_ENABLED": False, "FEEDS": {}}, "cmdline")

    def note(response: Response, request: Request) -> None:
        if (lease := state_of(request).lease) and isinstance(response, TextResponse):
            kind = header(response, "Content-Type")
            replies[lease.url] = {"url": lease.url, "text": response.text, "type": kind, "encoding": response.encoding}

    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(TaskSpider)
    crawler.signals.connect(note, signals.response_received)
    crawling = process.crawl(crawler, xml=xml, out=folder)
    process.start()
    crawling.result()
    with open_store(folder) as crawl:
        starts = [one for task in crawl.tasks.files() for one in crawl.tasks.inputs.starts(task)]
    return {
        "pages": {one.address: replies.get(one.url) for one in starts if one.state == "done"},
        "problems": {one.address: dump_message(one.problem) for one in starts},
        "failure": dump_message(Run.of(crawler).failure),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        try:
            xml, chosen = json.load(sys.stdin)
            print(json.dumps(_crawl(xml, chosen, temporary)))
        except UserError as error:
            print(json.dumps({"failure": dump_message(error)}))
