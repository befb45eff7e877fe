"""Making a task's rules by pointing at a page."""

import threading
from dataclasses import replace

from flask import Blueprint, abort, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from topicspider.analysis.html.stubs import needs_scripts
from topicspider.analysis.urls import host_of
from topicspider.analysis.urls.seeds import typed_url
from topicspider.console.context import number, typed
from topicspider.console.failures import or_again
from topicspider.console.forms.tasks import naming, typed_login, typed_rendering
from topicspider.console.language import _, said
from topicspider.console.screens import inert_page
from topicspider.console.services.draft_files import drop_draft, load_draft, new_draft, store_draft
from topicspider.console.services.drafts import Draft, LoginNeeded
from topicspider.console.services.task_files import change_task, create_task, task_or_404
from topicspider.console.services.workspace import slug
from topicspider.errors import UserError
from topicspider.tasks.induce import suggest_task
from topicspider.tasks.induce.identifying import with_identity
from topicspider.tasks.induce.pointing import numbered_html
from topicspider.tasks.spec.model import Filter, Task, TopicArguments
from topicspider.tasks.spec.statements import filter_of
from topicspider.tasks.spec.tables import table_of

views = Blueprint("pointing", __name__, url_prefix="/rules")

_changing = threading.Lock()


@views.get("/")
def new() -> str:
    return render_template("new_task.html")


@views.post("/")
@or_again(new)
def begin() -> ResponseReturnValue:
    with naming(_("Address of the list"), "url"):
        url = typed_url(typed("url"))
    task = Task(slug(host_of(url).removeprefix("www.")), (Filter("list", (), (url,)),), login=typed_login(None))
    draft = _fetched(replace(task, topic=typed_rendering(task.topic)))
    page = draft.page_of(draft.task.roots[0])
    if not draft.task.topic.render and needs_scripts(page.document):
        drop_draft(draft.id)
        draft = _fetched(replace(task, topic=TopicArguments(render="auto")))
    if "suggest" in request.form:
        try:
            suggested = suggest_task(url, lambda address: draft.fetch([address]))
            draft.task = replace(suggested, login=draft.task.login, topic=draft.task.topic)
        except UserError as error:
            flash(said(error), "problem")
    return _open(draft)


@views.post("/of/<task_id>")
def edit(task_id: str) -> ResponseReturnValue:
    task = task_or_404(task_id)
    starts = [url for root in task.roots for url in root.urls]
    if not starts or not all(url.startswith("http") for url in starts) or task.topic.is_given:
        raise UserError(_("This task has no single page to point at. Edit its file instead."))
    return _open(_fetched(task, saved=task))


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
        missed={key: len(rows) for key, rows in draft.missed(one).items()},
        left_out=len(draft.left_out(one)),
        body_parts=draft.body_parts(one),
        next_page=draft.next_page(one, page),
    )


@views.get("/<draft_id>/<filter_id>/frame")
def frame(draft_id: str, filter_id: str) -> ResponseReturnValue:
    draft, one = _find(draft_id, filter_id)
    return inert_page(numbered_html(draft.page_of(one)))


@views.post("/<draft_id>/<filter_id>")
@or_again(show)
def change(draft_id: str, filter_id: str) -> ResponseReturnValue:
    with _changing:  # a click may come while a typed value is being noted
        return _change(draft_id, filter_id)


def _change(draft_id: str, filter_id: str) -> ResponseReturnValue:
    draft, one = _find(draft_id, filter_id)
    action, _colon, key_id = typed("action").partition(":")
    if action == "discard":
        drop_draft(draft_id)
        return redirect(url_for("tasks.index"))
    before = draft.task
    if "name" in request.form:
        draft.name = typed("name")
    try:
        if action == "undo":
            draft.undo()
            before = draft.task
        else:
            one = _apply(draft, _with_typed(draft, one), action, key_id)
    finally:
        draft.remember(before)
        store_draft(draft)
    if action == "save":
        return _save(draft)
    shown = draft.task.filter(one.id) or draft.task.roots[0]
    return redirect(url_for(".show", draft_id=draft_id, filter_id=shown.id, mode=typed("mode") or None))


def _with_typed(draft: Draft, one: Filter) -> Filter:
    if one.paging and "count" in request.form:
        count = typed("count")
        if count and not (count.isdecimal() and len(count) < 10 and int(count)):
            raise UserError(_("Most pages to read: give a whole number of 1 or more, or leave it empty."))
        one = replace(one, paging=replace(one.paging, count=int(count) if count else None))
        draft.put(one)
    if "identity_shown" in request.form:
        others = [name for name in draft.task.hashcode if filter_of(name) != one.id]
        ticked = [f"{one.id}.{key.id}" for key in one.keys if key.id in request.form.getlist("identity")]
        if {*others, *ticked} != set(draft.task.hashcode):
            draft.task = replace(draft.task, hashcode=(*others, *ticked))
    return one


def _apply(draft: Draft, one: Filter, action: str, key_id: str) -> Filter:
    """Returns the filter to show next."""
    key = one.key(key_id)
    if action == "follow" and key:
        return draft.follow(one, key_id)
    if action == "show":
        return draft.task.filter(key_id) or one
    if action == "unfollow" and one.source:
        draft.unfollow(one)
    elif action == "remove":
        draft.put(replace(one, keys=tuple(other for other in one.keys if other is not key)))
    elif action == "body" and key:
        draft.take_body(one, key)
    elif action == "unpage":
        draft.put(replace(one, paging=None))
    elif action == "pick":
        _pick(draft, one)
    return one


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
    if draft.saved and (draft.task.filters, draft.task.hashcode) == (draft.saved.filters, draft.saved.hashcode):
        flash(_("Nothing was changed."), "note")
        task = draft.saved
    else:
        ruled = draft.task
        if not draft.saved or table_of(task_or_404(draft.saved.id)) or not task_or_404(draft.saved.id).database:
            ruled = with_identity(ruled, draft.page_of(ruled.roots[0]))  # it would change what statements have sent
        if draft.saved:
            task = change_task(draft.saved.id, lambda current: _with_rules(current, ruled, draft))
        else:
            task = create_task(draft.name or ruled.id, lambda name, path: replace(ruled, id=name, path=path))
        flash(_("The rules are saved."))
    drop_draft(draft.id)
    return redirect(url_for("tasks.show", task_id=task.id))


def _with_rules(current: Task, ruled: Task, draft: Draft) -> Task:
    if draft.saved and (current.filters, current.hashcode) != (draft.saved.filters, draft.saved.hashcode):
        raise UserError(_("Someone else has changed this task's rules since you opened them. Open them again."))
    task = replace(current, filters=ruled.filters, hashcode=ruled.hashcode)
    if current.database and (table := table_of(current)):
        task = replace(task, database=replace(current.database, statements=(), table=table))
    return task


def _fetched(task: Task, saved: Task | None = None) -> Draft:
    """A draft whose first page is at hand."""
    draft = new_draft(task, saved)
    try:
        draft.page_of(task.roots[0])
    except UserError as error:
        drop_draft(draft.id)
        g.needs_login = error.form_url if isinstance(error, LoginNeeded) else None
        raise
    return draft


def _open(draft: Draft) -> ResponseReturnValue:
    store_draft(draft)
    return redirect(url_for(".show", draft_id=draft.id, filter_id=draft.task.roots[0].id))


def _find(draft_id: str, filter_id: str) -> tuple[Draft, Filter]:
    draft = load_draft(draft_id)
    return draft, draft.task.filter(filter_id) or abort(404)
