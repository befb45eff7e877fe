"""Removing and restoring blocks, on one page or by rules for its site."""

from itertools import groupby
from typing import NamedTuple

from flask import flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from topicspider.analysis.body.cropping import marks_of, rules_for
from topicspider.analysis.html.blocks import Block
from topicspider.console.context import came_from, crawl_views, number, store
from topicspider.console.forms.entries import digest
from topicspider.console.language import _, ngettext
from topicspider.console.screens import crawl_screen, page_or_404
from topicspider.console.services.recropping import catch_up
from topicspider.errors import UserError
from topicspider.store.review.crops import Part, keeps_own_words, may_have_spiders_text, parts_of, with_crop

views = crawl_views("crop")

_PATIENCE_SECONDS = 3
_NAMED, _LONGEST_NAME = 5, 60  # they travel in a cookie


class Choice(NamedTuple):
    name: str
    block: Block
    is_in: bool


@views.get("/pages/<int:url_id>/crop")
def show(url_id: int) -> str:
    page, parts = page_or_404(url_id), _parts(url_id)
    edit = store().edits(url_id).current()
    choices = []
    for part in parts:
        chosen = part.chosen(edit.crop)
        choices += [Choice(_name(part, at), block, at in chosen) for at, block in enumerate(part.document.blocks)]
    return crawl_screen(
        "crop.html",
        "pages",
        page=page,
        edit=edit,
        seen=_digest(parts),
        runs=[(is_in, list(run)) for is_in, run in groupby(choices, lambda choice: choice.is_in)],
        rules=store().crop_rules.of(page["url"]),
    )


@views.post("/pages/<int:url_id>/crop")
def save(url_id: int) -> ResponseReturnValue:
    page, parts, ticked = page_or_404(url_id), _parts(url_id), set(request.form.getlist("block"))
    if request.form.get("seen") != _digest(parts):
        raise UserError(_("The page or its site's rules changed while you cropped it. Please look again."))
    wanted = [{at for at in range(len(part.document.blocks)) if _name(part, at) in ticked} for part in parts]
    if not any(wanted):
        raise UserError(_("A page needs some text. To be rid of the page, delete it."))
    with store().db.transaction():
        if is_rule := "for_site" in request.form:
            pairs = zip(parts, wanted, strict=True)
            rules = [rule for part, blocks in pairs for rule in rules_for(part.document, part.by_rules, blocks)]
            if not rules:
                raise UserError(_("No rule was saved. First click the blocks to remove or to bring back."))
            store().crop_rules.add(page["url"], list(dict.fromkeys(rules)))
            parts = parts_of(store(), url_id)
        crop = _differences(parts, wanted)  # after new rules, only what they could not express
        edits = store().edits(url_id)
        changes = with_crop(store(), url_id, parts, crop) if crop != edits.current().crop else {}
        is_changed = edits.change(number("version"), "crop", **changes)
    if is_rule:
        _report_rule(page["url"])
    elif is_changed and keeps_own_words(store(), url_id):
        flash(_("The crop is saved, but text that was written anew stays. To remove it, edit the page."), "note")
    elif is_changed:
        flash(_("Cropped."))
    else:
        flash(_("Nothing was changed."), "note")
    return redirect(url_for("pages.show", url_id=url_id))


@views.post("/crop-rules/<int:rule_id>/withdraw")
def withdraw(rule_id: int) -> ResponseReturnValue:
    if not store().crop_rules.withdraw(rule_id):
        raise UserError(_("That rule had been withdrawn already."))
    _report(_("The rule is gone, and its pages have their text back."))
    return redirect(came_from())


def _report_rule(url: str) -> None:
    exceptions = []
    if edited := [one for one in store().crop_rules.rewritten_pages(url) if keeps_own_words(store(), one)]:
        titles = (store().pages.record(one) or {} for one in edited[:_NAMED])
        names = ", ".join((one.get("title") or one.get("url") or "")[:_LONGEST_NAME] for one in titles)
        exceptions.append(
            ngettext(
                "{n} page keeps text that was written anew in that place, until you edit it: {names}",
                "{n} pages keep text that was written anew in that place, until you edit them: {names}",
                n=len(edited),
                names=names + ", …" * (len(edited) > _NAMED),
            )
        )
    if may_have_spiders_text(store()):
        exceptions.append(
            _("Rules do not change text that the site's own spider supplied. Crop such a page by itself.")
        )
    if exceptions:
        _report(_("The rule is saved. To withdraw it, open Crop again."))
    else:
        _report(_("The rule now holds for the whole site. To withdraw it, open Crop again."))
    for exception in exceptions:
        flash(exception, "note")


def _report(done: str) -> None:
    if worker := catch_up():
        worker.join(_PATIENCE_SECONDS)
    if not worker or not worker.is_alive():
        flash(done)


def _parts(url_id: int) -> list[Part]:
    parts = parts_of(store(), url_id) if page_or_404(url_id)["text"] is not None else []
    if not parts:
        raise UserError(_("Only a kept page can be edited."))
    return parts


def _differences(parts: list[Part], wanted: list[set[int]]) -> dict[str, bool]:
    crop: dict[str, bool] = {}
    for part, blocks in zip(parts, wanted, strict=True):
        marks = marks_of(part.document)
        crop |= {marks[at]: at in blocks for at in sorted(blocks ^ part.by_rules)}
    return crop


def _name(part: Part, index: int) -> str:
    return f"{part.url_id}.{index}"


def _digest(parts: list[Part]) -> str:
    return digest("".join(f"{part.document.text}{sorted(part.by_rules)}" for part in parts))
