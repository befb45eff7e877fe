"""Turns URLs and keywords into a task file."""

import re
from collections.abc import Sequence
from pathlib import Path

from topicspider.errors import UserError
from topicspider.tasks.spec.model import Task, Topic
from topicspider.tasks.spec.writer import task_xml


def write_seeded_task(path: Path, urls: Sequence[str], keywords: str) -> Task:
    """A topic crawl of the sites of `urls`. `keywords` is a typed list, or a file's absolute path."""
    name = re.sub(r"[^\w-]+", "-", path.stem).strip("-").lower() or "task"
    task = Task(name, topic=Topic(keywords=keywords, seeds="\n".join(urls)))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(task_xml(task))
    except FileExistsError:
        raise UserError(f"{path} exists already: name another file") from None
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
    return task


def anchored(keywords: str) -> str:
    """A keyword file by its absolute path, since a task's paths start from its own folder."""
    try:
        path = Path(keywords.strip()).expanduser()
        return str(path.resolve()) if path.is_file() else keywords
    except (OSError, RuntimeError):  # a long list is no valid file name
        return keywords
