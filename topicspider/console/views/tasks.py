"""Tasks: their schedule, login and database, and their runs."""

from dataclasses import replace

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from topicspider import launch
from topicspider.console.context import came_from, typed, workspace
from topicspider.console.failures import or_again
from topicspider.console.forms import tasks as task_forms
from topicspider.console.language import _
from topicspider.console.services.draft_files import unsaved_drafts
from topicspider.console.services.starting import run_task
from topicspider.console.services.task_files import all_tasks, change_task, crawl_of, remove_task, task_or_404
from topicspider.console.services.timetable import can_stop_timetable, switch_timetable
from topicspider.console.views import pointing
from topicspider.errors import UserError
from topicspider.tasks.spec.model import Task
from topicspider.timetable import is_serving, next_start, past_runs

views = Blueprint("tasks", __name__, url_prefix="/tasks")


@views.get("/")
def index() -> str:
    tasks, faults = all_tasks()
    crawls = workspace().crawls_folder
    rows = [(task, past_runs(task.id, crawls, 1), next_start(task, crawls)) for task in tasks.values()]
    return render_template(
        "tasks.html", rows=rows, faults=faults, drafts=unsaved_drafts(), is_serving=is_serving(crawls)
    )


@views.get("/<task_id>")
def show(task_id: str) -> str:
    task, crawls = task_or_404(task_id), workspace().crawls_folder
    return render_template(
        "task.html",
        task=task,
        forms=task_forms,
        results=crawl_of(task).name if crawl_of(task) in workspace().crawls().values() else None,
        runs=past_runs(task.id, crawls, 20),
        due=next_start(task, crawls),
        is_serving=is_serving(crawls),
        can_stop_timetable=can_stop_timetable(crawls),
    )


@views.post("/<task_id>")
@or_again(show)
def save(task_id: str) -> ResponseReturnValue:
    """The screen's other buttons send its form too, so that nothing typed is lost."""
    earlier = task_or_404(task_id)
    is_changed = change_task(task_id, _as_typed) != earlier
    if is_changed or not typed("then"):
        flash(*([_("Saved.")] if is_changed else [_("Nothing was changed."), "note"]))
    if typed("then") == "run":
        return run(task_id)
    if typed("then") == "rules":
        return pointing.edit(task_id)
    if typed("then") in ("on", "off"):
        switch_timetable(workspace().crawls_folder, typed("then") == "on")
    return redirect(url_for(".show", task_id=task_id))


@views.post("/<task_id>/run")
def run(task_id: str) -> ResponseReturnValue:
    task = task_or_404(task_id)
    run_task(task, crawl_of(task))
    return redirect(url_for(".show", task_id=task_id))


@views.post("/<task_id>/stop")
def stop(task_id: str) -> ResponseReturnValue:
    launch.stop(crawl_of(task_or_404(task_id)).folder)
    return redirect(url_for(".show", task_id=task_id))


@views.post("/<task_id>/delete")
def delete(task_id: str) -> ResponseReturnValue:
    remove_task(task_id)
    return redirect(url_for(".index"))


@views.post("/.timetable")
def timetable() -> ResponseReturnValue:
    switch_timetable(workspace().crawls_folder, bool(typed("on")))
    return redirect(came_from())


def _as_typed(task: Task) -> Task:
    if typed("version") != task_forms.version_of(task):
        raise UserError(_("Someone else has changed this task meanwhile. Save again to replace their settings."))
    changed = replace(
        task,
        name=task_forms.typed_name(task),
        topic=task_forms.typed_rendering(task.topic),
        autotime=task_forms.typed_schedule(),
        login=task_forms.typed_login(task.login),
        database=task_forms.typed_database(task),
    )
    old, new = task.database, changed.database
    if new and (not old or (old.url, old.password) != (new.url, new.password)):
        task_forms.check_database(changed)
    return changed
