"""What an export draws on: one moment of a crawl."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from topicspider.results.exports.records import FIELDS, public
from topicspider.results.graph import LinkGraph, ranks_are_current
from topicspider.store import Store
from topicspider.store.review.history import PAGE, Subject


class Source:
    def __init__(self, store: Store, everything: bool) -> None:
        self.store, self._everything = store, everything

    def records(self) -> Iterator[dict[str, Any]]:
        """As users get them. While a crawl runs or after a kill, the stored ranks lag, and are worked out anew."""
        links = None if ranks_are_current(self.store) else LinkGraph.load(self.store)
        owners = self.store.exporting.urls_with_associates()
        for record in self.store.pages.records(kept_only=not self._everything):
            fields = public(record)
            if links:
                fields["pagerank"] = links.rank_of(record["id"])
            if record["url"] in owners:
                fields["associates"] = self.store.associations(Subject(PAGE, record["url"])).urls()
            yield fields

    def further_columns(self) -> dict[str, set[type]]:
        """The fields that only some records have, with the types of their values."""
        columns: dict[str, set[type]] = defaultdict(set)
        for extra in self.store.exporting.extras():
            for name, value in extra.items():
                if name not in FIELDS:
                    is_huge = isinstance(value, int) and abs(value) > 2**53  # no numeric column holds it exactly
                    columns[name] |= set() if value is None else {str if is_huge else type(value)}
        if self.store.exporting.urls_with_associates():
            columns["associates"].add(list)
        return columns

    def articles(self) -> Iterator[tuple[dict[str, Any], list[int]]]:
        """Each kept record, with the ids of the pages that its text comes from."""
        articles = self.store.articles
        for record in self.store.pages.records():
            chain = articles.chain(record["id"])
            yield record, chain if chain[0] == record["id"] else [record["id"]]

    def fetched_pages(self) -> Iterator[dict[str, Any]]:
        """The records of kept pages, each followed by those of its later parts."""
        for record, chain in self.articles():
            yield record
            yield from filter(None, map(self.store.pages.record, chain[1:]))
