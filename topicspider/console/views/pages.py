"""One page: reading it, and correcting it."""

from typing import Any

from flask import abort, flash, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from topicspider.analysis.fields.dates import parse_date
from topicspider.console.context import came_from, crawl_views, number, store
from topicspider.console.failures import naming, or_again
from topicspider.console.forms.entries import changed_fields, digest
from topicspider.console.language import _
from topicspider.console.reading import formatted
from topicspider.console.screens import crawl_screen, inert_page, page_or_404
from topicspider.console.services.things import associates_of, page_thing
from topicspider.errors import UserError
from topicspider.results.why import explain
from topicspider.store.pages.formatting import page_markdown
from topicspider.store.review.crops import follow_own_crop, with_markdown
from topicspider.store.review.edits import FIELDS
from topicspider.store.review.history import EditConflict

views = crawl_views("pages")

_LINKS_SHOWN = 8


@views.get("/pages/<int:url_id>")
def show(url_id: int) -> ResponseReturnValue:
    page = store().pages.record(url_id)
    if page is None:
        return redirect(url_for("links.around", url_id=url_id))
    edits, neighbours, thing = store().edits(url_id), store().neighbours, page_thing(page)
    original = page["same_as"] and store().frontier.find(page["same_as"])
    text = store().pages.text(url_id) if page["text"] is None else page["text"]
    return crawl_screen(
        "page.html",
        "pages",
        page=page,
        thing=thing,
        text=formatted(_markdown(page | {"text": text}), page["matched"], page["language"]),
        edit=edits.current(),
        history=edits.history.entries(),
        why=explain(store(), page["url"]),
        original_id=original and original.id,
        copies=store().browsing.copies(url_id),
        inward=neighbours.linking_to(url_id, _LINKS_SHOWN),
        outward=neighbours.linked_from(url_id, _LINKS_SHOWN),
        associates=associates_of(thing),
    )


@views.get("/pages/<int:url_id>/saved")
def saved(url_id: int) -> str:
    return crawl_screen("saved.html", "pages", page=page_or_404(url_id))


@views.get("/pages/<int:url_id>/frame")
def frame(url_id: int) -> ResponseReturnValue:
    content = store().pages.content(url_id) or abort(404)
    return inert_page(content.html)


@views.get("/pages/<int:url_id>/edit")
def edit(url_id: int) -> str:
    version = store().edits(url_id).current().version
    page = page_or_404(url_id)
    if page["text"] is None:
        raise UserError(_("Only a kept page can be edited."))
    page["text"] = _markdown(page)
    labels = [_("Title"), _("Author"), _("Date"), _("Source"), _("Language"), _("Text")]
    return crawl_screen(
        "edit.html",
        "pages",
        heading=page["title"] or page["url"],
        back=url_for(".show", url_id=url_id),
        version=version,
        has_markdown=True,
        fields=[
            (name, label, page[name] or "", digest(page[name])) for name, label in zip(FIELDS, labels, strict=True)
        ],
    )


@views.post("/pages/<int:url_id>/edit")
@or_again(edit)
def save(url_id: int) -> ResponseReturnValue:
    page = page_or_404(url_id)
    g.changes = changed_fields(FIELDS)
    changes: dict[str, object] = dict(g.changes)
    if day := g.changes.get("published"):
        changes["published"] = parse_date(day)
        with naming(_("Date"), "field.published"):
            if not changes["published"]:
                raise UserError(_("Write the date as year-month-day, such as 2024-03-31."))
    if "text" in changes:
        if request.form.get("was.text") not in (None, digest(_markdown(page))):
            raise EditConflict(_("The text has changed since you opened it, so nothing was saved."))
        changes |= with_markdown(store(), url_id, g.changes["text"])
        with naming(_("Text"), "field.text"):
            if not changes["text"]:
                raise UserError(_("A page needs some text. To be rid of the page, delete it."))
    if store().edits(url_id).change(number("version"), "edit", **changes):
        flash(_("Saved."))
    else:
        flash(_("Nothing was changed."), "note")
    return redirect(url_for(".show", url_id=url_id))


@views.post("/pages/<int:url_id>/delete")
def delete(url_id: int) -> ResponseReturnValue:
    page_or_404(url_id)
    restores = "restore" in request.form
    store().edits(url_id).change(number("version"), "restore" if restores else "delete", deleted=int(not restores))
    return redirect(url_for(".show", url_id=url_id))


@views.post("/pages/<int:url_id>/undo")
def undo(url_id: int) -> ResponseReturnValue:
    page_or_404(url_id)
    with store().db.transaction():
        store().edits(url_id).undo(number("version"))
        follow_own_crop(store(), url_id)  # the page may have been fetched again since that crop
    flash(_("Undone."))
    return redirect(came_from())


def _markdown(page: dict[str, Any]) -> str:
    return page_markdown(store(), page["id"], page["text"]) if page["text"] else ""
