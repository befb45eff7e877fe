"""Hands every fetch to the tasks that wait for it: they read it before its transaction, and write inside it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, cast

from scrapy import signals

from topicspider.engine.run import Run
from topicspider.items import KEPT, REDIRECT, PageItem, Receipt
from topicspider.pipelines.publish import PublishPipeline
from topicspider.pipelines.relevance import pages_regained
from topicspider.store import Store
from topicspider.store.commit.outcome import Outcome
from topicspider.store.tasks.inputs import DONE
from topicspider.tasks.run import rounds
from topicspider.tasks.run.files import FileStore
from topicspider.tasks.run.reading import TaskReader, TaskReply
from topicspider.tasks.spec.model import Task
from topicspider.wording.messages import Message
from topicspider.wording.reasons import Reason, as_reason

if TYPE_CHECKING:
    from topicspider.spiders.task import TaskSpider


class TaskPipeline(PublishPipeline):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._reader = TaskReader(self.tasks)
        self._has_begun = False
        self._any_was_read = False
        self.crawler.signals.connect(self._read_stored, pages_regained)
        self.crawler.signals.connect(self._close_rounds, signals.spider_closed)

    def tasks_to_publish(self) -> list[Task]:
        return cast("TaskSpider", self.crawler.spider).tasks

    async def open_spider(self) -> None:
        await super().open_spider()  # what was refused before goes first
        crawl = self.run.store
        self._store = crawl.tasks
        folder = self.settings["TOPIC_FILES_STORE"] or (crawl.folder or Path()) / "files"
        self._file_store = FileStore(Path(folder).expanduser(), self.settings["TOPIC_FILES_PREFIX"])
        self._has_begun = True
        self.run.previews.append(lambda item: self._store.inputs.pending_at(item.url, list(self._reader.tasks)))
        self.run.deciders.append(self._read)
        with self.run.handle_store_errors(), crawl.db.transaction():
            for task in self.tasks:
                rounds.begin(crawl, task)
            starts = set(self.run.plan.task_starts)
            for seed in self.run.plan.seeds:
                if seed not in starts and crawl.frontier.find(seed):
                    crawl.frontier.queue(seed, again=True)

    def _read(self, item: PageItem, outcome: Outcome) -> Outcome:
        findings = self._reader.read(self.run.store, _reply(item), self._file_store)
        self._any_was_read |= findings.has_content and bool(findings.by_purpose)

        def write(store: Store, receipt: Receipt) -> None:
            if not receipt.is_retried:
                rounds.write(store, findings, receipt.url_id, receipt.verdict == KEPT)

        return outcome.with_write(write)

    def _read_stored(self, url_ids: list[int]) -> None:
        """Gives the filters that read kept pages those which were kept only after their fetch."""
        store = self.run.store
        for url_id in url_ids:
            with self.run.handle_store_errors():
                if saved := store.pages.content(url_id):
                    url = store.frontier.get(url_id).url
                    reply = TaskReply(
                        url, saved.body, "text/html", None, saved.encoding, is_raw=False, may_be_kept=True
                    )
                    findings = self._reader.read(store, reply, self._file_store)
                    with store.db.transaction():
                        rounds.write(store, findings, url_id, is_kept=True)

    def _close_rounds(self, reason: str) -> None:
        with self.run.handle_store_errors():
            has_ended = reason == "finished" and self.run.budget.pages_left > 0
            for task in self.tasks if self._has_begun else []:
                if has_ended or not self._store.inputs.pending(task.id):
                    self._store.close_round(task.id)
            parked = self.run.store.hosts.parked()
            if not self.run.plan.follows_links:
                self.report += [f"Left for the next run: {origin} ({why})" for origin, why in list(parked.items())[:5]]
            if has_ended and not self._any_was_read and not self.run.plan.follows_links:
                self._fail_without_start(next(iter(parked.values()), Reason("no_answer")))

    def _fail_without_start(self, host_trouble: str) -> None:
        starts = [one for task in self.tasks for one in self._store.inputs.starts(task.id)]
        if starts and not any(one.state == DONE for one in starts):  # another worker may have read them
            url, cause = starts[0].address, starts[0].problem or host_trouble
            self.run.note_failure(Message("no start page could be read: {url}: {cause}", url=url, cause=cause))


def _reply(item: PageItem) -> TaskReply:
    visit = item.visit
    is_raw = visit.lease is not None and not visit.lease.wants_page
    if visit.is_unchanged:
        return TaskReply(item.url, is_unchanged=True)
    if item.verdict == REDIRECT:
        return TaskReply(item.url, target=item.same_as, is_permanent=visit.is_permanent)
    if visit.failure or not 200 <= (visit.status or 0) < 300:
        problem = as_reason(item.reason) if item.reason else Reason("not_fetched")
        return TaskReply(item.url, problem=problem, may_pass=visit.failure is not None, is_raw=is_raw)
    encoding = visit.encoding if visit.reading else None
    is_kept = item.verdict == KEPT
    return TaskReply(
        item.url, visit.content, visit.content_type, visit.reading, encoding, is_raw=is_raw, may_be_kept=is_kept
    )
