"""Reads a task's schedule, login and database from a form. A saved password is never sent back to the browser."""

import re
from dataclasses import replace
from urllib.parse import unquote

from flask import request

from topicspider.analysis.urls import origin_of
from topicspider.analysis.urls.seeds import typed_url
from topicspider.console.context import typed
from topicspider.console.forms.entries import digest
from topicspider.console.language import _
from topicspider.errors import UserError
from topicspider.store import printable
from topicspider.tasks.induce import with_database
from topicspider.tasks.publishing.sources import page_task
from topicspider.tasks.spec.model import REFERENCE, Key, Locator, Task, TaskDatabase, TaskLogin
from topicspider.tasks.spec.schedule import trigger_for
from topicspider.tasks.spec.writer import task_xml
from topicspider.wording.messages import words_of

_HIDDEN = "********"
_PASSWORD_IN_URL = re.compile(r"://[^:/@]*:(.*)@|[?&]password=([^&#]*)")
_FILE_NAME = re.compile(r"\w[\w -]{0,79}(?P<suffix>\.(?:db|sqlite3?))?")
_SERVER = re.compile(r"(jdbc:)?(postgres|mysql|mariadb)", re.IGNORECASE)
_TABLE = re.compile(r"CREATE TABLE IF NOT EXISTS ([\w.]+) ")


def typed_schedule() -> str:
    choice = typed("schedule")
    autotime = typed(choice) if choice in ("minutes", "daily", "cron") else "-1"
    try:
        if trigger_for(autotime) is None and autotime != "-1":
            raise UserError(_("Say when the task should run."))
    except ValueError as error:
        raise UserError(words_of(error)) from None
    return autotime


def schedule_kind(autotime: str) -> str:
    forms = {"never": r"-1|", "minutes": r"[\d.,]+", "daily": r"\d\d:\d\d"}
    return next((kind for kind, form in forms.items() if re.fullmatch(form, autotime)), "cron")


def typed_login(saved: TaskLogin | None) -> TaskLogin | None:
    if not typed("login"):
        return None
    url, password = typed_url(typed("login")), request.form.get("password", "")
    is_same_site = saved and origin_of(url) == origin_of(saved.url)
    is_same_user = saved and is_same_site and typed("username") == saved.username
    _refuse_variables(password, "" if is_same_user else typed("username"))
    if saved and is_same_site and not password:  # it never follows to another site
        password = saved.password
    if not typed("username") or not password.strip():  # the file would have none, and TOPIC_PASSWORD would be sent
        raise UserError(_("A login needs a user name and a password."))
    return TaskLogin(url, typed("username"), password)


def typed_database(task: Task) -> TaskDatabase | None:
    if not (url := typed("database")):
        return None
    saved, password = task.database, request.form.get("database_password", "")
    _refuse_variables(password)
    if saved and url == database_address(saved):
        database = replace(saved, password=password or saved.password)
    else:
        database = _new_database(url, password)
    is_own = saved and not table_of(task)  # statements that a person wrote stay as they are
    statements = saved.statements if saved and is_own else statements_for(task, database.url, typed("table"))
    return replace(database, statements=statements, review="review" in request.form)


def statements_for(task: Task, url: str, table: str) -> tuple[str, ...]:
    """They make the table, and write a row for each record or kept page."""
    table = table or "records"
    if not task.filters:
        pages = page_task(url, table).database
        assert pages
        create, insert = pages.statements
        return create, f"DELETE FROM {table} WHERE url = ${{page.url}}", insert  # a page sent again replaces its row
    *others, last = task.filters
    if not last.key("associates"):
        last = replace(last, keys=(*last.keys, Key("associates", Locator())))
    records = with_database(replace(task, filters=(*others, last)), url, table).database
    assert records
    return records.statements


def table_of(task: Task) -> str | None:
    """The table, if the task's statements are just those that `statements_for` writes."""
    database = task.database
    named = _TABLE.match(database.statements[0]) if database and database.statements else None
    is_ours = database and named and database.statements == statements_for(task, database.url, named[1])
    return named[1] if named and is_ours else None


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
