"""A crawl's first screen: its best pages, a search box and filters."""

import re

from flask import redirect, request, url_for
from flask.typing import ResponseReturnValue

from topicspider.analysis.passages import plain_text
from topicspider.analysis.text.query import Query
from topicspider.console.context import crawl_views, number, store, typed
from topicspider.console.display import with_keywords
from topicspider.console.failures import or_again
from topicspider.console.screens import crawl_screen, status
from topicspider.items import KEPT, VERDICTS
from topicspider.search import search
from topicspider.store.queries.browsing import Page
from topicspider.topics.learning import load_learned_words

views = crawl_views("results")

PER_SCREEN = 20
_OPENING = 230
_KEYWORDS_OFFERED = 300


def _screen(found: list[Page] | None = None, **values: object) -> str:
    topic = status().topic
    wanted = [one for one in topic.keywords if one.weight > 0] if topic else []
    keywords = [one.text for one in wanted or load_learned_words(store())]
    return crawl_screen(
        "results.html",
        "pages",
        found=(found or [])[:PER_SCREEN],
        has_more=len(found or []) > PER_SCREEN,
        per_screen=PER_SCREEN,
        verdicts=VERDICTS,
        verdict=_verdict(),
        sites=store().browsing.sites(),
        keywords=keywords[:_KEYWORDS_OFFERED],
        **values,
    )


@views.get("/")
@or_again(_screen)
def pages() -> ResponseReturnValue:
    if status().is_task and not status().has_topic and not request.args.keys() - {"token"}:
        return redirect(url_for("records.index", token=request.args.get("token")))
    return _searched() if typed("q") else _listed()


def _searched() -> str:
    among = store().browsing.kept_ids(typed("keyword")) if typed("keyword") else None
    results = search(store(), typed("q"), site=typed("site"), among=among, limit=PER_SCREEN + 1, offset=number("from"))
    found = [vars(hit) | {"verdict": KEPT, "heading": hit.title if hit.title.text else None} for hit in results.hits]
    for page, hit in zip(found, results.hits, strict=True):
        page |= {"section": hit.section, "url": hit.link, "paragraphs": plain_text(hit.passage).split("\n")}
    return _screen(found, results=results)


def _listed() -> str:
    filters = Query()
    if typed("site"):
        filters.restrict("site", typed("site"))
    found = store().browsing.pages(_verdict(), filters.site or "", typed("keyword"), PER_SCREEN + 1, number("from"))
    for page in found:
        page["heading"] = page["title"] and [(page["title"], False)]
        page["snippet"] = with_keywords(_opening(page), page["matched"], page["language"])
    return _screen(found)


def _opening(page: Page) -> str:
    text = " ".join((page["opening"] or "").removeprefix(page["title"] or "").split())
    return text if len(text) <= _OPENING else re.sub(r" \S{0,20}$", "", text[:_OPENING]) + "…"


def _verdict() -> str:
    return typed("verdict") if typed("verdict") in VERDICTS and not typed("q") else KEPT
