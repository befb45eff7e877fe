"""Makes a page's text of its crop and of what a person wrote, so that neither undoes the other."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from topicspider.analysis.body.main_text import find_body
from topicspider.analysis.markdown import render_text
from topicspider.analysis.markdown.merging import counterparts, cropped_corrections, merge, with_corrections
from topicspider.analysis.markdown.reading import as_text
from topicspider.store.pages.formatting import markdown_from_page

if TYPE_CHECKING:
    from topicspider.store import Store
    from topicspider.store.review.crops import Part


def begin_rewrite(store: Store, url_id: int, cropped: str, written: str, earlier: Mapping[str, str]) -> dict[str, Any]:
    """The `text` and `rewrite` of a page whose Markdown a person has replaced with `written`."""
    now = markdown_from_page(store, url_id, cropped)
    hidden = cropped_corrections(earlier["basis"], earlier["written"], earlier["markdown"]) if earlier else []
    basis, all_written = with_corrections(now, written, hidden)
    rewrite = {"basis": basis, "written": all_written, "markdown": written}
    return {"text": _text_of(written, now, cropped), "rewrite": rewrite}


def follow_rewrite(
    store: Store, url_id: int, left_out: list[str], cropped: str, rewrite: Mapping[str, str]
) -> dict[str, Any]:
    """The same, after the text beneath the corrections has become `cropped`."""
    now = markdown_from_page(store, url_id, cropped)
    markdown = merge(rewrite["basis"], rewrite["written"], now, left_out)
    return {"text": _text_of(markdown, now, cropped), "rewrite": {**rewrite, "markdown": markdown}}


def plain_rewrite(store: Store, url_id: int, parts: list[Part], text: str) -> dict[str, str]:
    """For an edit that was stored as plain text alone, as in format 1. It is taken to have begun from the body."""
    body = "\n\n".join(render_text(part.document, find_body(part.document).blocks) for part in parts)
    written = markdown_from_page(store, url_id, text)
    return {"basis": markdown_from_page(store, url_id, body), "written": written, "markdown": written}


def _text_of(markdown: str, page_markdown: str, page_text: str) -> str:
    """Lines that the person left alone stay as the page has them, also where Markdown would take a sign for markup."""
    read, exact = ([line for line in text.split("\n") if line.strip()] for text in (as_text(page_markdown), page_text))
    as_on_page = {read[here]: exact[there] for here, there in counterparts(read, exact).items()}
    return "\n".join(as_on_page.get(line, line) for line in as_text(markdown).split("\n"))
