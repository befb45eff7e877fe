"""Marking pages relevant or not, the most doubtful first."""

from flask import redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from topicspider.analysis.extraction import extract
from topicspider.analysis.formats.sniff import kind_of
from topicspider.analysis.html.document import Unreadable
from topicspider.console.context import crawl_views, number, store, typed, workspace
from topicspider.console.language import _
from topicspider.console.reading import formatted
from topicspider.console.screens import crawl_screen, page_or_404, status
from topicspider.engine.arguments import choice
from topicspider.errors import UserError
from topicspider.fetch import fetch
from topicspider.items import IRRELEVANT, KEPT
from topicspider.store.frontier.urls import NAMED_SEED
from topicspider.store.pages.formatting import page_markdown

views = crawl_views("review")

_READ = 6000  # characters; enough to judge by


@views.get("/review")
def next_page() -> str:
    browsing, topic = store().browsing, status().topic
    threshold = topic.threshold if topic else 0
    url_id = browsing.most_doubtful(threshold, number("skip"))
    page = page_or_404(url_id) if url_id else None
    text = page and (page["text"] or store().pages.text(page["id"]))
    markdown = page_markdown(store(), page["id"], text) if page and text else ""
    last = store().pages.record(number("last"))
    return crawl_screen(
        "review.html",
        "review",
        page=page,
        threshold=threshold,
        text=page and formatted(markdown[:_READ], page["matched"], page["language"]),
        version=url_id and store().edits(url_id).current().version,
        skip=number("skip"),
        last=last if last and last["label"] else None,
        last_version=number("version"),
        labels=browsing.label_counts(),
        awaiting=browsing.awaiting_text(),
    )


@views.post("/pages/<int:url_id>/label")
def label(url_id: int) -> ResponseReturnValue:
    if page_or_404(url_id)["crawl_verdict"] not in (KEPT, IRRELEVANT):
        raise UserError(_("Only a page that was read and judged can be marked."))
    edits = store().edits(url_id)
    edits.change(number("version"), "label", label=choice(typed("label_as"), (KEPT, IRRELEVANT)))
    if typed("skip"):
        return redirect(url_for(".next_page", skip=number("skip") or None, last=url_id, version=number("version") + 1))
    return redirect(url_for("pages.show", url_id=url_id))


@views.get("/pages/<int:url_id>/glimpse")
def glimpse(url_id: int) -> str:
    """Fetches, for the reviewer, a dropped page whose text was pruned or was never stored."""
    page = page_or_404(url_id)
    try:
        if page["crawl_verdict"] not in (KEPT, IRRELEVANT) or not page["url"].startswith("http"):
            raise UserError(_("Its text was not stored."))
        fetched = fetch(page["url"], workspace().guard(store().frontier.seeds(NAMED_SEED)), workspace().settings)
        if kind_of(fetched.body, fetched.content_type) not in ("html", "text"):
            raise UserError(_("Its text was not stored."))
        markdown = extract(fetched.text, fetched.url).markdown[:_READ]
    except (UserError, Unreadable) as error:
        return render_template("glimpse.html", cause=error)
    return render_template("glimpse.html", text=formatted(markdown, page["matched"], page["language"]))
