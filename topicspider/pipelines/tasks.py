"""Hands every fetch to the tasks that wait for it: `read` before its transaction, and `rounds.write` inside it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, cast

from scrapy import signals
from scrapy.crawler import Crawler

from topicspider.items import KEPT, REDIRECT, PageItem
from topicspider.pipelines.publish import PublishPipeline
from topicspider.store.tasks.inputs import DONE
from topicspider.tasks.run import rounds
from topicspider.tasks.run.files import FileStore
from topicspider.tasks.run.reading import Findings, TaskReader, TaskReply
from topicspider.tasks.spec.model import Task
from topicspider.wording.reasons import Reason, as_reason

if TYPE_CHECKING:
    from topicspider.spiders.task import TaskSpider


class TaskPipeline(PublishPipeline):
    spider: TaskSpider

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._reader = TaskReader(self.tasks)
        self._has_begun = False
        self._any_was_read = False
        crawler.signals.connect(self._close_rounds, signals.spider_closed)

    def tasks_to_publish(self) -> list[Task]:
        return cast("TaskSpider", self.crawler.spider).tasks

    async def open_spider(self) -> None:
        await super().open_spider()  # what was refused before goes first
        crawl = self.spider.store
        self._store = crawl.tasks
        folder = self.settings["TOPIC_FILES_STORE"] or (crawl.folder or Path()) / "files"
        self._file_store = FileStore(Path(folder).expanduser(), self.settings["TOPIC_FILES_PREFIX"])
        self._has_begun = True
        self.spider.recorder.hooks.append(self._hand_over)
        with self.spider.minding_the_store(), crawl.db.transaction():
            for task in self.tasks:
                rounds.begin(crawl, task)
            starts = {url for task in self.tasks for root in task.roots for url in root.urls}
            for seed in self.spider.plan.seeds:
                if seed not in starts and crawl.frontier.find(seed):
                    crawl.frontier.queue(seed, again=True)

    def read(self, item: PageItem, is_raw: bool) -> Findings:
        """Once for every outcome, with no transaction open."""
        findings = self._reader.read(self.spider.store, _reply(item, is_raw), self._file_store)
        self._any_was_read |= findings.has_content and bool(findings.by_purpose)
        return findings

    def _hand_over(self, item: PageItem) -> None:
        visit = item.visit
        token = visit.lease.token if visit.lease else 0
        findings = self.read(item, token in self.spider.raw_leases)
        self.spider.raw_leases.discard(token)
        if not visit.is_retried:
            rounds.write(self.spider.store, findings, visit.url_id, item.verdict == KEPT)

    def _close_rounds(self, reason: str) -> None:
        with self.spider.minding_the_store():
            has_ended = reason == "finished" and self.spider.scheduler.pages_left > 0
            for task in self.tasks if self._has_begun else []:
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


def _reply(item: PageItem, is_raw: bool) -> TaskReply:
    visit = item.visit
    if visit.is_unchanged:
        return TaskReply(item.url, is_unchanged=True)
    if item.verdict == REDIRECT:
        return TaskReply(item.url, target=item.same_as, is_permanent=visit.is_permanent)
    if visit.setback or not 200 <= (visit.status or 0) < 300:
        problem = as_reason(item.reason) if item.reason else Reason("not_fetched")
        return TaskReply(item.url, problem=problem, may_pass=visit.setback is not None, is_raw=is_raw)
    encoding = visit.encoding if visit.reading else None
    is_kept = item.verdict == KEPT
    return TaskReply(
        item.url, visit.content, visit.content_type, visit.reading, encoding, is_raw=is_raw, may_be_kept=is_kept
    )
