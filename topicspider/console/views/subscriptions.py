"""Saved searches, and their feeds."""

from flask import Blueprint, Response, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from topicspider.console.context import number, store, typed, workspace
from topicspider.console.failures import naming, or_again
from topicspider.console.language import _, ngettext
from topicspider.console.screens import crawl_screen
from topicspider.results import subscriptions as saved
from topicspider.results.subscriptions import mail, webhook
from topicspider.results.subscriptions.delivery import deliver_due
from topicspider.results.subscriptions.feed import atom

views = Blueprint("subscriptions", __name__)


@views.get("/crawls/<crawl>/subscriptions")
def index() -> str:
    return crawl_screen("subscriptions.html", "subscriptions", subscriptions=saved.subscriptions(store()))


@views.post("/crawls/<crawl>/subscriptions")
@or_again(index)
def add() -> ResponseReturnValue:
    kind = typed("kind")
    target = typed(kind) if kind in (saved.WEBHOOK, saved.EMAIL) else None
    if kind == saved.WEBHOOK:
        with naming(_("Address of the webhook"), kind):
            webhook.check_address(typed(kind), workspace().networks)
    elif kind == saved.EMAIL:
        with naming(_("E-mail address"), kind):
            mail.checked_target(typed(kind))
    saved.add(
        store(),
        typed("query"),
        kind,
        target,
        from_start="from_start" in request.form,
        is_new_only="new_only" in request.form,
        is_by_meaning="by_meaning" in request.form,
    )
    flash(_("Subscribed."))
    return redirect(url_for(".index"))


@views.post("/crawls/<crawl>/subscriptions/remove")
def remove() -> ResponseReturnValue:
    """By token, as a number may since have gone to another subscription."""
    if subscription := saved.by_token(store(), typed("subscription")):
        saved.remove(store(), subscription.id)
    return redirect(url_for(".index"))


@views.post("/crawls/<crawl>/subscriptions/deliver")
def deliver() -> ResponseReturnValue:
    outcomes = deliver_due(store(), workspace().networks, force=True)
    sent, has_failed = sum(outcome.pages for outcome in outcomes), any(outcome.error for outcome in outcomes)
    if sent:
        flash(ngettext("{n} page sent.", "{n} pages sent.", n=sent), "note" if has_failed else "message")
    if has_failed:
        flash(_("A delivery failed, and will be tried again. The cause is shown below."), "problem")
    elif not sent:
        flash(_("There was nothing new to send."), "note")
    return redirect(url_for(".index"))


@views.get("/feeds/<crawl>/<token>.atom")
def feed(token: str) -> Response:
    """Needs no login: the token opens this feed, and nothing else."""
    subscription = saved.by_token(store(), token) or abort(404)
    content = atom(store(), subscription, request.base_url, number("before") or None)
    return Response(content, mimetype="application/atom+xml")
