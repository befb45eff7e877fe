"""Reads a task file, and refuses a faulty one with its file, line and cause."""

import re
from dataclasses import fields, replace
from pathlib import Path

from w3lib.encoding import html_body_declared_encoding

from topicspider.analysis.formats.textfiles import read_text
from topicspider.errors import UserError
from topicspider.tasks.spec.elements import Element, parse_elements
from topicspider.tasks.spec.filter_loader import read_address, read_class, read_filter, read_flag, read_id
from topicspider.tasks.spec.model import KEPT, Task, TaskDatabase, TaskLogin, TaskUrlRules, TopicArguments
from topicspider.tasks.spec.schedule import trigger_for
from topicspider.tasks.spec.statements import check_name, parse_statement, tips_of
from topicspider.tasks.spec.tables import check_table_name, columns_of
from topicspider.wording.messages import Message

_TOPIC_TAGS = [field.name for field in fields(TopicArguments)]


def load_tasks(path: Path | str) -> list[Task]:
    return parse_tasks(read_task_file(path), path)


def read_task_file(path: Path | str) -> str:
    """A few Chinese characters are too few to guess from, so the declared encoding counts, unless the file is UTF-8."""
    text = read_text(path)
    content = Path(path).read_bytes() if Path(path).is_file() else b""
    declared = html_body_declared_encoding(content.lstrip())
    if declared and not declared.startswith("utf") and content != content.decode("utf-8", "ignore").encode():
        return content.decode(declared, "replace").replace("\r\n", "\n")
    return text


def parse_tasks(text: str, path: Path | str) -> list[Task]:
    """The tasks that the file `path` would hold with this text."""
    root = parse_elements(text, str(path))
    if root.tag == "tasks":
        root.expect("task")
    elif root.tag != "task":
        root.refuse(Message("unknown tag <{tag}>: a task file holds <task> or <tasks>", tag=root.tag))
    tasks: dict[str, Task] = {}
    for element in root.children if root.tag == "tasks" else [root]:
        task = _task(element, Path(path).absolute())
        if task.id in tasks:
            element.at("id").refuse(Message("there is a second task {task}", task=task.id))
        tasks[task.id] = task
    return list(tasks.values()) or root.refuse(Message("<tasks> holds no <task>"))


def choose_tasks(tasks: list[Task], task_id: str | None) -> list[Task]:
    """The task with this id, or all of them if none is named."""
    chosen = [task for task in tasks if not task_id or task.id == task_id.lower()]
    if not chosen:
        raise UserError(
            Message(
                "there is no task {task_id}; the file holds {names}",
                task_id=task_id,
                names=", ".join(task.id for task in tasks),
            )
        )
    return chosen


def _task(element: Element, path: Path) -> Task:
    element.expect("id", "name", "autotime", "filters", "database", "hashcode", "login", "urlrules", *_TOPIC_TAGS)
    filters = element.listed("filters", "filter")
    task = Task(
        read_id(element),
        tuple(read_filter(child) for child in filters),
        autotime=_autotime(element),
        login=_login(element.one("login")),
        rules=_rules(element.one("urlrules")),
        topic=TopicArguments(**{tag: element.value(tag) for tag in _TOPIC_TAGS}),
        path=path,
        name=element.value("name"),
    )
    _check_tree(task, filters)
    return replace(task, database=_database(task, element.one("database")), hashcode=_hashcode(task, element))


def _autotime(element: Element) -> str:
    text = element.value("autotime") or "-1"
    try:
        trigger_for(text)
    except ValueError as error:
        element.at("autotime").refuse(error)
    return text


def _check_tree(task: Task, elements: list[Element]) -> None:
    for one, element in zip(task.filters, elements, strict=True):
        if task.filter(one.id) is not one:
            element.at("id").refuse(Message("there is a second filter {filter}", filter=one.id))
        if one.id == KEPT and task.topic.is_given:
            element.at("id").refuse(
                Message("in a task with keywords, the id {kept} stands for the kept pages", kept=KEPT)
            )
        if not one.source or (one.source == f"{KEPT}.url" and task.topic.is_given):
            continue
        parent = task.filter(one.parent)
        if parent is None:
            element.at("in").refuse(
                Message("unknown input {source}: there is no filter {parent}", source=one.source, parent=one.parent)
            )
        if parent.key(one.source_key) is None:
            element.at("in").refuse(
                Message(
                    "unknown input {source}: filter {filter} has no key {source_key}",
                    source=one.source,
                    filter=parent.id,
                    source_key=one.source_key,
                )
            )
        lineage = task.lineage(one.id)
        top = task.filter(lineage[0])
        if top and top.parent == one.id:
            element.at("in").refuse(Message("the inputs form a cycle: {names}", names=" -> ".join([one.id, *lineage])))


def _database(task: Task, element: Element | None) -> TaskDatabase | None:
    if element is None:
        return None
    element.expect("url", "driver", "username", "password", "sqls", "table", "review", "class")
    statements = element.listed("sqls", "sql")
    for child in statements:
        try:
            tips_of(task, parse_statement(child.leaf().text).names)
        except ValueError as error:
            child.refuse(error)
    class_name = read_class(element)
    if table := element.value("table"):
        if statements or class_name:
            element.at("table").refuse(Message("<table> stands in place of <sqls> and <class>: give only one of them"))
        try:
            check_table_name(table)
            columns_of(task)
        except (UserError, ValueError) as error:
            element.at("table").refuse(error)
    elif not class_name and not any(parse_statement(child.text).names for child in statements):
        element.refuse(
            Message("<database> needs <sqls> with a statement that uses ${{FILTER.KEY}}, a <table>, or a <class>")
        )
    return TaskDatabase(
        element.value("url") if class_name else element.required("url"),
        tuple(child.text for child in statements),
        element.value("driver"),
        element.value("username"),
        element.value("password"),
        read_flag(element, "review"),
        class_name,
        table,
    )


def _hashcode(task: Task, parent: Element) -> tuple[str, ...]:
    element = parent.one("hashcode")
    if element is None:
        return ()
    if element.children:
        element.expect("key")
    text = " ".join([element.text, *(child.leaf().text for child in element.children)])
    names = []
    for name in re.findall(r"[\w.-]+", text.lower()):
        owners = [one.id for one in task.filters if one.key(name)]
        names.append(f"{owners[0]}.{name}" if len(owners) == 1 else name)
        try:
            check_name(task, names[-1])
        except ValueError as error:
            element.refuse(error)
    return tuple(names)


def _login(element: Element | None) -> TaskLogin | None:
    if element is None:
        return None
    element.expect("url", "username", "password")
    element.required("url")
    return TaskLogin(read_address(element.at("url")), element.required("username"), element.value("password"))


def _rules(element: Element | None) -> TaskUrlRules:
    if element is None:
        return TaskUrlRules()
    element.expect("allow", "deny")
    for child in element.children:
        try:
            re.compile(child.leaf().text or child.refuse(Message("<{tag}> is empty", tag=child.tag)))
        except re.error as error:
            child.refuse(Message("bad regular expression {text!r}: {cause}", text=child.text, cause=error))
    return TaskUrlRules(*(tuple(child.text for child in element.all(tag)) for tag in ("allow", "deny")))
