"""A crawl's topic and threshold, and judging its pages again."""

from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from topicspider import launch
from topicspider.analysis.relevance.keywords import format_keywords
from topicspider.console.context import crawl, crawl_views, number, store, typed, workspace
from topicspider.console.failures import naming, or_again, refuse_if_changed
from topicspider.console.forms.entries import digest, keyword_table, save_keyword_set, typed_keywords
from topicspider.console.language import _
from topicspider.console.screens import crawl_screen, status
from topicspider.console.services.workspace import write_file
from topicspider.engine.arguments import parse_about, parse_threshold
from topicspider.errors import UserError
from topicspider.topics.keyword_library import suggest_for_crawl
from topicspider.topics.rescore import last_changes

views = crawl_views("topic")

_SUGGESTED = 24
_PER_SCREEN = 50


@views.get("/topic")
def show() -> str:
    topic = status().topic
    return crawl_screen(
        "topic.html", "topic", seen=digest(repr(topic)), table=keyword_table(topic.keywords if topic else [])
    )


@views.get("/topic/suggestions")
def suggestions() -> str:
    return render_template("suggestions.html", suggested=suggest_for_crawl(store(), _SUGGESTED))


@views.post("/topic")
@or_again(show)
def save() -> ResponseReturnValue:
    with naming(_("Topic"), "about"):
        about = parse_about(typed("about"))
    keywords = typed_keywords(are_needed=not about or "to_library" in request.form)
    if "to_library" in request.form:
        name = save_keyword_set(crawl().name, keywords, is_new=True)
        flash(_("Saved."))
        return redirect(url_for("keywords.show", name=name))
    with naming(_("Threshold"), "threshold"):
        threshold, file = parse_threshold(typed("threshold")), crawl().folder / "rescored-keywords.txt"
    refuse_if_changed(digest(repr(status().topic)))
    write_file(file, format_keywords(keywords))
    return _rescore(f"--about={about}", f"--keywords={file if keywords else ''}", f"--threshold={threshold}")


@views.post("/topic/learn")
def learn() -> ResponseReturnValue:
    return _rescore()


@views.get("/topic/verdicts")
def changed_verdicts() -> str:
    last, start = last_changes(store()), number("from")
    sides, end = (last.gained, last.lost) if last else ([], []), start + _PER_SCREEN
    gained, lost = (store().browsing.by_ids(url_ids[start:end]) for url_ids in sides)
    paging = {"per_screen": _PER_SCREEN, "has_more": max(map(len, sides)) > end}
    return crawl_screen("rejudged.html", "topic", last=last, gained=gained, lost=lost, seen=_last_digest(), **paging)


@views.post("/topic/undo")
def undo() -> ResponseReturnValue:
    refuse_if_changed(_last_digest())
    return _rescore("--undo")


def _last_digest() -> str:
    return digest(repr((status().topic, last_changes(store()))))


def _rescore(*options: str) -> ResponseReturnValue:
    """As a run of its own: a large crawl takes minutes."""
    if status().is_running:
        raise UserError(_("Stop the crawl first: it would go on judging pages the old way."))
    launch.start_command(
        ["rescore", crawl().out, *options, *launch.options("-s", workspace().settings)],
        crawl().folder,
        crawl=crawl().out,
    )
    return redirect(url_for("crawls.watch"))
