"""Markdown as a page. A long text is converted in a process of its own, for which this is the program."""

import re
import sys
from collections.abc import Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from topicspider.analysis.formats.converter import as_page, serve
from topicspider.analysis.formats.sniff import linked

_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n(\w[\w-]*:.*?)\n(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.DOTALL)
_FIELD = re.compile(r"""^(title|author|date|description):[ \t]*["']?([^\r\n]*?)["']?\r?$""", re.MULTILINE)


def markdown_to_html(text: str) -> str:
    text, fields = text.removeprefix("\ufeff"), {}
    if front := _FRONT_MATTER.match(text):
        text, fields = text[front.end() :], dict(_FIELD.findall(front[1]))
    reader = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    reader.use(footnote_plugin, inline=False).add_render_rule("footnote_anchor", lambda *_: "")
    reader.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, renderer=_as_formula)
    reader.add_render_rule("text", _with_bare_links)
    return as_page(reader.render(text), fields.pop("title", ""), fields)


def _as_formula(latex: str, _options: Any) -> str:
    return escape(f"${latex}$")


def _with_bare_links(_renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    is_in_link = index > 0 and tokens[index - 1].type == "link_open"
    return (escape if is_in_link else linked)(tokens[index].content)


if __name__ == "__main__":
    sys.exit(serve(lambda body: markdown_to_html(body.decode())))
