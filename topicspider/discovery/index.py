"""Seeds from our own index: an earlier crawl's best pages for new keywords, and its promising unfetched links."""

import heapq
import math
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from topicspider.analysis.keywords import Keyword, Matcher
from topicspider.analysis.urls import origin_of
from topicspider.discovery.results import Result
from topicspider.errors import UserError
from topicspider.store import Store, leads, may_exist, open_store, printable

PAGES_A_ROUND = 30
LINKS_A_ROUND = 20
_ROUNDS = 10
_TITLE_WEIGHT = 3
_SHORT_TEXT = 1500

_Lead = tuple[float, int, Result]  # worth, the page's id, and the result


class IndexSource:
    def __init__(self, crawl: str, keywords: Sequence[Keyword]) -> None:
        if not crawl or not may_exist(crawl):
            raise UserError(f"search=index: there is no crawl in {printable(crawl) or 'an empty name'}")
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
            pages = _best(self._page_leads(store), PAGES_A_ROUND * _ROUNDS)
            good_parents = {page_id for _, page_id, _ in pages[:PAGES_A_ROUND]}
            links = _best(self._link_leads(store, good_parents), LINKS_A_ROUND * _ROUNDS)
        self._pages, self._links = ([result for *_, result in found] for found in (pages, links))
        if self.is_spent:
            raise UserError(f"no web page or link in {printable(self._crawl)} has the keywords")
        return self.next_round()

    def next_round(self) -> list[Result]:
        results = self._pages[:PAGES_A_ROUND] + self._links[:LINKS_A_ROUND]
        del self._pages[:PAGES_A_ROUND], self._links[:LINKS_A_ROUND]
        return results

    def _page_leads(self, store: Store) -> Iterator[_Lead]:
        for page_id, url, title, text in leads.kept_texts(store.db):
            worth = _TITLE_WEIGHT * self._worth(title) + self._worth(text)
            yield worth, page_id, Result(url, title, " ".join(text[:200].split()))
        for page_id, url, title in leads.passed_over(store.db):
            yield _TITLE_WEIGHT * self._worth(title), page_id, Result(url, title)

    def _link_leads(self, store: Store, good_parents: set[int]) -> Iterator[_Lead]:
        for url, anchor, parent_id in leads.unfetched(store.db):
            path = unquote(url[len(origin_of(url)) :]).replace("_", " ")
            worth = self._worth(f"{anchor}\n{path}")
            yield worth * (2 if parent_id in good_parents else 1), 0, Result(url, anchor, "(not fetched yet)")

    def _worth(self, text: str) -> float:
        """More for each further keyword than for one said again, and less for a mention in a long text."""
        counts = self._matcher.find(text)
        if any(self._keywords[index].excluded for index in counts):
            return -math.inf
        length = max(1, len(text) / _SHORT_TEXT)
        return sum(self._keywords[index].weight * math.log1p(count / length) for index, count in counts.items())


def _best(found: Iterator[_Lead], count: int) -> list[_Lead]:
    on_the_web = (lead for lead in found if lead[0] > 0 and lead[2].url.startswith("http"))
    return heapq.nlargest(count, on_the_web, key=lambda lead: lead[0])
