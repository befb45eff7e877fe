"""The library of URL lists."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from topicspider.analysis.relevance.keywords import format_keywords, parse_keyword_list
from topicspider.analysis.urls import lists as library
from topicspider.console.context import number, typed, workspace
from topicspider.console.failures import naming, or_again, refuse_if_changed
from topicspider.console.forms.entries import (
    addresses,
    chosen_engine,
    chosen_keywords,
    digest,
    engine_choices,
    keyword_sets,
    url_lists,
)
from topicspider.console.language import _
from topicspider.console.services.task_files import all_tasks, create_task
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
    with naming(_("Name"), "name"):
        name = library.list_path(typed("name"), workspace().folder).stem
    with naming(_("Addresses"), "urls"):
        urls = addresses(typed("urls"))
    library.add_urls(name, urls, workspace().folder)
    return redirect(url_for(".show", name=name))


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
        seen=_digest(name),
        engines=engine_choices(),
        sets=keyword_sets(),
    )


@views.post("/<name>/add")
@or_again(show)
def add(name: str) -> ResponseReturnValue:
    with naming(_("Add addresses"), "urls"):
        wanted = [*addresses(typed("urls")), *request.form.getlist("url")]
    added = library.add_urls(name, wanted, workspace().folder)
    counts = _("Added: {added}. Already there: {known}.", added=len(added), known=len(set(wanted)) - len(added))
    flash(counts, "message" if added else "note")
    return redirect(url_for(".show", name=name))


@views.post("/<name>/remove")
def remove(name: str) -> ResponseReturnValue:
    library.remove_urls(name, [typed("url_to_drop")], workspace().folder)
    return redirect(url_for(".show", name=name))


@views.post("/<name>/search")
@or_again(show)
def search(name: str) -> str:
    with naming(_("Words to search for"), "words"):
        keywords = parse_keyword_list(typed("words"))
    return show(name, discover(chosen_engine(), keywords))


@views.post("/<name>/task")
@or_again(show)
def make_task(name: str) -> ResponseReturnValue:
    if not _urls(name):
        raise UserError(_("Give at least one address to start from."))
    topic = TopicArguments(keywords=format_keywords(chosen_keywords()), seeds=LIST + name)
    task = create_task(name, lambda task_id, path: Task(task_id, topic=topic, path=path))
    return redirect(url_for("tasks.show", task_id=task.id))


@views.get("/<name>/delete")
def ask_to_delete(name: str) -> str:
    return render_template("list_in_use.html", name=name, seen=_digest(name), tasks=_tasks_using(name))


@views.post("/<name>/delete")
def delete(name: str) -> ResponseReturnValue:
    refuse_if_changed(_digest(name))
    if _tasks_using(name) and "anyway" not in request.form:
        return redirect(url_for(".ask_to_delete", name=name))
    library.delete_list(name, workspace().folder)
    return redirect(url_for(".index"))


def _tasks_using(name: str) -> list[str]:
    def names_it(entry: str) -> bool:
        return entry.strip().casefold().removesuffix(".txt") in (f"{LIST}{gap}{name.casefold()}" for gap in ("", " "))

    return [
        task.id
        for task in all_tasks()[0].values()
        if any(map(names_it, [task.topic.seeds, *(url for one in task.filters for url in one.urls)]))
    ]


def _digest(name: str) -> str:
    return digest("\n".join(_urls(name)))


def _urls(name: str) -> list[str]:
    return library.read_list(name, workspace().folder) if name in url_lists() else abort(404)
