"""The workspace's task files. They are read and written only in the restricted form, which names no code."""

import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from flask import abort

from topicspider.console.context import store, workspace
from topicspider.console.language import _
from topicspider.console.services.workspace import Crawl, slug, write_file
from topicspider.errors import UserError
from topicspider.tasks.spec.loader import choose_tasks, read_task_file
from topicspider.tasks.spec.model import Task
from topicspider.tasks.spec.restricted import load_restricted, parse_restricted
from topicspider.tasks.spec.writer import tasks_xml
from topicspider.timetable import folder_of

_writing = threading.Lock()


def all_tasks() -> tuple[dict[str, Task], dict[str, UserError]]:
    """The tasks by id, and what is wrong with the files that cannot be used."""
    folder = workspace().folder
    tasks: dict[str, Task] = {}
    faults = {}
    for path in [*folder.glob("RDF.xml"), *sorted(folder.glob("tasks/[!.]*.[xX][mM][lL]"))]:
        try:
            tasks = {task.id: task for task in load_restricted(path, folder)} | tasks
        except UserError as error:
            faults[path.name] = error
    return dict(sorted(tasks.items())), faults


def task_or_404(task_id: str) -> Task:
    return all_tasks()[0].get(task_id) or abort(404)


def task_of(task_id: str, home: Crawl | None = None) -> Task:
    """A task that has run in this crawl. Its file may lie elsewhere, if the command line ran it."""
    file = store(home).tasks.files().get(task_id)
    if file and Path(file).is_file():
        folder = workspace().folder if Path(file).is_relative_to(workspace().folder) else Path(file).parent
        return choose_tasks(load_restricted(Path(file), folder), task_id)[0]
    if task := all_tasks()[0].get(task_id):
        return task
    raise UserError(_("The file of the task {name} is gone.", name=task_id))


def crawl_of(task: Task) -> Crawl:
    """The one that the timetable would use. It need not exist yet."""
    folder = folder_of(task.id, workspace().crawls_folder)
    known = (one for one in workspace().crawls().values() if one.folder == folder)
    return next(known, Crawl(task.id, folder, str(folder)))


def create_task(name: str, make: Callable[[str, Path], Task]) -> Task:
    """`make` is given a free id and its file. The task keeps `name` as it was typed, for people."""
    with _writing:
        task_id = workspace().free_name(name, all_tasks()[0])
        path = workspace().folder / "tasks" / f"{task_id}.xml"
        name = " ".join(name.split())
        return _write([replace(make(task_id, path), name="" if name == slug(name) else name)], path)[0]


def change_task(task_id: str, change: Callable[[Task], Task]) -> Task:
    with _writing:
        task = task_or_404(task_id)
        assert task.path
        tasks = [change(one) if one.id == task_id else one for one in load_restricted(task.path, workspace().folder)]
        if task in tasks:
            return task
        if "<!--" in (text := read_task_file(task.path)):  # writing the file anew loses its comments
            write_file(task.path.with_suffix(".xml.bak"), text, private=True)
        return choose_tasks(_write(tasks, task.path), task_id)[0]


def remove_task(task_id: str) -> None:
    """Its results stay, and so does a copy of its file."""
    with _writing:
        path = task_or_404(task_id).path
        assert path
        others = [one for one in load_restricted(path, workspace().folder) if one.id != task_id]
        write_file(path.with_suffix(".xml.bak"), read_task_file(path), private=True)
        if others:
            _write(others, path)
        else:
            path.unlink()


def _write(tasks: list[Task], path: Path) -> list[Task]:
    text = tasks_xml(tasks)
    checked = parse_restricted(text, path, workspace().folder)
    write_file(path, text, private=True)  # it may hold a password
    return checked
