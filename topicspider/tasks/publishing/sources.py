"""Finds the tasks that say where a crawl is published."""

import re
from pathlib import Path

from topicspider.errors import UserError
from topicspider.store.tasks import TaskStore
from topicspider.tasks.spec.loader import choose_tasks, load_tasks
from topicspider.tasks.spec.model import KEPT, Task, TaskDatabase
from topicspider.tasks.spec.steps import digest, steps_by_filter
from topicspider.wording.messages import Message


def page_task(url: str) -> Task:
    """A task that keeps a row for each kept page in the table `pages`."""
    place = url.rpartition("@")[2].partition("?")[0].rpartition("//")[2]  # without any password
    return Task(f"pages-{digest(place)[:6]}", database=TaskDatabase(url, table="pages"))


def load_page_tasks(file_or_url: str) -> list[Task]:
    tasks = _load(file_or_url)
    for task in tasks:
        check_publishes_pages(task)
    return tasks


def tasks_to_publish(store: TaskStore, file: str | None, task_id: str | None) -> list[Task]:
    """The tasks in `file`, or else those that have run in this crawl, read from their files anew."""
    known = store.files()
    if file:
        tasks = _load(file)
    else:
        files = {name: path for name, path in known.items() if path}
        files = {name: path for name, path in files.items() if Path(path).exists()} or files  # others were deleted
        tasks = [task for name, path in files.items() for task in choose_tasks(load_tasks(path), name)]
    if not tasks:
        raise UserError(Message("no task has run in this crawl: name a task file or a database URL to publish to"))
    tasks = [task for task in choose_tasks(tasks, task_id) if task.id in known or KEPT in steps_by_filter(task)]
    if not tasks:
        raise UserError(Message("no task in {file} has run in this crawl, and none publishes kept pages", file=file))
    for task in tasks:
        store.note_file(task.id, task.path)
    return [task for task in tasks if task.database] or tasks


def check_publishes_pages(task: Task) -> None:
    if KEPT not in steps_by_filter(task):
        raise UserError(
            Message("task {task} has no statement that uses a kept page's fields, such as ${{page.url}}", task=task.id)
        )


def _load(file_or_url: str) -> list[Task]:
    is_url = re.match(r"jdbc:|[\w+]+://|\$\{env:", str(file_or_url), re.IGNORECASE)
    return [page_task(file_or_url)] if is_url else load_tasks(file_or_url)
