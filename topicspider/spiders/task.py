"""Runs the tasks of an XML file on the topic spider's engine."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy.settings import BaseSettings

from topicspider.engine.plan import Plan
from topicspider.errors import UserError
from topicspider.spiders.topic import TopicSpider
from topicspider.wording.messages import Message

if TYPE_CHECKING:
    from topicspider.tasks.spec.model import Task

_DEFAULTS = {
    "TOPIC_FILE_MAXSIZE": 100 * 2**20,
    "TOPIC_FILE_TIMEOUT": 300,
    "TOPIC_FILES_STORE": "",
    "TOPIC_FILES_PREFIX": "files/",
}


class TaskSpider(TopicSpider):
    name = "task"

    file: Any = None
    xml: Any = None  # the file's text, for a worker that cannot see the file
    id: Any = None  # one of the file's tasks

    tasks: list[Task]

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        settings.setdict(_DEFAULTS, "addon")
        super().update_settings(settings)
        settings["ITEM_PIPELINES_BASE"]["topicspider.pipelines.tasks.TaskPipeline"] = 810
        settings["DOWNLOADER_MIDDLEWARES_BASE"]["topicspider.middlewares.downloader.tasks.TaskRequests"] = 35

    def load_tasks(self) -> list[Task]:
        from topicspider.tasks.spec.loader import choose_tasks, load_tasks, parse_tasks

        if self.xml:
            return choose_tasks(parse_tasks(self.xml, self.file or "task.xml"), self.id)
        if not self.file and not Path("RDF.xml").is_file():
            raise UserError(Message("no task file: give -a file=RDF.xml"))
        return choose_tasks(load_tasks(Path(self.file or "RDF.xml").expanduser()), self.id)

    def _make_plan(self) -> Plan:
        from topicspider.tasks.spec.crawl_arguments import crawl_arguments, with_lists
        from topicspider.tasks.spec.model import TaskUrlRules

        if self.publish:
            raise UserError(
                Message("a task publishes by its own <database>; publish is an argument of the topic spider")
            )
        self.tasks = [with_lists(task) for task in self.load_tasks()]
        overrides_rules = self.allow is not None or self.deny is not None
        arguments = crawl_arguments(self.tasks)
        if password := arguments.pop("password", None):
            os.environ["TOPIC_PASSWORD"] = str(password)
        for name, value in arguments.items():
            if getattr(self, name) is None:
                setattr(self, name, value)
        starts = [url for task in self.tasks for root in task.roots for url in root.urls]
        if not (starts or self.seeds or self.search):
            raise UserError(
                Message(
                    "task {task} has nothing to read: give it <filters>, <seeds> or <search>", task=self.tasks[0].id
                )
            )
        self.follows_links = bool(self.about or self.keywords or self.seeds or self.search)
        if not self.follows_links:
            self.max_pages = self.max_pages or 0
        self.out = self.out or str(Path("crawls", self.tasks[0].id))
        plan = super()._make_plan()
        if overrides_rules:
            rules = TaskUrlRules(tuple(plan.rules["allow"]), tuple(plan.rules["deny"]))
            self.tasks = [replace(task, rules=rules) for task in self.tasks]
        return replace(plan, seeds=list(dict.fromkeys(plan.seeds + starts)), task_starts=tuple(starts))
