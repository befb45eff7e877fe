"""Searches a crawl's kept pages."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

from topicspider.analysis.text.query import Phrase, Query
from topicspider.analysis.text.snippets import Marked, highlight, snippet
from topicspider.analysis.text.terms import indexed
from topicspider.store import Store
from topicspider.store.db.database import Row

# The best matches by BM25 are ranked again. Each weight is the most that its signal can add, as a share of BM25.
_RERANKED = 200
_TITLE, _RELEVANCE, _PAGERANK = 0.6, 0.1, 0.15


@dataclass
class Hit:
    id: int
    url: str
    title: Marked  # empty if the page has none
    snippet: Marked
    rank: float  # what the hits are ordered by; comparable within one search only
    score: float | None  # relevance to the crawl's topic
    pagerank: float | None
    author: str | None
    published: str | None
    source: str | None
    language: str | None
    changed_at: float


@dataclass
class Results:
    hits: list[Hit] = field(default_factory=list)
    total: int = 0
    is_loose: bool = False  # no page has all the words, so these have some of them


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
) -> Results:
    """Any `typed` text is a query. Only a filter that cannot be read raises UserError."""
    query = store.index.parse(typed)
    for name, value in {"site": site, "language": language, "since": since, "until": until}.items():
        if value and value.strip():
            query.restrict(name, value)
    if query.is_empty:
        return Results()
    total, is_loose = store.index.count(query), False
    if len(query.wanted) > 1 and (any_word or not total):
        query = replace(query, wanted=[query.phrases])
        total = store.index.count(query)
        is_loose = bool(total) and not any_word
    offset, limit = max(offset, 0), max(limit, 0)
    ranked = _ranked(store, query, min(offset + limit, total)) if offset < total else []
    ranks: dict[int, float] = dict(ranked[offset : offset + limit])
    hits = [hit(record, query, ranks[record["id"]]) for record in store.index.records(list(ranks))]
    return Results(hits, total, is_loose)


def hit(record: dict[str, Any], query: Query, rank: float = 0) -> Hit:
    fields = dict(record)
    title, text = fields.pop("title") or "", fields.pop("text") or ""
    terms = query.phrases, fields["language"]
    return Hit(**fields, title=highlight(title, *terms), snippet=snippet(text, *terms), rank=rank)


def _ranked(store: Store, query: Query, count: int) -> list[Row]:
    matches = store.index.best_by_text(query, max(count, _RERANKED))
    by_text = {url_id: float(bm25) for url_id, bm25 in matches[:_RERANKED]}
    standings = store.index.standings(list(by_text))
    relevances, pageranks = _scaled([row[2] for row in standings]), _scaled([row[3] for row in standings])
    phrases, ranks = query.phrases, []
    for (url_id, title, _, _, language), relevance, pagerank in zip(standings, relevances, pageranks, strict=True):
        bonus = _TITLE * _title_fit(title or "", phrases, language) + _RELEVANCE * relevance + _PAGERANK * pagerank
        ranks.append((url_id, by_text[url_id] * (1 + bonus)))
    rest = [(url_id, float(bm25)) for url_id, bm25 in matches[_RERANKED:]]
    return [*sorted(ranks, key=lambda row: (-row[1], row[0])), *rest]


def _title_fit(title: str, phrases: list[Phrase], language: str | None) -> float:
    """1 where the title is the query. BM25 alone cannot tell that from a page that repeats the words."""
    terms = f" {indexed(title, language)} "
    phrases = [phrase for phrase in phrases if phrase.holds_in(language)]
    found = [phrase for phrase in phrases if phrase.needle in terms]
    if not found:
        return 0
    share_of_title = min(1, sum(len(phrase.terms) for phrase in found) / (terms.count(" ") - 1))
    return len(found) / len(phrases) * (1 + share_of_title) / 2


def _scaled(values: list[float | None]) -> list[float]:
    """From 0 to 1, on a logarithmic scale. A page that has no value yet counts as the least."""
    known = [value for value in values if value and value > 0]
    if not known:
        return [0] * len(values)
    least = min(known)
    span = max(math.log(max(known) / least), 1)
    return [math.log(max(value or 0, least) / least) / span for value in values]
