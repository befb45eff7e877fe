"""Searches a crawl's kept pages, by their words and by their meaning."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from topicspider.search.hits import Hit, hit, passage_hit
from topicspider.search.meaning import MissingModel, Nearness, nearness_to
from topicspider.search.ranking import Ranking
from topicspider.search.words import WordMatches
from topicspider.store import Store

__all__ = ["Hit", "Results", "hit", "search"]


@dataclass
class Results:
    hits: list[Hit] = field(default_factory=list)
    total: int = 0
    is_loose: bool = False  # no page has all the words, so these have some of them or are near in meaning
    is_doubtful: bool = False  # nor is any clearly near in meaning: the crawl may have no answer
    unindexed: int = 0  # kept pages that were searched by their words alone
    missing_model: str | None = None  # a model that this question needs, and this machine lacks

    def summary(self) -> dict[str, int]:
        """What `search --json` and the MCP server say beside the hits."""
        return {
            "total": self.total,
            "all_words": not self.is_loose,
            "doubtful": self.is_doubtful,
            "unindexed": self.unindexed,
        }


def search(
    store: Store,
    typed: str,
    *,
    site: str | None = None,
    language: str | None = None,
    since: str | None = None,
    until: str | None = None,
    limit: int = 10,
    offset: int = 0,
    any_word: bool = False,
    by_meaning: bool = True,
    among: Collection[int] | None = None,
    with_passages: bool = True,
) -> Results:
    """Any `typed` text is a query. Only a filter that cannot be read raises UserError. It never fetches or writes.

    With `any_word`, one word or phrase makes a match. `among` limits it to the pages with these ids. Hits without
    passages come sooner where the crawl is not indexed.
    """
    query = store.index.parse(typed)
    for name, value in {"site": site, "language": language, "since": since, "until": until}.items():
        if value and value.strip():
            query.restrict(name, value)
    if query.is_empty:
        return Results()
    if any_word and query.wanted:
        query = replace(query, wanted=[query.phrases], exact=[query.phrases])
    words = WordMatches(store, query, among)
    results = Results()
    nearness: Nearness | None = None
    if by_meaning and query.wanted:
        try:
            nearness = nearness_to(store, words)
        except MissingModel as missing:
            results.missing_model = str(missing)
        results.unindexed = max(0, words.page_count - (nearness.page_count if nearness else 0))
    ranking = Ranking(store, words, nearness)
    results.total, results.is_loose, results.is_doubtful = ranking.total, ranking.is_loose, ranking.is_doubtful
    offset, limit = max(offset, 0), max(limit, 0)
    ranks = dict(ranking.best(offset + limit)[offset:]) if offset < ranking.total else {}
    for record in store.index.records(list(ranks)):
        found = passage_hit(store, record, words, nearness) if with_passages else hit(record, query)
        results.hits.append(replace(found, rank=ranks[found.id]))
    return results
