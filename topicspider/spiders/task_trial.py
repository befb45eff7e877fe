"""Runs the beginning of a task in a throw-away crawl, with its login and rules but without its database."""

import tempfile
from dataclasses import replace
from pathlib import Path

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from topicspider.engine.run import Run
from topicspider.errors import UserError
from topicspider.spiders.task import TaskSpider
from topicspider.store import open_store
from topicspider.store.tasks import TaskStore
from topicspider.tasks.publishing.settling import Settler
from topicspider.tasks.review import RecordView, view_of
from topicspider.tasks.spec.model import Task
from topicspider.tasks.spec.steps import leaves

_PAGES_PER_RECORD = 6


def try_task(file: Path, task_id: str | None, count: int, settings: Settings) -> tuple[list[RecordView], list[str]]:
    """The first `count` records of each filter that has no children, and the addresses that gave nothing."""

    class Trial(TaskSpider):
        def load_tasks(self) -> list[Task]:
            return [_shortened(task, count) for task in super().load_tasks()]

    with tempfile.TemporaryDirectory() as folder:
        settings.setdict({"LOG_ENABLED": False, "FEEDS": {}}, "project")
        settings.set("TOPIC_FILES_STORE", "", "cmdline")
        process = AsyncCrawlerProcess(settings)
        crawler = process.create_crawler(Trial)
        crawling = process.crawl(crawler, file=file, id=task_id, out=folder, max_pages=(count + 1) * _PAGES_PER_RECORD)
        process.start()
        crawling.result()
        assert isinstance(crawler.spider, Trial)
        if failure := Run.of(crawler).failure:
            raise UserError(failure)
        with open_store(folder) as crawl:
            store, tasks = crawl.tasks, crawler.spider.tasks
            failures = [one for task in tasks for one in store.inputs.failures(task.id, store.round_of(task.id))]
            records = [record for task in tasks for record in _first_records(store, task, count)]
            return records, [f"Not read: {one.address}: {one.problem}" for one in failures]


def _shortened(task: Task, count: int) -> Task:
    limit = max(count, 2)  # a filter with a limit of 1 reads its page in another way
    filters = tuple(replace(one, limit=min(one.limit or limit, limit), urls=one.urls[:count]) for one in task.filters)
    return replace(task, filters=filters, database=None)


def _first_records(store: TaskStore, task: Task, count: int) -> list[RecordView]:
    if not task.filters:
        for url, changed_at in store.pages.changes()[:count]:
            Settler(task, store).note_page(url, changed_at)
    records = sorted(store.records.each(task.id), key=lambda record: (record.root_id, record.parent_id, record.id))
    by_leaf = [[record for record in records if record.filter == leaf][:count] for leaf in leaves(task)]
    return [view_of(store, record) for chosen in by_leaf for record in chosen]
