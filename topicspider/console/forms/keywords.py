"""Reads the table in which keywords are typed and weighed."""

import re
from collections.abc import Sequence

from flask import request

from topicspider.analysis.relevance.keywords import Keyword, format_keywords, parse_keyword_file
from topicspider.console.context import typed

_MOST_ROWS = 300
_SIGNS = {"required": "+", "excluded": "-"}


def keyword_table(keywords: Sequence[Keyword]) -> list[tuple[str, str, str]] | str:
    """Each row's keyword, weight and role: as they were just typed, if they were refused. A long list is text."""
    if "keyword" in request.form:
        return _typed_rows()
    if len(keywords) > _MOST_ROWS:
        return format_keywords(keywords)
    roles = ["required" if one.required else "excluded" if one.excluded else "" for one in keywords]
    return [
        (one.text, "" if one.excluded else f"{one.weight:g}", role) for one, role in zip(keywords, roles, strict=True)
    ]


def typed_keywords() -> list[Keyword]:
    """The table's rows, the keywords typed below it, and the suggestions that were ticked."""
    lines = [_line(_SIGNS.get(role, "") + text.strip(), weight) for text, weight, role in _typed_rows() if text.strip()]
    lines += [_line(*accepted.rsplit(" ", 1)) for accepted in request.form.getlist("accept")]
    lines += [_line(text) for text in re.split("[,，、;；\n]", typed("more")) if text.strip()]
    return parse_keyword_file(typed("text") or "\n".join(["keyword,weight", *lines]), "the list")


def _typed_rows() -> list[tuple[str, str, str]]:
    form = request.form
    return list(zip(form.getlist("keyword"), form.getlist("weight"), form.getlist("role"), strict=False))


def _line(text: str, weight: str = "") -> str:
    return ",".join('"{}"'.format(" ".join(cell.replace('"', " ").split())) for cell in (text, weight))
