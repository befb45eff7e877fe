"""The article that a page holds only as data, for its scripts to show."""

import json
import re
from collections.abc import Iterator
from html import escape, unescape
from typing import Any

from selectolax.lexbor import LexborNode

from topicspider.analysis.html.blocks import Block

_MAX_SCRIPT_LENGTH = 3_000_000
_LEAST_BYTES = 200
_PARAGRAPH = 250  # characters; so long a block is no part of a menu, wherever it stands
_SHELL_LENGTH = 300  # with more text than this on the page, only JSON-LD is believed
_DECLARED = ("articleBody",)
_LIKELY = (
    *_DECLARED,
    "articleText",
    "body",
    "bodyHtml",
    "body_html",
    "content",
    "contentHtml",
    "html",
    "rendered",
    "text",
)
_STATE = re.compile(r"\s*(?:window\.|var |let |const )__\w+\s*=\s*(?=\{)")
_MARKUP = re.compile(r"</(?:p|div|li|h\d)>|<br\b")
_SENTENCE_END = re.compile(r"\w[.!?](?:\s|<|$)|[。！？।]")
_WORD = re.compile(r"\w{4,12}")


def embedded_article(scripts: list[LexborNode], linked_data: list[str], blocks: list[Block]) -> str | None:
    """Its HTML, unless the page shows that text or a better one."""
    sources = [source for source in linked_data if '"articleBody"' in source]
    length = _shown_length(blocks, enough=max([_SHELL_LENGTH, *map(len, sources)]))
    is_shell = length < _SHELL_LENGTH
    if is_shell:
        sources = [source for script in scripts if (source := _data_in(script))]
    data = (_decoded(source) for source in sources if 2 * length < len(source) < _MAX_SCRIPT_LENGTH)
    texts = list(dict.fromkeys(text for one in data for text in _values(one, is_shell)))
    text = max(texts, key=len, default="")
    if len(text.encode(errors="ignore")) < _LEAST_BYTES or len(text) < 2 * length:
        return None
    if 2 * len(text) < sum(map(len, texts)):  # a list of articles, none of which is the page's own
        return None
    text = text.encode(errors="ignore").decode()
    if not _MARKUP.search(text):
        text = "".join(f"<p>{escape(line)}</p>" for line in unescape(text).splitlines())
    words = set(_WORD.findall(re.sub(r"<[^<>]*>", " ", text)))
    shown = set(_WORD.findall(" ".join(block.text for block in blocks)))
    return text if 2 * len(words & shown) < len(words) else None


def _shown_length(blocks: list[Block], enough: int) -> int:
    length = 0
    for block in blocks:
        if not block.in_menu or len(block.text) > _PARAGRAPH:
            length += len(block.text)
            if length >= enough:
                break
    return length


def _data_in(script: LexborNode) -> str | None:
    source = script.text()
    if state := _STATE.match(source):
        return source[state.end() :]
    return source if "json" in (script.attrs.get("type") or "").lower() else None


def _decoded(source: str) -> Any:
    try:
        return json.JSONDecoder(strict=False).raw_decode(source.lstrip())[0]
    except (ValueError, RecursionError):
        return None


def _values(data: Any, is_shell: bool) -> Iterator[str]:
    """A text under a vague name counts only beside a title, and if it has several sentences."""
    waiting = [(data, False)]
    while waiting:
        value, is_titled = waiting.pop()
        if isinstance(value, list):
            waiting += [(one, False) for one in value]
        elif isinstance(value, dict):
            has_title = "title" in value or "headline" in value
            for key, inner in value.items():
                if not isinstance(inner, str):
                    waiting.append((inner, has_title and key in _LIKELY))
                elif key in _DECLARED or (
                    is_shell and key in _LIKELY and (has_title or is_titled) and len(_SENTENCE_END.findall(inner)) > 2
                ):
                    yield inner
