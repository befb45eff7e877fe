"""Searches in rounds, each with queries or pages that were not asked for before."""

import logging
from collections import deque
from collections.abc import Sequence

from topicspider.analysis.relevance.keywords import Keyword
from topicspider.errors import UserError
from topicspider.topics.discovery.queries import as_term, as_typed, conditions, queries_from, query_of, search_terms
from topicspider.topics.discovery.results import Result, SearchEngine
from topicspider.wording.messages import Message

logger = logging.getLogger(__name__)

MAX_REQUESTS = 40  # in one run; Brave charges for each
REQUESTS_A_ROUND = 4  # what SearXNG's limiter allows in an hour
_LEARNED_A_ROUND = 2


class Prospector:
    def __init__(
        self, engine: SearchEngine, keywords: Sequence[Keyword], max_requests: int = MAX_REQUESTS, about: str = ""
    ) -> None:
        self.engine = engine
        self.requests = 0
        self._max_requests = max_requests
        self._terms = search_terms(keywords)
        if not self._terms:
            raise UserError(Message("a search needs at least one keyword with a positive weight"))
        self._always = conditions(keywords)
        self._fresh = deque(dict.fromkeys(as_typed(about, self._always) + queries_from(self._terms, self._always)))
        self._known_queries = set(self._fresh)
        self._deeper: deque[tuple[str, int]] = deque()
        self._seen: set[str] = set()
        self._refused = False
        self._note = ""

    @property
    def is_spent(self) -> bool:
        return self._refused or self.requests >= self._max_requests or not (self._fresh or self._deeper)

    def learn(self, terms: Sequence[str]) -> None:
        """Pairs the best keyword with words that the crawl's good pages use, to be asked next."""
        own = {term.strip('"').casefold() for term in self._terms}
        queries = [
            query_of([self._terms[0], as_term(term)], self._always) for term in terms if term.casefold() not in own
        ]
        new = [query for query in queries if query not in self._known_queries][:_LEARNED_A_ROUND]
        self._known_queries.update(new)
        self._fresh.extendleft(reversed(new))

    def first_round(self) -> list[Result]:
        """Goes on until something is found. Raises UserError if nothing is."""
        results = self.next_round()
        while not results and not self.is_spent:
            results = self.next_round()
        if not results:
            cause = Message("{name} found nothing for the keywords", name=self.engine.name)
            raise UserError(Message("{cause}; {note}", cause=cause, note=self._note) if self._note else cause)
        return results

    def next_round(self) -> list[Result]:
        """Results that are new. Once anything was found, a refusal only ends the searching."""
        results: list[Result] = []
        for _ in range(REQUESTS_A_ROUND):
            if self.is_spent:
                break
            try:
                results += self._ask(*self._next_request())
            except UserError as error:
                self._refused = True
                if not self._seen:
                    raise
                logger.warning("No more searching in this run: %s", error)
        return results

    def _next_request(self) -> tuple[str, int]:
        """New queries and further pages of fruitful ones take turns."""
        if self._deeper and (self.requests % 2 or not self._fresh):
            return self._deeper.popleft()
        return self._fresh.popleft(), 1

    def _ask(self, query: str, page: int) -> list[Result]:
        self.requests += 1
        answer = self.engine.search(query, page)
        self._note = answer.note or self._note
        new = []
        for result in answer.results:
            if result.url not in self._seen:
                self._seen.add(result.url)
                new.append(result)
        # Engines that cannot page repeat their first page for ever.
        if new and answer.has_more:
            self._deeper.append((query, page + 1))
        logger.info("%s, page %d of %r: %d new results", self.engine.name, page, query, len(new))
        return new
