"""Writes a task as the XML that the loader reads, and makes a task file of URLs and keywords."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from xml.sax.saxutils import escape

from topicspider.errors import UserError
from topicspider.tasks.spec.model import Cascade, Filter, Key, Locator, Paging, Task, TaskDatabase, TopicArguments
from topicspider.wording.messages import Message

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
_SHORT_LINE = 90

Lines = list[str]


def task_xml(task: Task) -> str:
    return "\n".join([_DECLARATION, *_task(task), ""])


def tasks_xml(tasks: list[Task]) -> str:
    if len(tasks) == 1:
        return task_xml(tasks[0])
    return "\n".join([_DECLARATION, *_group("tasks", *map(_task, tasks)), ""])


def _task(task: Task) -> Lines:
    allow = [_leaf("allow", pattern) for pattern in task.rules.allow]
    deny = [_leaf("deny", pattern) for pattern in task.rules.deny]
    return _group(
        "task",
        _leaf("id", task.id),
        _leaf("name", task.name),
        _leaf("autotime", task.autotime),
        _leaves(asdict(task.topic)),
        _group("login", _leaves(asdict(task.login))) if task.login else [],
        _group("urlrules", *allow, *deny),
        _group("filters", *map(_filter, task.filters)),
        _database(task.database) if task.database else [],
        _leaf("hashcode", ", ".join(task.hashcode)),
    )


def _filter(one: Filter) -> Lines:
    return _group(
        "filter",
        _leaf("id", one.id),
        *(_leaf("in", address) for address in (*one.urls, one.source)),
        _leaf("time", one.limit),
        _leaf("class", one.class_name),
        _place("row", one.row),
        _paging(one.paging),
        _group("keys", *map(_key, one.keys)),
    )


def _key(key: Key) -> Lines:
    usual_format = "html" if key.cascade and not key.locator.field else "text"
    return _group(
        "key",
        _leaf("id", key.id),
        _leaves(asdict(key.locator)),
        _leaf("format", key.format) if key.format != usual_format else [],
        ["<default/>"] if key.default == "" else _leaf("default", key.default),
        *(_place("crop", crop) for crop in key.crops),
        _cascade(key.cascade) if key.cascade else [],
    )


def _cascade(cascade: Cascade) -> Lines:
    files = [f"<{kind}/>" for kind in cascade.files]
    return _group("cascade", files, _paging(cascade.pages), _place("related", cascade.related))


def _paging(paging: Paging | None) -> Lines:
    return _group("page", _leaf("count", paging.count), _leaves(asdict(paging.next))) if paging else []


def _place(tag: str, locator: Locator | None) -> Lines:
    return _group(tag, _leaves(asdict(locator))) if locator else []


def _database(database: TaskDatabase) -> Lines:
    return _group(
        "database",
        _leaf("url", database.url),
        _leaf("driver", database.driver),
        _leaf("username", database.username),
        _leaf("userpassword", database.password),
        _leaf("class", database.class_name),
        _leaf("table", database.table),
        ["<review>true</review>"] if database.review else [],
        _group("sqls", *(_leaf("sql", statement) for statement in database.statements)),
    )


def _group(tag: str, *children: Lines) -> Lines:
    lines = [line for child in children for line in child]
    if not lines:
        return []
    if sum(map(len, lines)) <= _SHORT_LINE and tag in ("key", "row", "page", "crop", "related", "cascade"):
        return [f"<{tag}>{''.join(line.strip() for line in lines)}</{tag}>"]
    return [f"<{tag}>", *(f"  {line}" for line in lines), f"</{tag}>"]


def _leaves(values: dict[str, str]) -> Lines:
    return [line for tag, value in values.items() for line in _leaf(tag, value)]


def _leaf(tag: str, value: str | int | None) -> Lines:
    text = "" if value is None else str(value)
    if not text:
        return []
    if "<" in text or "&" in text or text != text.strip():
        return [f"<{tag}><![CDATA[{text.replace(']]>', ']]]]><![CDATA[>')}]]></{tag}>"]
    return [f"<{tag}>{escape(text) if ']]>' in text else text}</{tag}>"]


def write_seeded_task(path: Path, urls: Sequence[str], keywords: str, about: str = "") -> None:
    """A topic crawl of the sites of `urls`. `keywords` is a typed list, or a file's absolute path."""
    name = re.sub(r"[^\w-]+", "-", path.stem).strip("-").lower() or "task"
    write_new_task(path, Task(name, topic=TopicArguments(about=about, keywords=keywords, seeds="\n".join(urls))))


def write_new_task(path: Path, task: Task) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(task_xml(task))
    except FileExistsError:
        raise UserError(Message("{path} exists already: name another file", path=path)) from None
    except OSError as error:
        raise UserError(Message("cannot write {path}: {cause}", path=path, cause=error)) from None


def anchored(keywords: str) -> str:
    """A keyword file by its absolute path, since a task's paths start from its own folder."""
    try:
        path = Path(keywords.strip()).expanduser()
        return str(path.resolve()) if path.is_file() else keywords
    except (OSError, RuntimeError):  # a long list is no valid file name
        return keywords
