"""What is new, changed and gone, a page's versions, and the switch that watches a crawl."""

from flask import abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from topicspider.analysis.changes.difference import paragraphs_of
from topicspider.console.context import crawl, crawl_views, number, store, typed
from topicspider.console.failures import or_again
from topicspider.console.language import _
from topicspider.console.screens import crawl_screen, page_or_404
from topicspider.console.services.starting import remembered_options
from topicspider.console.services.timetable import switch_timetable
from topicspider.errors import UserError
from topicspider.results import subscriptions
from topicspider.results.changes import counts_of, find_changes, marked_lines, with_pages
from topicspider.timetable import is_serving, next_start
from topicspider.timetable.watches import start_watching, stop_watching, watch_in

views = crawl_views("changes")

_PER_SCREEN = 25


@views.get("/changes")
def index() -> str:
    kind, offset, fault = request.args.get("kind"), max(number("from"), 0), None
    try:
        found = find_changes(store(), request.args.get("since", "").strip())
    except UserError as error:
        found, fault = [], error
    chosen = [change for change in found if not kind or change.kind == kind]
    watch, crawls = watch_in(crawl().folder), crawl().folder.parent
    return crawl_screen(
        "changes.html",
        "changes",
        shown=list(with_pages(store(), chosen[offset : offset + _PER_SCREEN])),
        counts=counts_of(found),
        kind=kind,
        fault=fault,
        per_screen=_PER_SCREEN,
        has_more=len(chosen) > offset + _PER_SCREEN,
        marked_lines=marked_lines,
        watch=watch,
        next_start=watch and next_start(watch, crawls),
        is_serving=is_serving(crawls),
    )


@views.post("/watch")
@or_again(index)
def switch() -> ResponseReturnValue:
    if typed("stop"):
        stop_watching(crawl().folder)
        return redirect(url_for(".index"))
    options = remembered_options(crawl())
    if "login" in options or "username" in options:  # the timetable's password would go to a form of a visitor's choice
        raise UserError(_("This crawl signs in. Watch it from the command line."))
    most = None if watch_in(crawl().folder) else str(options["max_pages"])
    start_watching(store(), crawl().folder, typed("every"), max_pages=most)
    if not subscriptions.subscriptions(store()):
        subscriptions.add(store(), "")
        flash(_("Its feed is under Subscriptions."))
    if not is_serving(crawl().folder.parent):
        switch_timetable(crawl().folder.parent, True)
    return redirect(url_for(".index"))


@views.get("/pages/<int:url_id>/versions")
def versions(url_id: int) -> str:
    page, chain = page_or_404(url_id), store().articles.chain(url_id)
    parts = {part: [one for one in store().replies.versions(part) if one.has_text] for part in chain}
    own = {one.number: one for one in parts[url_id]}
    current = next((one.number for one in own.values() if one.is_current), 0)
    version = own.get(number("version") or current) or abort(404)
    return crawl_screen(
        "versions.html",
        "changes",
        page=page,
        version=version,
        parts=parts,
        text=paragraphs_of(store().replies.text(version)),
        changes=store().changes.of_page(chain[0])[:_PER_SCREEN],
        marked_lines=marked_lines,
    )
