"""Hands every fetch to the tasks that wait for it, inside the transaction that stores the fetch."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, cast

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse

from topicspider.items import KEPT, REDIRECT, PageItem
from topicspider.pipelines.publish import PublishPipeline
from topicspider.store.frontier.urls import PART_PRIORITY, SEED_PRIORITY
from topicspider.store.tasks.inputs import DONE, Input
from topicspider.tasks.run.extensions import OwnFilter
from topicspider.tasks.run.files import FileStore
from topicspider.tasks.run.page import TaskPage
from topicspider.tasks.run.reading import Round
from topicspider.tasks.run.replies import TaskReply
from topicspider.tasks.spec.model import Task

if TYPE_CHECKING:
    from topicspider.spiders.task import TaskSpider

# Finishing a record comes before turning to the next page of a list; all come before a topic's links.
_PAGING_PRIORITY = PART_PRIORITY + 0.1
_CHILD_PRIORITY = PART_PRIORITY + 0.2
_CASCADE_PRIORITY = PART_PRIORITY + 0.3


class TaskPipeline(PublishPipeline):
    spider: TaskSpider

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._own_filters = {
            task.id: {one.id: OwnFilter(task, one) for one in task.filters if one.class_name} for task in self.tasks
        }
        self._readers: list[Round] = []
        self._page: PageItem | None = None
        self._any_was_read = False
        crawler.signals.connect(self._close_rounds, signals.spider_closed)

    def tasks_to_publish(self) -> list[Task]:
        return cast("TaskSpider", self.crawler.spider).tasks

    async def open_spider(self) -> None:
        await super().open_spider()  # what was refused before goes first
        crawl = self.spider.store
        self._store = crawl.tasks
        folder = self.settings["TOPIC_FILES_STORE"] or (crawl.folder or Path()) / "files"
        file_store = FileStore(Path(folder).expanduser(), self.settings["TOPIC_FILES_PREFIX"])
        self._readers = [
            Round(task, self._store, file_store, self._own_filters[task.id], self._queue) for task in self.tasks
        ]
        self.spider.recorder.hooks.append(self._hand_over)
        with self.spider.minding_the_store(), crawl.db.transaction():
            for reader in self._readers:
                reader.begin()
            starts = {url for task in self.tasks for root in task.roots for url in root.urls}
            for seed in self.spider.plan.seeds:
                if seed not in starts and crawl.frontier.find(seed):
                    crawl.frontier.queue(seed, again=True)

    def _queue(self, one: Input) -> None:
        priority = _CASCADE_PRIORITY if one.key else _CHILD_PRIORITY if one.record_id else _PAGING_PRIORITY
        depth, parent_id = (self._page.depth + 1, self._page.visit.url_id) if self._page else (0, None)
        self.spider.store.frontier.queue(
            one.url, SEED_PRIORITY if one.is_start else priority, depth, parent_id, again=True
        )

    def _hand_over(self, item: PageItem) -> None:
        visit = item.visit
        token = visit.lease.token if visit.lease else 0
        is_raw = token in self.spider.raw_leases
        self.spider.raw_leases.discard(token)
        inputs = self._store.inputs.pending_at(item.url, [task.id for task in self.tasks])
        if visit.is_retried:
            return
        if inputs and (visit.is_unchanged or (not is_raw and any(one.is_file for one in inputs))):
            self._queue(inputs[0])  # it was wanted only after its request had left
            return
        if inputs or item.verdict == KEPT:
            self._page, fetched = item, self._fetched(item, is_file=bool(inputs) and all(one.is_file for one in inputs))
            self._any_was_read |= not fetched.problem and not fetched.target
            for reader in self._readers:
                reader.on_fetch(fetched)

    def _fetched(self, item: PageItem, is_file: bool) -> TaskReply:
        visit = item.visit
        if item.verdict == REDIRECT:
            return TaskReply(item.url, target=item.same_as, is_permanent=visit.is_permanent)
        if visit.setback or not 200 <= (visit.status or 0) < 300:
            problem = item.reason or "it could not be fetched"
            if is_file and problem.startswith("larger than"):
                problem = f"larger than TOPIC_FILE_MAXSIZE ({self.settings.getint('TOPIC_FILE_MAXSIZE') / 2**20:g} MB)"
            return TaskReply(item.url, problem=problem, may_pass=visit.setback is not None)
        page = None
        if not is_file or visit.document:
            headers = {"Content-Type": visit.content_type}
            encoding = visit.encoding if visit.document else None
            reply = HtmlResponse(item.url, body=visit.content, headers=headers, encoding=encoding)
            page = TaskPage(reply.text, item.url, reply.encoding, visit.document)
        return TaskReply(item.url, page, visit.content, visit.content_type, is_kept=item.verdict == KEPT)

    def _close_rounds(self, reason: str) -> None:
        with self.spider.minding_the_store():
            has_ended = reason == "finished" and self.spider.scheduler.pages_left > 0
            for task in self.tasks if self._readers else []:
                if has_ended or not self._store.inputs.pending(task.id):
                    self._store.close_round(task.id)
            parked = self.spider.store.hosts.parked()
            if not self.spider.follows_links:
                self.report += [f"Left for the next run: {origin} ({why})" for origin, why in list(parked.items())[:5]]
            if has_ended and not self._any_was_read and not self.spider.follows_links:
                self._fail_without_start(next(iter(parked.values()), "it does not answer"))

    def _fail_without_start(self, host_trouble: str) -> None:
        starts = [one for task in self.tasks for one in self._store.inputs.starts(task.id)]
        if starts and not any(one.state == DONE for one in starts):  # another worker may have read them
            cause = f"no start page could be read: {starts[0].address}: {starts[0].problem or host_trouble}"
            self.spider.failure = self.spider.failure or cause
