"""The library of URL lists."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from topicspider.analysis.relevance.keywords import format_keywords, parse_keyword_list
from topicspider.analysis.urls import lists as library
from topicspider.console.context import number, typed, workspace
from topicspider.console.failures import or_again
from topicspider.console.forms.entries import (
    addresses,
    chosen_engine,
    chosen_keywords,
    engine_choices,
    keyword_sets,
    url_lists,
)
from topicspider.console.language import _
from topicspider.console.services.task_files import create_task
from topicspider.errors import UserError
from topicspider.tasks.spec.model import LIST, Task, TopicArguments
from topicspider.topics.discovery.results import Result
from topicspider.topics.discovery.sources import discover

views = Blueprint("lists", __name__, url_prefix="/lists")

PER_SCREEN = 100


@views.get("/")
def index() -> str:
    lists: dict[str, list[str] | UserError] = {}
    for name in url_lists():
        try:
            lists[name] = _urls(name)
        except UserError as error:
            lists[name] = error
    return render_template("lists.html", lists=lists)


@views.post("/")
@or_again(index)
def create() -> ResponseReturnValue:
    library.add_urls(typed("name"), addresses(typed("urls")), workspace().folder)
    return redirect(url_for(".show", name=library.list_path(typed("name"), workspace().folder).stem))


@views.get("/<name>")
def show(name: str, found: list[Result] | None = None) -> str:
    urls, offset = _urls(name), number("from")
    return render_template(
        "list.html",
        name=name,
        urls=urls,
        shown=urls[offset : offset + PER_SCREEN],
        has_more=len(urls) > offset + PER_SCREEN,
        per_screen=PER_SCREEN,
        found=found,
        engines=engine_choices(),
        sets=keyword_sets(),
    )


@views.post("/<name>/add")
@or_again(show)
def add(name: str) -> ResponseReturnValue:
    wanted = [*addresses(typed("urls")), *request.form.getlist("url")]
    added = library.add_urls(name, wanted, workspace().folder)
    flash(_("Added: {added}. Already there: {known}.", added=len(added), known=len(set(wanted)) - len(added)))
    return redirect(url_for(".show", name=name))


@views.post("/<name>/remove")
def remove(name: str) -> ResponseReturnValue:
    library.remove_urls(name, [typed("url_to_drop")], workspace().folder)
    return redirect(url_for(".show", name=name))


@views.post("/<name>/search")
@or_again(show)
def search(name: str) -> str:
    return show(name, discover(chosen_engine(), parse_keyword_list(typed("words"))))


@views.post("/<name>/task")
@or_again(show)
def make_task(name: str) -> ResponseReturnValue:
    if not _urls(name):
        raise UserError(_("Give at least one address to start from."))
    topic = TopicArguments(keywords=format_keywords(chosen_keywords()), seeds=LIST + name)
    task = create_task(name, lambda task_id, path: Task(task_id, topic=topic, path=path))
    return redirect(url_for("tasks.show", task_id=task.id))


@views.post("/<name>/delete")
def delete(name: str) -> ResponseReturnValue:
    library.delete_list(name, workspace().folder)
    return redirect(url_for(".index"))


def _urls(name: str) -> list[str]:
    return library.read_list(name, workspace().folder) if name in url_lists() else abort(404)
