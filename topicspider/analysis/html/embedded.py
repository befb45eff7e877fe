"""The article that a page holds only as data, for its scripts to show."""

import json
import re
from collections.abc import Iterator
from html import escape, unescape
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from topicspider.analysis.html.blocks import Block

_MAX_SCRIPT_LENGTH = 3_000_000
_LEAST_BYTES = 200
_PARAGRAPH = 80  # characters
_SHELL_PROSE = 300  # with more prose than this on the page, only JSON-LD is believed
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


def embedded_article(tree: LexborHTMLParser, blocks: list[Block]) -> str | None:
    """Its HTML, unless the page shows that text or a better one."""
    prose = sum(
        size for block in blocks if (size := len(block.text) - block.link_chars) > _PARAGRAPH and not block.in_menu
    )
    texts = list(_texts(tree, is_shell=prose < _SHELL_PROSE, least=2 * prose))
    text = max(texts, key=len, default="")
    if len(text.encode(errors="ignore")) < _LEAST_BYTES or len(text) < 2 * prose:
        return None
    if 2 * len(text) < sum(map(len, texts)):  # a list of articles, none of which is the page's own
        return None
    text = text.encode(errors="ignore").decode()
    if not _MARKUP.search(text):
        text = "".join(f"<p>{escape(line)}</p>" for line in unescape(text).splitlines())
    words = set(_WORD.findall(re.sub(r"<[^<>]*>", " ", text)))
    shown = set(_WORD.findall(" ".join(block.text for block in blocks)))
    return text if 2 * len(words & shown) < len(words) else None


def _texts(tree: LexborHTMLParser, is_shell: bool, least: int) -> Iterator[str]:
    seen = set()
    for script in tree.tags("script"):
        kind = script.attrs.get("type") or ""
        if not is_shell and "ld+json" not in kind:
            continue
        source = script.text()
        if not least < len(source) < _MAX_SCRIPT_LENGTH or not (is_shell or '"articleBody"' in source):
            continue
        state = _STATE.match(source)
        if state or "json" in kind:
            for text in _values(_decoded(source[state.end() :] if state else source), is_shell):
                if text not in seen:
                    seen.add(text)
                    yield text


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
