"""A page that was found, with the passage that answers best."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from topicspider.analysis.passages import Passage, plain_text
from topicspider.analysis.text.query import Phrase, Query
from topicspider.analysis.text.snippets import Marked, highlight, snippet
from topicspider.analysis.text.terms import indexed
from topicspider.search.meaning import Nearness
from topicspider.search.words import WEIGHT, WordMatches
from topicspider.store import Store

_ADDRESS = re.compile(r"\]\([^()\s]*\)")
_EXACT = 3  # a passage with a quoted phrase beats any without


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
    change: str | None  # "gone" if the site no longer has the page
    link: str  # `url`, with the fragment of the passage's nearest heading
    passage: str = ""  # Markdown
    passage_id: str | None = None
    headings: list[str] = field(default_factory=list)

    @property
    def section(self) -> str:
        """The headings on one line, without the one that repeats the title."""
        return " › ".join(heading for heading in self.headings if heading not in self.title.text)

    def as_json(self) -> dict[str, Any]:
        fields = {"url": self.url, "title": self.title.text or None, "snippet": self.snippet.text}
        names = ["passage", "passage_id", "headings", "link", "rank", "score", "pagerank"]
        names += ["author", "published", "source", "language", "change"]
        return fields | {"highlights": self.snippet.marks} | {name: getattr(self, name) for name in names}


def hit(record: dict[str, Any], query: Query) -> Hit:
    """Without a passage."""
    fields = dict(record)
    title, text = fields.pop("title") or "", fields.pop("text") or ""
    terms = query.phrases, fields["language"]
    return Hit(**fields, title=highlight(title, *terms), snippet=snippet(text, *terms), rank=0, link=fields["url"])


def passage_hit(store: Store, record: dict[str, Any], words: WordMatches, nearness: Nearness | None) -> Hit:
    passages, vectors = store.passages.of_page(record["id"]) or (_cut_now(store, record), None)
    if store.passages.is_outdated(record["id"]):
        count, passages = len(passages), _cut_now(store, record)
        vectors = vectors if len(passages) == count else None
    if not passages:
        return hit(record, words.query)
    cosines = nearness.of_passages(vectors) if nearness and vectors else [0.0] * len(passages)
    best = _best(passages, cosines, words, record["language"])
    found = hit(record | {"text": plain_text(best.text)}, words.query)
    return replace(found, passage=best.text, passage_id=best.id, headings=best.headings, link=best.link)


def _cut_now(store: Store, record: dict[str, Any]) -> list[Passage]:
    from topicspider.store.pages.formatting import page_passages  # it loads the extractor

    return page_passages(store, record["id"], record)


def _best(passages: list[Passage], cosines: list[float], words: WordMatches, language: str | None) -> Passage:
    query = words.query

    def times(choice: list[Phrase], terms: str) -> int:
        return sum(terms.count(phrase.needle) for phrase in choice if phrase.holds_in(language))

    def score(passage: Passage, cosine: float) -> float:
        body, headings = (
            f" {indexed(text, language)} " for text in (_ADDRESS.sub("", passage.text), " | ".join(passage.headings))
        )
        counts = [times(choice, body) + times(choice, headings) for choice in query.wanted]
        by_words = sum(weight * count / (count + 0.5) for weight, count in zip(words.weights, counts, strict=True))
        return cosine + WEIGHT * by_words + _EXACT * sum(times(choice, body + headings) > 0 for choice in query.exact)

    return max(zip(passages, cosines, strict=True), key=lambda pair: score(*pair))[0]
