"""Reads the `search` argument."""

from topicspider.discovery.brave import Brave
from topicspider.discovery.results import SearchEngine
from topicspider.discovery.searxng import Searxng
from topicspider.errors import UserError


def engine_for(argument: str) -> SearchEngine:
    kind, _, address = argument.strip().partition(":")
    if kind.lower() == "searxng":
        return Searxng(address)
    if kind.lower() == "brave" and not address:
        return Brave()
    raise UserError("search must be searxng:URL, brave or index:CRAWL")
