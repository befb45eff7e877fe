"""The library of keyword sets."""

from pathlib import Path

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from topicspider.analysis.relevance.keywords import Keyword
from topicspider.console.context import typed, workspace
from topicspider.console.failures import naming, or_again, refuse_if_changed
from topicspider.console.forms.entries import (
    addresses,
    chosen_keywords,
    digest,
    keyword_sets,
    keyword_table,
    save_keyword_set,
    typed_keywords,
)
from topicspider.console.language import _
from topicspider.errors import UserError
from topicspider.topics.keyword_library import build_library, keywords_in

views = Blueprint("keywords", __name__, url_prefix="/keywords")

_SUGGESTED = 30
_MOST_EXAMPLES = 10


@views.get("/")
def index() -> str:
    sets: dict[str, list[Keyword] | UserError] = {}
    for name, path in keyword_sets().items():
        try:
            sets[name] = keywords_in(path)
        except UserError as error:
            sets[name] = error
    return render_template("keyword_sets.html", sets=sets)


@views.post("/")
@or_again(index)
def create() -> ResponseReturnValue:
    keywords = chosen_keywords()
    return redirect(url_for(".show", name=save_keyword_set(typed("name") or keywords[0].text, keywords, is_new=True)))


@views.get("/<name>")
def show(name: str, suggested: list[Keyword] | None = None) -> str:
    saved = keywords_in(_file(name))
    return render_template(
        "keyword_set.html", name=name, saved=saved, seen=_digest(name), table=keyword_table(saved), suggested=suggested
    )


@views.post("/<name>")
@or_again(show)
def save(name: str) -> ResponseReturnValue:
    _file(name)
    if "suggest" in request.form:
        return show(name, _suggestions(typed_keywords()))
    refuse_if_changed(_digest(name))
    save_keyword_set(name, typed_keywords())
    flash(_("Saved."))
    return redirect(url_for(".show", name=name))


@views.post("/<name>/delete")
def delete(name: str) -> ResponseReturnValue:
    refuse_if_changed(_digest(name))
    _file(name).unlink()
    return redirect(url_for(".index"))


def _suggestions(known: list[Keyword]) -> list[Keyword]:
    with naming(_("From pages on your subject"), "examples"):
        urls, crawl = addresses(typed("examples")), workspace().crawls().get(typed("crawl"))
        if len(urls) > _MOST_EXAMPLES:
            raise UserError(_("Give at most {n} addresses.", n=_MOST_EXAMPLES))
    if not urls and not crawl:
        raise UserError(_("Give the address of a page on your subject, or choose a crawl that has kept some."))
    # These are web addresses by now, so none of them names a file.
    return build_library([*urls, crawl.out] if crawl else urls, known, _SUGGESTED, workspace().settings)[1]


def _digest(name: str) -> str:
    return digest(_file(name).read_text("utf-8", errors="replace"))


def _file(name: str) -> Path:
    return keyword_sets().get(name) or abort(404)
