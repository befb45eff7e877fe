"""Shows a page's Markdown with its structure, and with its keywords marked."""

from collections.abc import Iterable

import nh3
from markdown_it.token import Token
from markupsafe import Markup

from topicspider.analysis.markdown.reading import PARSER
from topicspider.analysis.text.snippets import highlight
from topicspider.console.display import MARKED_LENGTH, marked, phrases_of

_ATTRIBUTES = {"a": {"href"}, "ol": {"start"}}


def formatted(markdown: str, keywords: Iterable[str] | None, language: str | None) -> Markup:
    """Images are left out, as the console loads nothing from other sites."""
    phrases, tokens, length = phrases_of(keywords, language), PARSER.parse(markdown), 0
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type.startswith("heading"):  # the screen has its own h1
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
        children: list[Token] = []
        for child in token.children or []:
            if child.type == "text":
                length += len(child.content)
                is_searched = phrases and length < MARKED_LENGTH
                html = str(
                    marked(highlight(child.content, phrases, language) if is_searched else [(child.content, False)])
                )
                is_cell = before is not None and before.tag in ("td", "th")
                child.type, child.content = "html_inline", html.replace("&lt;br&gt;", "<br>") if is_cell else html
            if child.type != "image":
                children.append(child)
        token.children = children
    html = PARSER.renderer.render(tokens, PARSER.options, {})
    return Markup(nh3.clean(html, attributes=_ATTRIBUTES, url_schemes={"http", "https", "mailto"}))
