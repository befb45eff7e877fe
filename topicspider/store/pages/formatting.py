"""A kept page as Markdown and as passages. Its text decides what it says; the saved HTML only adds the formatting."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import dropwhile
from typing import TYPE_CHECKING, Any, NamedTuple

from topicspider.analysis.extraction import extract_document
from topicspider.analysis.html.blocks import HEADINGS
from topicspider.analysis.html.document import Document, Unreadable
from topicspider.analysis.html.fragments import heading_links
from topicspider.analysis.markdown import render_markdown, render_text
from topicspider.analysis.passages import PASSAGE_SIZE, Passage, cut_passages

if TYPE_CHECKING:
    from topicspider.store import Store

_MARKUP = re.compile(r"[\\`*_\[\]<&~]|^(?:[#>=+]|-(?! ))", re.MULTILINE)


class _Part(NamedTuple):
    """One of the fetched pages that a text comes from, and its blocks that the text has."""

    document: Document
    blocks: list[int]


def page_markdown(store: Store, url_id: int, text: str) -> str:
    return _rewritten(store, url_id, text) or markdown_from_page(store, url_id, text)


def markdown_from_page(store: Store, url_id: int, text: str) -> str:
    """Whatever a person has written since."""
    parts = _parts(store, url_id, text)
    return _formatted(parts, text) or _partly_formatted(parts, text)


def page_passages(store: Store, url_id: int, record: Mapping[str, Any], size: int = PASSAGE_SIZE) -> list[Passage]:
    """`record` has the page's url, title and text."""
    text = record["text"] or ""
    parts = _parts(store, url_id, text)
    links = [link for part in parts for link in heading_links(*part)]
    markdown = _rewritten(store, url_id, text) or _formatted(parts, text) or _partly_formatted(parts, text)
    return cut_passages(markdown, record["url"], links, size, record["title"] or "")


def _rewritten(store: Store, url_id: int, text: str) -> str | None:
    row = store.db.row("SELECT text, markdown FROM page_rewrites JOIN edits USING (url_id) WHERE url_id = ?", [url_id])
    return row[1] if row and row[0] == text else None


def _parts(store: Store, url_id: int, text: str) -> list[_Part]:
    chain = store.articles.chain(url_id)
    chain = chain if chain[0] == url_id else [url_id]
    pages = store.graph.describe(chain)
    parts: list[_Part] = []
    seen: set[str] = set()
    for part_id in chain:
        if not (content := store.pages.content(part_id)):
            return []
        try:
            document = Document(content.html, pages[part_id]["url"], content.encoding)
        except Unreadable:
            return []
        blocks = _blocks_of(text, document, seen)
        seen |= {document.blocks[index].text for index in blocks}
        parts.append(_Part(document, blocks))
    return parts


def _formatted(parts: list[_Part], text: str) -> str | None:
    """None where the pages' blocks do not add up to `text`, as after a person has rewritten it."""
    if " ".join(render_text(*part) for part in parts).split() != text.split():
        return None
    return "\n\n".join(render_markdown(*part) for part in parts)


def _escaped(text: str) -> str:
    return re.sub(r"(?<=\S)\n(?=\S)", "  \n", _MARKUP.sub(r"\\\g<0>", text))


def _partly_formatted(parts: list[_Part], text: str) -> str:
    """A text that a person or an earlier extractor wrote keeps the headings, code and paragraphs that the page has."""
    found: dict[str, tuple[Document, int]] = {}  # by their first paragraph, as code may have several
    for document, blocks in parts:
        for index in blocks:
            opening = document.blocks[index].text.partition("\n\n")[0]
            if opening not in found or document.blocks[index].tag in HEADINGS:
                found[opening] = document, index
    paragraphs, pieces, place = text.replace("\r\n", "\n").split("\n\n"), [], 0
    while place < len(paragraphs):
        piece, count = _escaped(paragraphs[place]), 1
        if paragraphs[place] in found:
            document, index = found[paragraphs[place]]
            written = render_text(document, [index]).split("\n\n")
            if paragraphs[place : place + len(written)] == written:
                piece, count = render_markdown(document, [index]), len(written)
        pieces.append(piece)
        place += count
    return "\n\n".join(pieces)


def _blocks_of(text: str, document: Document, seen: set[str]) -> list[int]:
    """The blocks that `text` has, without an opening that earlier parts had too."""
    page, texts = extract_document(document), [block.text for block in document.blocks]
    if page.text == text:
        return page.body.blocks
    blocks = [index for index in page.body.blocks if texts[index] in text]
    restored = set(text.split("\n\n")) - {texts[index] for index in blocks} - seen
    last_with = {one: index for index, one in enumerate(texts) if one in restored}
    return list(dropwhile(lambda index: texts[index] in seen, sorted([*blocks, *last_with.values()])))
