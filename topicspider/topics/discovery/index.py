"""Seeds from our own index: an earlier crawl's best pages for new keywords, and its promising unfetched links."""

import heapq
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from topicspider.analysis.relevance.keywords import Keyword, Matcher
from topicspider.analysis.urls import origin_of
from topicspider.errors import UserError
from topicspider.search import search
from topicspider.store import Store, may_exist, open_store, printable
from topicspider.topics.discovery.queries import conditions, search_terms
from topicspider.topics.discovery.results import Result
from topicspider.wording.messages import Message

PAGES_A_ROUND = 30
LINKS_A_ROUND = 20
_ROUNDS = 10


class IndexSource:
    def __init__(self, crawl: str, keywords: Sequence[Keyword]) -> None:
        if not crawl or not may_exist(crawl):
            raise UserError(
                Message("search=index: there is no crawl in {name}", name=printable(crawl) or Message("an empty name"))
            )
        self._crawl = crawl
        self._keywords = keywords
        self._matcher = Matcher(keywords)
        self._pages: list[Result] = []
        self._links: list[Result] = []

    @property
    def is_spent(self) -> bool:
        return not self._pages and not self._links

    def learn(self, terms: Sequence[str]) -> None:
        """Everything was ranked for the first round."""

    def first_round(self) -> list[Result]:
        with open_store(self._crawl) as store:
            hits = search(
                store,
                self._query(),
                limit=PAGES_A_ROUND * _ROUNDS,
                any_word=True,
                by_meaning=False,
                with_passages=False,
            ).hits
            hits = [hit for hit in hits if hit.url.startswith("http")]
            self._pages = [Result(hit.url, hit.title.text, hit.snippet.text) for hit in hits]
            guesses = self._guesses(store, {hit.id for hit in hits[:PAGES_A_ROUND]})
            best = heapq.nlargest(LINKS_A_ROUND * _ROUNDS, guesses, key=lambda guess: guess[0])
            self._links = [result for _, result in best]
        if self.is_spent:
            raise UserError(Message("no web page or link in {name} has the keywords", name=printable(self._crawl)))
        return self.next_round()

    def next_round(self) -> list[Result]:
        results = self._pages[:PAGES_A_ROUND] + self._links[:LINKS_A_ROUND]
        del self._pages[:PAGES_A_ROUND], self._links[:LINKS_A_ROUND]
        return results

    def _query(self) -> str:
        phrases = [term if term.startswith('"') else f'"{term}"' for term in search_terms(self._keywords)]
        return " ".join([*phrases, *(term for term in conditions(self._keywords) if term.startswith("-"))])

    def _guesses(self, store: Store, best_pages: set[int]) -> Iterator[tuple[float, Result]]:
        """URLs of which the index holds no text, judged by what they are called and by who links to them."""
        for url, label, parent_id in store.graph.unindexed():
            path = unquote(url[len(origin_of(url)) :]).replace("_", " ")
            found = [self._keywords[index] for index in self._matcher.find(f"{label}\n{path}")]
            worth = sum(keyword.weight for keyword in found)
            if worth > 0 and url.startswith("http") and not any(keyword.excluded for keyword in found):
                yield worth * (2 if parent_id in best_pages else 1), Result(url, label)
