"""Builds a keyword file from pages and crawls."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from topicspider.analysis.formats.textfiles import read_text
from topicspider.analysis.relevance.keywords import Keyword, format_keywords, identity, parse_keyword_file
from topicspider.analysis.relevance.suggestions import suggest
from topicspider.errors import UserError
from topicspider.store import Store, is_shared, may_exist, open_store
from topicspider.topics.examples import list_sources, read_sources
from topicspider.topics.learning import load_learned_words
from topicspider.topics.topic import Topic
from topicspider.wording.messages import Message

_PAGES_OF_A_CRAWL = 200


def suggest_for_crawl(store: Store, count: int = 30) -> list[Keyword]:
    """Keywords that the crawl's best pages share and its topic lacks; none if no page is kept."""
    topic = Topic.load(store)
    if topic and topic.about:
        return merged([*topic.keywords, *load_learned_words(store)])[len(topic.keywords) :][:count]
    best, others = _pages_of(store)
    return suggest(best, count, topic.keywords if topic else [], others)


def build_library(
    sources: Sequence[str], own: Sequence[Keyword], count: int, settings: Mapping[str, Any] | None = None
) -> tuple[list[Keyword], list[Keyword]]:
    """The user's keywords, which default to those of the crawls among `sources`, and `count` new ones."""
    crawls = [source for source in sources if is_shared(source) or ("://" not in source and may_exist(source))]
    pages = list_sources(source for source in sources if source not in crawls)
    texts = [text for _, text in read_sources(pages, settings)]
    inherited: list[Keyword] = []
    learned: list[Keyword] = []
    others: list[str] = []
    for crawl in crawls:
        with open_store(crawl) as store:
            best, worst = _pages_of(store)
            if not best:
                raise UserError(Message("{crawl} has no kept pages to take keywords from", crawl=store.name))
            texts += best
            others += worst
            inherited += topic.keywords if (topic := Topic.load(store)) else []
            learned += load_learned_words(store)
    known = merged(own or inherited)
    learned = merged(known + learned)[len(known) :][:count]
    return known, learned + (
        suggest(texts, count - len(learned), known + learned, others) if count > len(learned) else []
    )


def merged(keywords: Sequence[Keyword]) -> list[Keyword]:
    """Each keyword once, as it first stands."""
    distinct: dict[str, Keyword] = {}
    for keyword in keywords:
        distinct.setdefault(identity(keyword), keyword)
    return list(distinct.values())


def keywords_in(file: Path) -> list[Keyword]:
    """Those of a file that need not exist yet."""
    text = _text_of(file)
    return parse_keyword_file(text, str(file)) if text else []


def save_library(file: Path, keywords: Sequence[Keyword]) -> None:
    """Adds to the file what it lacks of `keywords`, which begin with its own. Its comments stay."""
    text, whole = _text_of(file), format_keywords(keywords)
    if text:
        added = whole.splitlines(keepends=True)[1 + len(keywords_in(file)) :]
        whole = f"{text}\n{''.join(added)}"
        if not _reads_as(whole, keywords):
            raise UserError(
                Message(
                    "cannot add to {file}, as its first columns are not keyword and weight: name a new file", file=file
                )
            )
    draft = file.with_name(f".{file.name}.new")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(whole, "utf-8-sig")  # without a BOM, Excel garbles Chinese
        draft.replace(file)
    except OSError as error:
        raise UserError(Message("cannot write {file}: {cause}", file=file, cause=error)) from None


def _pages_of(store: Store) -> tuple[list[str], list[str]]:
    """The texts of a crawl's best pages, and of those that were barely kept or are known to be irrelevant."""
    examples = store.examples
    best, worst = examples.kept(_PAGES_OF_A_CRAWL), examples.kept(_PAGES_OF_A_CRAWL // 2, best_first=False)
    if not best:
        return [], []
    bar = best[len(best) // 5][0] / 2
    others = [text for score, text in worst if score < bar] + [text for _, text in examples.given(False)]
    others += [store.pages.text(url_id) or "" for url_id, is_relevant in examples.marks().items() if not is_relevant]
    return [text for score, text in best if score >= bar], others[:_PAGES_OF_A_CRAWL]


def _text_of(file: Path) -> str:
    return read_text(file).rstrip() if file.exists() else ""


def _reads_as(text: str, keywords: Sequence[Keyword]) -> bool:
    try:
        return parse_keyword_file(text) == list(keywords)
    except UserError:
        return False
