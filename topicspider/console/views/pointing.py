"""Making a task's rules by pointing at a page."""

import secrets
from dataclasses import replace

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from topicspider.analysis.urls import host_of
from topicspider.analysis.urls.seeds import typed_url
from topicspider.console.context import number, typed, workspace
from topicspider.console.failures import or_again
from topicspider.console.forms.tasks import statements_for, table_of
from topicspider.console.language import _, said
from topicspider.console.screens import inert_page
from topicspider.console.services.drafts import Draft
from topicspider.console.services.task_files import change_task, create_task, task_or_404
from topicspider.errors import UserError
from topicspider.tasks.induce import suggest_task
from topicspider.tasks.induce.pointing import numbered_html
from topicspider.tasks.spec.model import Filter, Task

views = Blueprint("pointing", __name__, url_prefix="/rules")

_MOST_DRAFTS = 20
_drafts: dict[str, Draft] = {}


@views.get("/")
def new() -> str:
    return render_template("new_task.html")


@views.post("/")
@or_again(new)
def begin() -> ResponseReturnValue:
    url = typed_url(typed("url"))
    name = host_of(url).removeprefix("www.")
    draft = Draft(Task(name, (Filter("list", (), (url,)),)), workspace().guard([url]), workspace().settings)
    draft.fetch(url)
    if "suggest" in request.form:
        try:
            draft.task = suggest_task(url, draft.fetch)
        except UserError as error:
            flash(said(error), "problem")
    return _open(draft)


@views.post("/of/<task_id>")
def edit(task_id: str) -> ResponseReturnValue:
    task = task_or_404(task_id)
    starts = [url for root in task.roots for url in root.urls]
    if not starts or not all(url.startswith("http") for url in starts) or task.topic.keywords:
        raise UserError(_("This task has no single page to point at. Edit its file instead."))
    draft = Draft(task, workspace().guard(starts), workspace().settings, saved=task)
    draft.page_of(task.roots[0])
    return _open(draft)


@views.get("/<draft_id>/<filter_id>")
def show(draft_id: str, filter_id: str) -> str:
    draft, one = _find(draft_id, filter_id)
    page = draft.page_of(one)
    return render_template(
        "pointing.html",
        draft=draft,
        draft_id=draft_id,
        filter=one,
        page=page,
        marks=draft.marks(one, page),
        records=draft.preview(one),
        next_page=draft.next_page(one, page),
    )


@views.get("/<draft_id>/<filter_id>/frame")
def frame(draft_id: str, filter_id: str) -> ResponseReturnValue:
    draft, one = _find(draft_id, filter_id)
    return inert_page(numbered_html(draft.page_of(one)))


@views.post("/<draft_id>/<filter_id>")
@or_again(show)
def change(draft_id: str, filter_id: str) -> ResponseReturnValue:
    draft, one = _find(draft_id, filter_id)
    if one.paging and "count" in request.form:
        one = replace(one, paging=replace(one.paging, count=number("count") or None))
        draft.put(one)
    action, _colon, key_id = typed("action").partition(":")
    if action == "save":
        return _save(draft)
    if action == "follow" and one.key(key_id):
        one = draft.follow(one, key_id)
    elif action == "unfollow" and one.source:
        draft.unfollow(one)
        one = draft.task.roots[0]
    elif action == "remove":
        draft.put(replace(one, keys=tuple(key for key in one.keys if key.id != key_id)))
    elif action == "unpage":
        draft.put(replace(one, paging=None))
    elif action == "pick":
        _pick(draft, one)
    return redirect(url_for(".show", draft_id=draft_id, filter_id=one.id, mode=typed("mode") or None))


def _pick(draft: Draft, one: Filter) -> None:
    mode, element = typed("mode"), number("element")
    if mode == "row":
        draft.pick_rows(one, element)
    elif mode == "next":
        draft.pick_next(one, element)
    elif mode == "cut":
        draft.pick_cut(one, element)
    else:
        draft.pick_key(one, element, typed("key"), as_link=mode == "link")


def _save(draft: Draft) -> ResponseReturnValue:
    if not all(one.keys for one in draft.task.filters):
        raise UserError(_("Click at least one thing to collect on each kind of page."))
    if draft.saved:
        task = change_task(draft.saved.id, lambda current: _with_rules(current, draft))
    else:
        task = create_task(typed("name") or draft.task.id, lambda name, path: replace(draft.task, id=name, path=path))
    draft.saved = task
    flash(_("The rules are saved."))
    return redirect(url_for("tasks.show", task_id=task.id))


def _with_rules(current: Task, draft: Draft) -> Task:
    if draft.saved and current.filters != draft.saved.filters:
        raise UserError(_("Someone else has changed this task's rules since you opened them. Open them again."))
    task = replace(current, filters=draft.task.filters, hashcode=draft.task.hashcode)
    if current.database and (table := table_of(current)):
        statements = statements_for(task, current.database.url, table)
        task = replace(task, database=replace(current.database, statements=statements))
        if statements != current.database.statements:
            flash(_("The columns have changed. If the table {name} exists already, name a new one.", name=table))
    return task


def _open(draft: Draft) -> ResponseReturnValue:
    draft_id = secrets.token_hex(6)
    _drafts[draft_id] = draft
    for oldest in list(_drafts)[:-_MOST_DRAFTS]:
        _drafts.pop(oldest, None)
    return redirect(url_for(".show", draft_id=draft_id, filter_id=draft.task.roots[0].id))


def _find(draft_id: str, filter_id: str) -> tuple[Draft, Filter]:
    draft = _drafts.get(draft_id) or abort(404)
    return draft, draft.task.filter(filter_id) or abort(404)
