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
    _check_inside(path, folder, "the task file")
    return parse_restricted(read_task_file(path), path, folder)


def parse_restricted(text: str, path: Path, folder: Path) -> list[Task]:
    tasks = parse_tasks(text, path)
    for task in tasks:
        check_restricted(task, folder)
    return tasks


def check_restricted(task: Task, folder: Path) -> None:
    """Refuses a task that names code, reads a foreign variable, or touches a file outside `folder`."""
    if any(part and part.class_name for part in (*task.filters, task.database)):
        raise UserError(f"task {task.id} names a <class>, which can be run only from the command line")
    for name in REFERENCE.findall(task_xml(task)):
        if not name.strip().startswith(VARIABLE_PREFIX):
            raise UserError(
                f"task {task.id} reads the variable {name}; here its name must start with {VARIABLE_PREFIX}"
            )
    _check_topic(task, folder)
    if task.database:
        _check_database(task, task.database, folder)


def _check_topic(task: Task, folder: Path) -> None:
    topic = task.topic
    index = topic.search.partition(":")[2].strip() if topic.search.lower().startswith("index") else ""
    if "://" in index:
        raise UserError(f"task {task.id} may search only a crawl in {folder}")
    lists = [url for one in task.filters for url in one.urls if url.startswith(LIST)]
    for text in filter(None, (topic.keywords, topic.seeds, index, *lists)):
        path = os.path.expanduser(located(task, text))  # noqa: PTH111 - pathlib raises on an unknown user
        _check_inside(Path(path) if os.path.exists(path) else task.folder / path, folder, text)  # noqa: PTH110
    if topic.seeds and any(url.startswith("file:") for url in read_seeds(located(task, topic.seeds))):
        raise UserError(f"task {task.id} may have only web addresses as its seeds")


def _check_database(task: Task, database: TaskDatabase, folder: Path) -> None:
    url = database_url(replace(database, password=""), task.folder)
    if url.drivername not in _DRIVERS:
        raise UserError(f"task {task.id} names a database driver; here only sqlite, postgresql and mysql are allowed")
    if url.drivername == "sqlite":
        file = Path(url.database or "")
        _check_inside(file, folder, "the SQLite file")
        if file.resolve().name.lower().startswith("crawl.db"):
            raise UserError(f"task {task.id} may not publish into a crawl's own database")
    elif not re.fullmatch(r"[\w.:-]+", url.host or "") or not url.username:
        raise UserError(f"task {task.id} must name its database's host and user")
    is_passwordless = url.get_backend_name() == "postgresql" and not (url.password or database.password.strip())
    if is_passwordless and os.environ.get("PGPASSWORD"):  # which the driver would send to whatever host is named
        raise UserError(f"task {task.id} must give its database's password")
    if (authority := url.query.get("ssl_ca", certifi.where())) != certifi.where():
        _check_inside(Path(str(authority)), folder, "serverSslCert")
    if options := set(url.query) - _OPTIONS:
        raise UserError(f"task {task.id} uses the database option {min(options)}, which is not allowed here")
    for statement in map(parse_statement, database.statements):
        is_allowed = _CREATES.match(statement.sql) if statement.verb == "create" else statement.verb in _VERBS
        if not is_allowed or _READS_FILES.search(statement.sql):
            raise UserError(f"task {task.id} may here only write rows, and create tables and indexes")


def _check_inside(path: Path, folder: Path, name: str) -> None:
    if not Path(os.path.realpath(path)).is_relative_to(folder.resolve()):
        raise UserError(Message("{name} lies outside {folder}", name=name, folder=folder))
