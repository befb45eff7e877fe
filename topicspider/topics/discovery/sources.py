"""Reads the `search` argument."""

from collections.abc import Sequence

from topicspider.analysis.relevance.keywords import Keyword
from topicspider.errors import UserError
from topicspider.topics.discovery.brave import Brave
from topicspider.topics.discovery.index import IndexSource
from topicspider.topics.discovery.prospector import MAX_REQUESTS, Prospector
from topicspider.topics.discovery.results import Result
from topicspider.topics.discovery.searxng import Searxng
from topicspider.wording.messages import Message


def source_for(
    search: str, keywords: Sequence[Keyword], max_requests: int = MAX_REQUESTS, about: str = ""
) -> Prospector | IndexSource:
    """Checks the argument, but asks nobody yet. A source gives results in rounds, none twice, and its calls block."""
    kind, _, address = search.strip().partition(":")
    if kind.lower() == "searxng":
        return Prospector(Searxng(address), keywords, max_requests, about)
    if kind.lower() == "brave" and "/" not in address:
        return Prospector(Brave(address.strip()), keywords, max_requests, about)
    if kind.lower() == "index":
        return IndexSource(address.strip(), keywords)
    raise UserError(Message("search must be searxng:URL, brave or index:CRAWL"))


def discover(search: str, keywords: Sequence[Keyword], limit: int = 30, about: str = "") -> list[Result]:
    """Up to `limit` results, best first."""
    source = source_for(search, keywords, about=about)
    results = found = source.first_round()
    while found and len(results) < limit and not source.is_spent:
        found = source.next_round()
        results = results + found
    return results[:limit]
