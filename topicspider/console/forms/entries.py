"""Reads what people type. Unlike an argument on the command line, it never names a file."""

from pathlib import Path

from topicspider.analysis.relevance.keywords import Keyword, format_keywords, parse_keyword_list
from topicspider.analysis.urls.lists import list_names
from topicspider.analysis.urls.seeds import typed_urls
from topicspider.console.context import typed, workspace
from topicspider.console.language import _
from topicspider.console.services.workspace import free, slug, write_file
from topicspider.errors import UserError
from topicspider.topics.keyword_library import keywords_in, merged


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
    """Those typed, and those of a saved set."""
    keywords = parse_keyword_list(typed("keywords")) if typed("keywords") else []
    if path := keyword_sets().get(typed("keyword_set")):
        keywords += keywords_in(path)
    if not keywords:
        raise UserError(_("Give at least one keyword."))
    return merged(keywords)


def addresses(text: str) -> list[str]:
    return typed_urls(text) if text.strip() else []


def url_lists() -> list[str]:
    return list_names(workspace().folder)
