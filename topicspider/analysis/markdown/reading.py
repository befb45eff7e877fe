"""Reads Markdown that a person may have written. HTML in it stays text."""

from markdown_it import MarkdownIt
from markdown_it.token import Token

PARSER = MarkdownIt("commonmark", {"html": False, "breaks": True, "maxNesting": 40}).enable("table")


def as_text(markdown: str) -> str:
    """Set as `render_text` sets a page's blocks."""
    pieces: list[str] = []
    cells: list[str] | None = None
    depth, marker, is_close = 0, "", False
    for token in PARSER.parse(markdown):
        text = ""
        if token.type == "list_item_open":
            marker, depth = "  " * depth + (f"{token.info}. " if token.info else "- "), depth + 1
        elif token.type == "list_item_close":
            depth -= 1
        elif token.type == "table_close" or (token.type.endswith("list_close") and not depth):
            is_close = False
        elif token.type == "tr_open":
            cells = []
        elif token.type == "inline" and cells is not None:
            cells.append(_words(token).replace("<br>", "\n"))
        elif token.type == "inline":
            text = _words(token)
        elif token.type == "tr_close":
            text = " | ".join(cells or []).rstrip(" |").lstrip(" ")
        elif token.type in ("fence", "code_block"):
            text, marker = token.content.rstrip("\n"), ""
        if text:
            is_row = cells is not None
            pieces += ["\n" if is_close and (marker or is_row) else "\n\n", marker + text]
            marker, is_close = "", bool(depth) or is_row
        if token.type == "tr_close":
            cells = None
    return "".join(pieces[1:])


def _words(inline: Token) -> str:
    shown = (one for one in inline.children or [] if one.type != "image")
    return "".join("\n" if one.type.endswith("break") else one.content for one in shown).strip()
