"""Reads a task's schedule, login and database from a form. A saved password is never sent back to the browser."""

import re
from dataclasses import replace
from urllib.parse import unquote

from flask import request

from topicspider.analysis.urls import origin_of
from topicspider.analysis.urls.seeds import typed_url
from topicspider.console.context import typed, workspace
from topicspider.console.failures import naming
from topicspider.console.forms.entries import digest
from topicspider.console.language import _
from topicspider.errors import UserError
from topicspider.store import printable
from topicspider.tasks.publishing.destination import try_database
from topicspider.tasks.spec.model import REFERENCE, Task, TaskDatabase, TaskLogin, TopicArguments
from topicspider.tasks.spec.restricted import check_restricted
from topicspider.tasks.spec.schedule import trigger_for
from topicspider.tasks.spec.tables import check_table_name, table_of
from topicspider.tasks.spec.writer import task_xml

_HIDDEN = "********"
_PASSWORD_IN_URL = re.compile(r"://[^:/@]*:(.*)@|[?&]password=([^&#]*)")
_FILE_NAME = re.compile(r"\w[\w -]{0,79}(?P<suffix>\.(?:db|sqlite3?))?")
_SERVER = re.compile(r"(jdbc:)?(postgres|mysql|mariadb)", re.IGNORECASE)


def typed_name(task: Task) -> str:
    name = " ".join(typed("name").split()) if "name" in request.form else task.name
    return "" if name == task.id else name


def typed_schedule() -> str:
    choice = typed("schedule")
    autotime = typed(choice) if choice in ("minutes", "daily", "cron") else "-1"
    with naming(_("Schedule"), choice):
        if trigger_for(autotime) is None and autotime != "-1":
            raise UserError(_("Say when the task should run."))
    return autotime


def schedule_kind(autotime: str) -> str:
    forms = {"never": r"-1|", "minutes": r"[\d.,]+", "daily": r"\d\d:\d\d"}
    return next((kind for kind, form in forms.items() if re.fullmatch(form, autotime)), "cron")


def typed_login(saved: TaskLogin | None) -> TaskLogin | None:
    if not typed("login"):
        return None
    with naming(_("Address of the login page"), "login"):
        url = typed_url(typed("login"))
    password = request.form.get("password", "")
    is_same_site = saved and origin_of(url) == origin_of(saved.url)
    is_same_user = saved and is_same_site and typed("username") == saved.username
    _refuse_variables(password, "" if is_same_user else typed("username"))
    if saved and is_same_site and not password:  # it never follows to another site
        password = saved.password
    if not typed("username") or not password.strip():  # the file would have none, and TOPIC_PASSWORD would be sent
        raise UserError(_("A login needs a user name and a password."))
    return TaskLogin(url, typed("username"), password)


def typed_rendering(saved: TopicArguments) -> TopicArguments:
    is_on = saved.render not in ("", "never")
    return saved if is_on == ("render" in request.form) else replace(saved, render="" if is_on else "always")


def typed_database(task: Task) -> TaskDatabase | None:
    if not (url := typed("database")):
        return None
    saved, password = task.database, request.form.get("database_password", "")
    with naming(_("Database password"), "database_password"):
        _refuse_variables(password)
    if saved and url == database_address(saved):
        database = replace(saved, password=password or saved.password)
    else:
        with naming(_("Database"), "database"):
            database = _new_database(url, password)
    database = replace(database, review="review" in request.form)
    if saved and not table_of(task):  # statements that a person wrote stay as they are
        return replace(database, statements=saved.statements)
    with naming(_("Table"), "table"):
        check_table_name(table := typed("table") or ("records" if task.filters else "pages"))
    return replace(database, statements=(), table=table)


def check_database(task: Task) -> Task:
    """Returns the task if its database lets it in."""
    with naming(_("Database"), "database"):
        check_restricted(task, workspace().folder)
        task.folder.mkdir(exist_ok=True)
        try_database(task)
    return task


def database_address(database: TaskDatabase | None) -> str:
    return printable(database.url).removeprefix("sqlite:///") if database else ""


def shown_xml(task: Task) -> str:
    if task.login:
        task = replace(task, login=replace(task.login, password=task.login.password and _HIDDEN))
    if database := task.database:
        hidden = replace(database, url=printable(database.url), password=database.password and _HIDDEN)
        task = replace(task, database=hidden)
    return task_xml(replace(task, topic=replace(task.topic, search=printable(task.topic.search))))


def version_of(task: Task) -> str:
    return digest(shown_xml(task))


def _new_database(url: str, password: str) -> TaskDatabase:
    """Elsewhere or under another name, a SQLite file could be taken for a program or for settings."""
    if named := _FILE_NAME.fullmatch(url):
        return TaskDatabase(f"sqlite:///{url}" if named["suffix"] else f"sqlite:///{url}.db")
    if not _SERVER.match(url):
        raise UserError(_("Give a file name such as records.db, or the address of a PostgreSQL or MySQL database."))
    if in_url := _PASSWORD_IN_URL.search(url):
        password = password or unquote(in_url[1] or in_url[2] or "")
    _refuse_variables(url, password)
    return TaskDatabase(printable(url), password=password)


def _refuse_variables(*texts: str) -> None:
    """Whoever may choose both a variable and the server that gets it can read any secret."""
    if any(REFERENCE.search(text) for text in texts):
        raise UserError(_("A variable can be named only in the task's file."))
