"""What a task file says in place of the topic spider's arguments."""

import os
from dataclasses import asdict, replace

from topicspider.analysis.urls.lists import list_path
from topicspider.analysis.urls.seeds import read_seeds
from topicspider.errors import UserError
from topicspider.tasks.spec.model import LIST, Task, reveal
from topicspider.wording.messages import Message


def crawl_arguments(tasks: list[Task]) -> dict[str, object]:
    """Tasks that run together share one crawl, so they must agree on these. `password` is for the login."""
    first, *others = tasks
    arguments = _arguments(first)
    for other in others:
        if _arguments(other) != arguments:
            raise UserError(
                Message(
                    "the tasks {id} and {other_id} differ in login or topic: run each with -a id=ID",
                    id=first.id,
                    other_id=other.id,
                )
            )
    return arguments


def with_lists(task: Task) -> Task:
    """The task with the addresses of each URL list in place of its name."""
    filters = []
    for one in task.filters:
        urls = [url for entry in one.urls for url in (_listed(task, entry) if entry.startswith(LIST) else [entry])]
        filters.append(replace(one, urls=tuple(dict.fromkeys(urls))))
    return replace(task, filters=tuple(filters))


def located(task: Task, text: str) -> str:
    """A path starts at the task's folder; anything else stays as it is."""
    if text.startswith(LIST):
        paths = [list_path(text.removeprefix(LIST), folder) for folder in (task.folder, task.folder.parent, ".")]
        if found := next((path for path in paths if path.is_file()), None):
            return str(found)
        raise UserError(Message("task {task} reads {text}, but there is no such URL list", task=task.id, text=text))
    return str(task.folder / text) if text and os.path.exists(task.folder / text) else text  # noqa: PTH110


def _listed(task: Task, name: str) -> list[str]:
    return [url for url in read_seeds(located(task, name)) if url.startswith("http")]


def _arguments(task: Task) -> dict[str, object]:
    topic = task.topic
    topic = replace(topic, keywords=located(task, topic.keywords), seeds=located(task, topic.seeds))
    if topic.search.lower().startswith("index:"):
        topic = replace(topic, search="index:" + located(task, topic.search.partition(":")[2]))
    arguments: dict[str, object] = {name: value for name, value in asdict(topic).items() if value}
    if topic.is_given or topic.seeds or topic.search:
        arguments |= {"allow": list(task.rules.allow), "deny": list(task.rules.deny)}
        arguments.setdefault("revisit", "0s")
    if login := task.login:
        arguments |= {"login": login.url, "username": reveal(login.username), "password": reveal(login.password)}
    return arguments
