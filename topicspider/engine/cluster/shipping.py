"""Turns a crawl's arguments into ones that a node can use: it sees none of our files, and it logs what it is sent."""

import re
from collections.abc import Mapping
from dataclasses import replace

from topicspider.analysis.relevance.keywords import format_keywords, read_keywords
from topicspider.engine.arguments import parse_arguments, parse_seeds
from topicspider.errors import UserError
from topicspider.store import is_shared, printable
from topicspider.tasks.spec.crawl_arguments import located, with_lists
from topicspider.tasks.spec.loader import choose_tasks, load_tasks
from topicspider.tasks.spec.model import Task
from topicspider.tasks.spec.writer import tasks_xml

MAX_ARGUMENT_BYTES = 120_000  # Linux passes no argument above 128 KiB

_LOCAL_FILES = ("examples", "counterexamples", "logins", "cookies", "publish")
_URL_PASSWORD = re.compile(r"://[^/@\s:]*:(?!\$\{env:)[^/@\s]+@|[?&;]password=(?!\$\{env:)", re.IGNORECASE)


def for_nodes(arguments: Mapping[str, str]) -> dict[str, str]:
    if not is_shared(arguments.get("out", "")):
        raise UserError("workers share a crawl through PostgreSQL: give -a out=postgresql://host/database")
    parse_arguments(arguments)
    if local := next((name for name in _LOCAL_FILES if arguments.get(name)), None):
        raise UserError(f"{local} names files that the nodes cannot read: set it in a spider of the deployed project")
    shipped = _with_files_read(arguments) | {"out": printable(arguments["out"])}
    if "file" in shipped:
        shipped["xml"] = _task_text(shipped.pop("file"), shipped.get("id"))
    for name, value in shipped.items():
        if _URL_PASSWORD.search(value):
            raise UserError(f"{name} holds a password, which scrapyd would log: set it on the nodes instead")
        if len(value.encode()) > MAX_ARGUMENT_BYTES:
            raise UserError(f"{name} is too long to send: first crawl it from here with -a max_pages=1, then omit it")
    return shipped


def _with_files_read(arguments: Mapping[str, str]) -> dict[str, str]:
    shipped = dict(arguments)
    if shipped.get("seeds"):
        seeds = parse_seeds(shipped["seeds"])
        if any(seed.startswith("file:") for seed in seeds):
            raise UserError("the nodes cannot read saved pages on this machine: give web addresses as seeds")
        shipped["seeds"] = "\n".join(seeds)
    if shipped.get("keywords"):
        shipped["keywords"] = format_keywords(read_keywords(shipped["keywords"]))
    return shipped


def _task_text(file: str, task_id: str | None) -> str:
    return tasks_xml([_self_contained(task) for task in choose_tasks(load_tasks(file), task_id)])


def _self_contained(task: Task) -> Task:
    for secret in (task.login and task.login.password, task.database and task.database.password):
        if secret and "${env:" not in secret:
            raise UserError(f"task {task.id} holds a password, which scrapyd would log: write ${{env:NAME}}")
    if task.database and re.match(r"(jdbc:)?sqlite", task.database.url, re.IGNORECASE):
        raise UserError(f"task {task.id} publishes to an SQLite file, which nodes cannot share: use a database server")
    topic = {name: located(task, getattr(task.topic, name)) for name in ("seeds", "keywords")}
    return replace(with_lists(task), topic=replace(task.topic, **_with_files_read(topic)))
