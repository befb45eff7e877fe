"""What an export draws on: one moment of a crawl."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from topicspider.analysis.passages import PASSAGE_SIZE, SMALLEST_SIZE
from topicspider.errors import UserError
from topicspider.results.exports.records import FIELDS, public
from topicspider.results.graph import LinkGraph, ranks_are_current
from topicspider.store import Store
from topicspider.store.pages.formatting import page_markdown, page_passages
from topicspider.store.review.history import PAGE, Subject
from topicspider.wording.messages import Message


@dataclass
class Source:
    store: Store
    everything: bool = False  # not only the kept pages
    with_markdown: bool = False
    chunk_size: int = PASSAGE_SIZE

    def __post_init__(self) -> None:
        if self.chunk_size < SMALLEST_SIZE:
            raise UserError(
                Message(
                    "a chunk's size is in characters, and must be at least {smallest_size}", smallest_size=SMALLEST_SIZE
                )
            )

    def records(self) -> Iterator[dict[str, Any]]:
        """As users get them."""
        for url_id, fields in self._numbered_records(kept_only=not self.everything):
            if self.with_markdown:
                fields["markdown"] = fields["text"] and page_markdown(self.store, url_id, fields["text"])
            yield fields

    def chunks(self) -> Iterator[dict[str, Any]]:
        """Each passage of each kept page, with the page's fields."""
        for url_id, fields in self._numbered_records(kept_only=True):
            for passage in page_passages(self.store, url_id, fields, self.chunk_size):
                chunk = {"id": passage.id, "url": fields["url"]} | vars(passage)
                yield chunk | {name: value for name, value in fields.items() if name not in chunk}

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
        if self.with_markdown:
            columns["markdown"] = {str}
        return columns

    def fetched_pages(self) -> Iterator[dict[str, Any]]:
        """The records of kept pages, each followed by those of its later parts."""
        for record in self.store.pages.records():
            yield record
            first, *later = self.store.articles.chain(record["id"])
            if first == record["id"]:
                yield from filter(None, map(self.store.pages.record, later))

    def _numbered_records(self, kept_only: bool) -> Iterator[tuple[int, dict[str, Any]]]:
        """While a crawl runs or after a kill, the stored ranks lag, and are worked out anew."""
        links = None if ranks_are_current(self.store) else LinkGraph.load(self.store)
        owners = self.store.exporting.urls_with_associates()
        for record in self.store.pages.records(kept_only):
            fields = public(record)
            if links:
                fields["pagerank"] = links.rank_of(record["id"])
            if record["url"] in owners:
                fields["associates"] = self.store.associations(Subject(PAGE, record["url"])).urls()
            yield record["id"], fields
