"""Loads tasks that someone may write without being trusted with the machine, as in the web console."""

import os
import re
from dataclasses import replace
from pathlib import Path

import certifi

from topicspider.analysis.urls.seeds import read_seeds
from topicspider.errors import UserError
from topicspider.tasks.spec.crawl_arguments import located
from topicspider.tasks.spec.database_url import database_url
from topicspider.tasks.spec.loader import parse_tasks, read_task_file
from topicspider.tasks.spec.model import LIST, REFERENCE, Task, TaskDatabase
from topicspider.tasks.spec.statements import parse_statement
from topicspider.tasks.spec.writer import task_xml
from topicspider.wording.messages import Message

VARIABLE_PREFIX = "TOPIC_"
_DRIVERS = ("sqlite", "postgresql+psycopg", "mysql+pymysql")
# Other options name files, sockets or plug-ins.
_OPTIONS = {"charset", "connect_timeout", "sslmode", "options", "ssl_check_hostname", "ssl_ca"}
_VERBS = ("insert", "replace", "update", "delete", "merge", "with", "create")
_CREATES = re.compile(r"create\s+(table|(unique\s+)?index)\b", re.IGNORECASE)
_READS_FILES = re.compile(
    r"load_file|load_extension|outfile|dumpfile|pg_read_|pg_ls_|lo_import|lo_export", re.IGNORECASE
)


def load_restricted(path: Path, folder: Path) -> list[Task]:
    _check_inside(path, folder, Message("the task file"))
    return parse_restricted(read_task_file(path), path, folder)


def parse_restricted(text: str, path: Path, folder: Path) -> list[Task]:
    tasks = parse_tasks(text, path)
    for task in tasks:
        check_restricted(task, folder)
    return tasks


def check_restricted(task: Task, folder: Path) -> None:
    """Refuses a task that names code, reads a foreign variable, or touches a file outside `folder`."""
    if any(part and part.class_name for part in (*task.filters, task.database)):
        raise UserError(
            Message("task {task} names a <class>, which can be run only from the command line", task=task.id)
        )
    for name in REFERENCE.findall(task_xml(task)):
        if not name.strip().startswith(VARIABLE_PREFIX):
            raise UserError(
                Message(
                    "task {task} reads the variable {name}; here its name must start with {variable_prefix}",
                    task=task.id,
                    name=name,
                    variable_prefix=VARIABLE_PREFIX,
                )
            )
    _check_topic(task, folder)
    if task.database:
        _check_database(task, task.database, folder)


def _check_topic(task: Task, folder: Path) -> None:
    topic = task.topic
    index = topic.search.partition(":")[2].strip() if topic.search.lower().startswith("index") else ""
    if "://" in index:
        raise UserError(Message("task {task} may search only a crawl in {folder}", task=task.id, folder=folder))
    lists = [url for one in task.filters for url in one.urls if url.startswith(LIST)]
    for text in filter(None, (topic.keywords, topic.seeds, index, *lists)):
        path = os.path.expanduser(located(task, text))  # noqa: PTH111 - pathlib raises on an unknown user
        _check_inside(Path(path) if os.path.exists(path) else task.folder / path, folder, text)  # noqa: PTH110
    if topic.seeds and any(url.startswith("file:") for url in read_seeds(located(task, topic.seeds))):
        raise UserError(Message("task {task} may have only web addresses as its seeds", task=task.id))


def _check_database(task: Task, database: TaskDatabase, folder: Path) -> None:
    url = database_url(replace(database, password=""), task.folder)
    if url.drivername not in _DRIVERS:
        raise UserError(
            Message(
                "task {task} names a database driver; here only sqlite, postgresql and mysql are allowed", task=task.id
            )
        )
    if url.drivername == "sqlite":
        file = Path(url.database or "")
        _check_inside(file, folder, Message("the SQLite file"))
        if file.resolve().name.lower().startswith("crawl.db"):
            raise UserError(Message("task {task} may not publish into a crawl's own database", task=task.id))
    elif not re.fullmatch(r"[\w.:-]+", url.host or "") or not url.username:
        raise UserError(Message("task {task} must name its database's host and user", task=task.id))
    is_passwordless = url.get_backend_name() == "postgresql" and not (url.password or database.password.strip())
    if is_passwordless and os.environ.get("PGPASSWORD"):  # which the driver would send to whatever host is named
        raise UserError(Message("task {task} must give its database's password", task=task.id))
    if (authority := url.query.get("ssl_ca", certifi.where())) != certifi.where():
        _check_inside(Path(str(authority)), folder, "serverSslCert")
    if options := set(url.query) - _OPTIONS:
        raise UserError(
            Message(
                "task {task} uses the database option {options}, which is not allowed here",
                task=task.id,
                options=min(options),
            )
        )
    for statement in map(parse_statement, database.statements):
        is_allowed = _CREATES.match(statement.sql) if statement.verb == "create" else statement.verb in _VERBS
        if not is_allowed or _READS_FILES.search(statement.sql):
            raise UserError(
                Message("task {task} may here only write rows, and create tables and indexes", task=task.id)
            )


def _check_inside(path: Path, folder: Path, name: str) -> None:
    if not Path(os.path.realpath(path)).is_relative_to(folder.resolve()):
        raise UserError(Message("{name} lies outside {folder}", name=name, folder=folder))
