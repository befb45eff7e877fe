"""Reads what people type. Unlike an argument on the command line, it never names a file."""

import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from flask import request

from topicspider.analysis.relevance.keywords import (
    Keyword,
    format_keywords,
    parse_keyword_file,
    parse_keyword_list,
    refuse_only_negative,
)
from topicspider.analysis.urls.lists import list_names
from topicspider.analysis.urls.seeds import typed_url, typed_urls
from topicspider.console.context import typed, workspace
from topicspider.console.failures import naming
from topicspider.console.language import _
from topicspider.console.services.workspace import Crawl, free, slug, write_file
from topicspider.errors import UserError
from topicspider.store import is_shared
from topicspider.topics.discovery.brave import KEY_VARIABLE
from topicspider.topics.keyword_library import keywords_in, merged
from topicspider.wording.messages import Message

_MOST_ROWS = 300
_SIGNS = {"required": "+", "excluded": "-"}


def keyword_sets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(workspace().folder.glob("keywords/[!.]*.txt"))}


def save_keyword_set(name: str, keywords: list[Keyword], is_new: bool = False) -> str:
    """Returns the set's name, which for a new one is made to fit a file and to be free."""
    if is_new:
        name = free(slug(name), keyword_sets())
    # Without a BOM, Excel garbles Chinese.
    write_file(workspace().folder / "keywords" / f"{name}.txt", format_keywords(keywords), "utf-8-sig")
    return name


def chosen_keywords(are_needed: bool = True) -> list[Keyword]:
    """Those typed, and those of a saved set."""
    with naming(_("Keywords"), "keywords"):
        keywords = parse_keyword_list(typed("keywords")) if typed("keywords") else []
    if path := keyword_sets().get(typed("keyword_set")):
        keywords += keywords_in(path)
    if not keywords and are_needed:
        raise UserError(_("Give at least one keyword."))
    if are_needed:
        with naming(_("Keywords"), "keywords"):
            refuse_only_negative(keywords)
    return merged(keywords)


def keyword_table(keywords: Sequence[Keyword]) -> list[tuple[str, str, str]] | str:
    """Each row's keyword, weight and role: as they were just typed, if they were refused. A long list is text."""
    if "keyword" in request.form:
        ticked = (accepted.rpartition(" ") for accepted in request.form.getlist("accept"))
        return _typed_rows() + [(text, weight, "") for text, _space, weight in ticked]
    if len(keywords) > _MOST_ROWS:
        return format_keywords(keywords)
    roles = ["required" if one.required else "excluded" if one.excluded else "" for one in keywords]
    return [
        (one.text, "" if one.excluded else f"{one.weight:g}", role) for one, role in zip(keywords, roles, strict=True)
    ]


def typed_keywords(are_needed: bool = True) -> list[Keyword]:
    """The table's rows, the keywords typed below it, and the suggestions that were ticked."""
    lines = [_line(_SIGNS.get(role, "") + text.strip(), weight) for text, weight, role in _typed_rows() if text.strip()]
    lines += [_line(*accepted.rsplit(" ", 1)) for accepted in request.form.getlist("accept")]
    lines += [_line(text) for text in re.split("[,，、;；\n]", typed("more")) if text.strip()]
    if not (are_needed or lines or typed("text")):
        return []
    with naming(_("Keywords"), "text"):
        keywords = parse_keyword_file(typed("text") or "\n".join(["keyword,weight", *lines]), Message("the list"))
        if are_needed:
            refuse_only_negative(keywords)
    return keywords


def _typed_rows() -> list[tuple[str, str, str]]:
    form = request.form
    return list(zip(form.getlist("keyword"), form.getlist("weight"), form.getlist("role"), strict=False))


def _line(text: str, weight: str = "") -> str:
    return ",".join('"{}"'.format(" ".join(cell.replace('"', " ").split())) for cell in (text, weight))


def addresses(text: str) -> list[str]:
    return typed_urls(text, with_routes=True) if text.strip() else []


def url_lists() -> list[str]:
    return list_names(workspace().folder)


def engine_choices() -> dict[str, str]:
    choices = {"searxng": _("A SearXNG server")}
    if os.environ.get(KEY_VARIABLE):
        choices["brave"] = "Brave Search"
    return choices | {f"index:{name}": _("The crawl {name}", name=one.label()) for name, one in _local_crawls().items()}


def chosen_engine() -> str:
    """As the `search` argument has it; empty for none."""
    choice = typed("engine")
    if not choice:
        return ""
    if choice not in engine_choices():
        raise UserError(_("Choose where to search."))
    if choice == "searxng":
        if not typed("searxng"):
            raise UserError(_("Give the address of the SearXNG server."))
        with naming(_("Address of the SearXNG server"), "searxng"):
            return f"searxng:{typed_url(typed('searxng'))}"
    return choice if choice == "brave" else f"index:{_local_crawls()[choice.removeprefix('index:')].out}"


def _local_crawls() -> dict[str, Crawl]:
    """The argument is stored with the crawl, and a database's address may hold a password."""
    return {name: crawl for name, crawl in workspace().crawls().items() if not is_shared(crawl.out)}


def digest(value: str | None) -> str:
    """The same for a value and for what a browser makes of it in a form."""
    lines = (value or "").replace("\0", "").strip().splitlines()
    return hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()[:16]


def changed_fields(names: Iterable[str]) -> dict[str, str]:
    sent = {name: typed(f"field.{name}") for name in names if f"field.{name}" in request.form}
    return {name: value for name, value in sent.items() if digest(value) != typed(f"was.{name}")}
