"""The list of crawls, and starting, watching, stopping and continuing one."""

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from topicspider import launch
from topicspider.analysis.urls.lists import read_list
from topicspider.analysis.urls.seeds import typed_url
from topicspider.console.context import came_from, crawl, store, typed, workspace
from topicspider.console.failures import naming, or_again
from topicspider.console.forms.entries import (
    addresses,
    chosen_engine,
    chosen_keywords,
    engine_choices,
    keyword_sets,
    url_lists,
)
from topicspider.console.language import _, language
from topicspider.console.screens import crawl_screen
from topicspider.console.services.starting import create_crawl, run_task, run_topic
from topicspider.console.services.status import MOST_COUNTED, status_of
from topicspider.console.services.task_files import task_of
from topicspider.engine.arguments import choice, parse_arguments
from topicspider.errors import UserError
from topicspider.results.report import figures
from topicspider.wording.messages import Message

views = Blueprint("crawls", __name__)

_NAME_LENGTH = 40


@views.get("/")
def home() -> ResponseReturnValue:
    if main := workspace().main:
        return redirect(url_for("results.pages", crawl=main.name, token=request.args.get("token")))
    return index()


@views.get("/crawls")
def index() -> ResponseReturnValue:
    statuses, broken = {}, {}
    for name, one in workspace().crawls().items():
        try:
            with one.open() as opened:
                statuses[name] = status_of(one, opened)
        except UserError as error:
            broken[name] = error
    if not statuses and not broken:
        return new(is_first=True)
    newest = sorted(statuses.items(), key=lambda entry: -entry[1].active_at)
    return render_template("crawls.html", crawls=newest, broken=broken)


@views.get("/crawls/new")
def new(is_first: bool = False) -> str:
    return render_template(
        "new_crawl.html", is_first=is_first, sets=keyword_sets(), lists=url_lists(), engines=engine_choices()
    )


@views.post("/crawls/new")
@or_again(new)
def start() -> ResponseReturnValue:
    keywords, seeds, options = chosen_keywords(are_needed=False), _seeds(), _options()
    if not keywords and "about" not in options:
        raise UserError(_("Say what the crawl is about, or give keywords."))
    if not seeds and "search" not in options:
        with naming(_("Start from"), "seeds"):
            raise UserError(_("Give at least one address to start from."))
    made = create_crawl(
        typed("name") or options.get("about", "")[:_NAME_LENGTH] or keywords[0].text, keywords, seeds, options
    )
    run_topic(made, {}, request.form.get("password", ""))
    return redirect(url_for("crawls.watch", crawl=made.name))


@views.post("/crawls/<crawl>/stop")
def stop() -> ResponseReturnValue:
    launch.stop(crawl().folder)
    store().runs.ask_to_stop()  # reaches those that began on the command line, or on other machines
    return redirect(came_from())


@views.get("/crawls/<crawl>/progress")
def watch() -> str:
    return crawl_screen(
        "progress.html",
        "progress",
        latest=store().browsing.latest(8),
        runs=store().runs.history(8),
        parked=list(store().hosts.parked().items())[:8],
        most_counted=MOST_COUNTED,
    )


@views.post("/crawls/<crawl>/continue")
@or_again(watch)
def resume() -> ResponseReturnValue:
    if task_ids := store().browsing.tasks_run():
        run_task(task_of(typed("task") or task_ids[0]), crawl())
    else:
        run_topic(crawl(), _checked("max_pages", "revisit", "retry"), request.form.get("password", ""))
    return redirect(url_for("crawls.watch"))


@views.get("/crawls/<crawl>/figures/<any(harvest, scores, keywords, hosts, link_graph):name>")
def figure(name: str) -> str:
    """Each reads the whole crawl, so it comes after the screen that shows it."""
    return getattr(figures, name)(store(), language())


def _seeds() -> list[str]:
    with naming(_("And a saved list of addresses"), "list"):
        listed = list(map(typed_url, read_list(typed("list"), workspace().folder))) if typed("list") else []
    with naming(_("Start from"), "seeds"):
        return list(dict.fromkeys([*addresses(typed("seeds")), *listed]))


def _checked(*names: str) -> dict[str, str]:
    given = {name: typed(name) for name in names if typed(name)}
    try:
        parse_arguments(given)
    except UserError as error:  # it names the argument, which the form has under a label
        labels, refusal = {"max_pages": _("Pages to fetch"), "depth": _("Most clicks from the start")}, error.args[0]
        labels["about"] = _("Topic")
        name = g.faulty_field = refusal.params["name"]
        raise UserError(Message(refusal.template, **refusal.params | {"name": labels.get(name, name)})) from None
    return given


def _options() -> dict[str, str]:
    options = _checked("about", "scope", "depth", "max_pages")
    if typed("render"):
        options["render"] = choice(typed("render"), ("auto", "always"))
    if engine := chosen_engine():
        options["search"] = engine
    if typed("login"):
        with naming(_("Address of the login page"), "login"):
            login = typed_url(typed("login"))
        if not typed("username") or not request.form.get("password"):
            raise UserError(_("A login needs a user name and a password."))
        options |= {"login": login, "username": typed("username")}
    return options
