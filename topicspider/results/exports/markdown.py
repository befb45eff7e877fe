"""A kept page as Markdown. The record's text decides what it says; the saved HTML only adds the formatting."""

import json
import re
from itertools import dropwhile
from typing import Any

from topicspider.analysis.extraction import extract_document
from topicspider.analysis.html.document import Document, Unreadable
from topicspider.analysis.markdown import render_markdown, render_text
from topicspider.results.exports.records import public
from topicspider.store import Store

_FRONT_MATTER = ("title", "url", "author", "published", "source", "language", "keywords", "score", "fetched_at")
_NOT_FOR_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_MARKUP = re.compile(r"[\\`*_\[\]<&~]|^(?:[#>=+]|-(?! ))", re.MULTILINE)


def as_markdown(store: Store, record: dict[str, Any], chain: list[int]) -> str:
    """`chain` has the ids of the pages that the text comes from."""
    fields, text = public(record), record["text"] or ""
    lines = [f"{name}: {json.dumps(fields[name], ensure_ascii=False)}\n" for name in _FRONT_MATTER if fields[name]]
    body = _formatted(store, chain, text) or re.sub(r"(?<=\S)\n(?=\S)", "  \n", _MARKUP.sub(r"\\\g<0>", text))
    return f"---\n{_NOT_FOR_YAML.sub(' ', ''.join(lines))}---\n\n{body}\n"


def _formatted(store: Store, chain: list[int], text: str) -> str | None:
    """None where the pages' blocks do not add up to `text`, as after a person has rewritten it."""
    pages = store.graph.describe(chain)
    chosen: list[tuple[Document, list[int]]] = []
    seen: set[str] = set()
    for url_id in chain:
        if not (content := store.pages.content(url_id)):
            return None
        try:
            document = Document(content.html, pages[url_id]["url"], content.encoding)
        except Unreadable:
            return None
        blocks = _blocks_of(text, document, seen)
        seen |= {document.blocks[index].text for index in blocks}
        chosen.append((document, blocks))
    if " ".join(render_text(*part) for part in chosen).split() != text.split():
        return None
    return "\n\n".join(render_markdown(*part) for part in chosen)


def _blocks_of(text: str, document: Document, seen: set[str]) -> list[int]:
    """The blocks that `text` has, without an opening that earlier parts had too."""
    page, texts = extract_document(document), [block.text for block in document.blocks]
    if page.text == text:
        return page.body.blocks
    blocks = [index for index in page.body.blocks if texts[index] in text]
    restored = set(text.split("\n\n")) - {texts[index] for index in blocks} - seen
    last_with = {one: index for index, one in enumerate(texts) if one in restored}
    return list(dropwhile(lambda index: texts[index] in seen, sorted([*blocks, *last_with.values()])))
