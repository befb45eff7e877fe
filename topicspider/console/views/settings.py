"""Renaming a crawl, correcting its seeds, and deleting it."""

from flask import flash, redirect, url_for
from flask.typing import ResponseReturnValue

from topicspider.console.context import crawl, crawl_views, store, typed, workspace
from topicspider.console.failures import naming, or_again, refuse_if_changed
from topicspider.console.forms.entries import addresses, digest
from topicspider.console.language import _
from topicspider.console.screens import crawl_screen, status
from topicspider.console.services.deleting import delete_crawl
from topicspider.console.services.starting import correct_seeds
from topicspider.console.services.workspace import TITLE
from topicspider.errors import UserError
from topicspider.store.frontier.seeds import web_seeds

views = crawl_views("settings")

_LONGEST_TITLE = 80


@views.get("/settings")
def show() -> str:
    return crawl_screen(
        "settings.html",
        "settings",
        seeds="\n".join(web_seeds(store())),
        seen=_settings_digest(),
        whole=_whole_digest(),
        can_delete=crawl() != workspace().main,
    )


@views.post("/settings")
@or_again(show)
def save() -> ResponseReturnValue:
    title, before = " ".join(typed("title").split()), web_seeds(store())
    with naming(_("Name"), "title"):
        if not 0 < len(title) <= _LONGEST_TITLE:
            raise UserError(_("Give a name of at most {n} characters.", n=_LONGEST_TITLE))
    with naming(_("Start from"), "seeds"):
        is_retyped = not status().is_task and typed("seeds").split() != before
        seeds = list(dict.fromkeys(addresses(typed("seeds")))) if is_retyped else before
        if before and not seeds:
            raise UserError(_("Give at least one address to start from."))
    refuse_if_changed(_settings_digest())
    if set(seeds) != set(before):
        _refuse_while_running()
        correct_seeds(crawl(), seeds)
        flash(_("Saved. Continue the crawl to fetch from these addresses."))
    elif title != status().title:
        flash(_("Saved."))
    else:
        flash(_("Nothing was changed."), "note")
    store().state.put(TITLE, title)
    return redirect(url_for(".show"))


@views.post("/settings/delete")
def delete() -> ResponseReturnValue:
    if crawl() == workspace().main:
        raise UserError(_("The console was started on this crawl, and so cannot delete it."))
    refuse_if_changed(_whole_digest())
    _refuse_while_running()
    title = status().title
    if delete_crawl(crawl()):
        flash(_("{name} was deleted.", name=title))
    else:
        flash(_("{name} was deleted. Other files stay in {folder}.", name=title, folder=crawl().folder))
    return redirect(url_for("crawls.index"))


def _refuse_while_running() -> None:
    if status().is_running:
        raise UserError(_("Stop the crawl first."))


def _settings_digest() -> str:
    return digest("\n".join([status().title, *web_seeds(store())]))


def _whole_digest() -> str:
    """Changes with each run, and if another crawl has taken the name."""
    return digest(f"{_settings_digest()} {status().fetched} {[run.started for run in store().runs.history(1)]}")
