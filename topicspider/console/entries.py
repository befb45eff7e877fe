"""Reads what people type. Unlike an argument on the command line, it never names a file."""

from pathlib import Path

from topicspider.analysis.keywords import Keyword, format_keywords, parse_keyword_file, parse_keyword_list
from topicspider.analysis.seeds import typed_urls
from topicspider.analysis.textfiles import read_text
from topicspider.console.context import typed, workspace
from topicspider.console.language import _
from topicspider.console.workspace import free, slug, write_file
from topicspider.discovery.library import list_names
from topicspider.errors import UserError


def keyword_sets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(workspace().folder.glob("keywords/[!.]*.txt"))}


def save_keyword_set(name: str, keywords: list[Keyword], is_new: bool = False) -> str:
    """Returns the set's name, which for a new one is made to fit a file and to be free."""
    if is_new:
        name = free(slug(name), keyword_sets())
    # Without a BOM, Excel garbles Chinese.
    write_file(workspace().folder / "keywords" / f"{name}.txt", format_keywords(keywords), "utf-8-sig")
    return name


def chosen_keywords() -> list[Keyword]:
    """Those of a saved set, or else those typed."""
    if path := keyword_sets().get(typed("keyword_set")):
        return parse_keyword_file(read_text(path), path.stem)
    if not typed("keywords"):
        raise UserError(_("Give at least one keyword."))
    return parse_keyword_list(typed("keywords"))


def addresses(text: str) -> list[str]:
    return typed_urls(text) if text.strip() else []


def url_lists() -> list[str]:
    return list_names(workspace().folder)
