"""The two interfaces for a user's own classes, and how a task finds them."""

import sys
from collections.abc import Iterable, Mapping
from importlib import import_module
from itertools import islice
from typing import Any, Protocol

from topicspider.errors import UserError
from topicspider.tasks.run.matches import Match, crop
from topicspider.tasks.run.page import TaskPage, Unusable
from topicspider.tasks.run.rows import Row
from topicspider.tasks.spec.model import Filter, Key, Task
from topicspider.wording.messages import Message
from topicspider.wording.reasons import Reason


class RecordReader(Protocol):
    """A filter's <class>. It is made once a run, without arguments."""

    def read(self, page: TaskPage) -> Iterable[Mapping[str, object]]:
        """The page's records, each from key id to value."""


class Publisher(Protocol):
    """A database's <class>. It is made with the task's `TaskDatabase`, whose secrets are filled in."""

    def publish(self, values: Mapping[str, str | None]) -> None:
        """Delivers one record, given from FILTER.KEY to value. If this raises, the record stays in the outbox."""


class OwnFilter:
    def __init__(self, task: Task, one: Filter) -> None:
        self.filter = one
        self.reader: RecordReader = make_instance(task, one.class_name, "read")

    def rows(self, page: TaskPage) -> list[Row]:
        try:
            records = islice(self.reader.read(page), self.filter.limit)
            lowered = [{key.lower(): value for key, value in record.items()} for record in records]
        except Exception as error:
            raise Unusable(Reason("class_error", name=self.filter.class_name, error=describe(error))) from None
        return [{key.id: _match(key, record.get(key.id)) for key in self.filter.keys} for record in lowered]


def _match(key: Key, value: object) -> Match | None:
    if value is None:
        return None
    return crop(Match(markup=str(value)) if key.format == "html" else Match(plain=str(value)), key.crops)


def make_instance(task: Task, class_name: str, method: str, *arguments: object) -> Any:
    """The class's module is installed, or lies beside the task file."""
    module, _, name = class_name.rpartition(".")
    if str(task.folder) not in sys.path:
        sys.path.append(str(task.folder))
    try:
        found = getattr(import_module(module), name)
        if not isinstance(found, type) or not callable(getattr(found, method, None)):
            raise UserError(Message("it is not a class with a {method}() method", method=method))
        return found(*arguments)
    except Exception as error:
        raise UserError(
            Message(
                "task {task} cannot use {class_name}: {cause}",
                task=task.id,
                class_name=class_name,
                cause=error if isinstance(error, UserError) else describe(error),
            )
        ) from None


def describe(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())
