"""Rewrites the verdicts of pages that were fetched under another topic."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from topicspider.analysis.relevance.scoring import Relevance, objection
from topicspider.analysis.text.fingerprint import fingerprint
from topicspider.items import DUPLICATE, IRRELEVANT, KEPT, MERGED
from topicspider.store.pages.records import decoded
from topicspider.wording.reasons import Reason, dump_reason

if TYPE_CHECKING:
    from topicspider.store import Store

_BATCH = 500
_SCORED = (
    "SELECT url_id FROM pages WHERE EXISTS (SELECT 1 FROM contents WHERE contents.url_id = pages.url_id)"
    " AND verdict = ? AND score >= ?"
)


class Rescoring:
    """Only pages that were pruned, or dropped by a release that did not store them, need a fetch to be judged."""

    def __init__(self, store: Store) -> None:
        self._store, self._db, self._pages = store, store.db, store.pages
        self._articles, self._duplicates = store.articles, store.duplicates

    def stored(self) -> list[tuple[int, str]]:
        """The id and URL of each judged page whose text is stored, in the order of their arrival."""
        return self._db.rows(
            "SELECT id, url FROM contents JOIN pages USING (url_id) JOIN urls ON id = url_id"
            " WHERE verdict IN ? ORDER BY found_at, id",
            [[KEPT, IRRELEVANT, MERGED, DUPLICATE]],
        )

    def apply(self, relevances: Mapping[int, Relevance], threshold: float) -> None:
        """Gives the stored pages their new scores, and their copies the same."""
        for url_id, relevance in relevances.items():
            self._pages.amend(url_id, score=relevance.score, matched=relevance.matched, detail=relevance.detail)
        wanted = {
            url_id
            for url_id, relevance in relevances.items()
            if relevance.score >= threshold or self._pages.label(url_id) == KEPT
        }
        for url_id in wanted | relevances.keys():
            self._db.execute("UPDATE parts SET is_relevant = ? WHERE url_id = ?", [int(url_id in wanted), url_id])
        chains = [self._articles.chain(url_id) for url_id in relevances]
        copies = self._db.rows("SELECT url_id, same_as_id FROM pages WHERE verdict = 'duplicate'")
        twins = {url_id for url_id, original in copies if self._articles.is_twin(url_id, original)}
        articles = [
            chain
            for url_id, chain in zip(relevances, chains, strict=True)
            if chain[0] == url_id and url_id not in twins
        ]
        # Pages leave before others enter, so that none is taken for a copy of one that is about to go.
        for chain in articles:
            if wanted.isdisjoint(chain):
                for url_id in relevances.keys() & chain:
                    self._drop(url_id, objection(relevances[url_id], threshold))
        for chain in articles:
            if len(chain) > 1:
                self._articles.join(chain[0])
            elif chain[0] in wanted:
                self._keep(chain[0])
        self._follow_originals()

    def follow_label(self, url_id: int, is_wanted: bool) -> None:
        """Keeps a dropped page that a person has marked relevant, or drops it again when that mark is withdrawn."""
        page, chain = self._pages.record(url_id), self._articles.chain(url_id)
        threshold = self._store.state.get("topic", {}).get("threshold", 0)
        if not page or page["crawl_verdict"] != (IRRELEVANT if is_wanted else KEPT):
            return
        if self._pages.text(url_id) is None:
            self._store.frontier.queue(page["url"], depth=page["depth"], again=True)
        elif is_wanted:
            self._keep_with_its_article(url_id)
        elif len(chain) == 1 and (page["score"] or 0) < threshold:
            self._drop(url_id, objection(_relevance_of(page), threshold))

    def scoring(self, verdict: str, least: float = 0.0, below: float = 1e30) -> list[int]:
        """The pages with a stored text and a score in this range."""
        return self._db.column(f"{_SCORED} AND score < ? ORDER BY url_id", [verdict, least, below])

    def near_misses(self, least: float, since: float) -> list[int]:
        """The pages with a stored text that were fetched since then, and dropped for their score alone."""
        return self._db.column(
            f"{_SCORED} AND fetched_at >= ? AND reason LIKE ? ORDER BY url_id",
            [IRRELEVANT, least, since, "irrelevant_score%"],
        )

    def with_texts(self, url_ids: Sequence[int], length: int) -> Iterator[list[tuple[int, Relevance, Any, Any, Any]]]:
        """In batches, each page's id, relevance, title, the start of its text, and its language."""
        for start in range(0, len(url_ids), _BATCH):
            rows = self._db.dicts(
                "SELECT url_id, score, matched, detail, title, substr(text, 1, CAST(? AS INTEGER)) AS text, language"
                " FROM pages JOIN contents USING (url_id) WHERE url_id IN ? ORDER BY url_id",
                [length, url_ids[start : start + _BATCH]],
            )
            yield [
                (one["url_id"], _relevance_of(one), one["title"], one["text"], one["language"])
                for one in map(decoded, rows)
            ]

    def regain(self, relevances: Mapping[int, Relevance], as_of: float) -> list[int]:
        """Keeps dropped pages, unless another worker has judged them since. Returns the pages that this adds."""
        unchanged = "SELECT url_id FROM pages WHERE url_id IN ? AND verdict = ? AND fetched_at <= ? ORDER BY url_id"
        heads = []
        for url_id in self._db.column(unchanged, [list(relevances), IRRELEVANT, as_of]):
            self._pages.amend(url_id, score=relevances[url_id].score, detail=relevances[url_id].detail)
            self._keep_with_its_article(url_id)
            heads.append(self._articles.chain(url_id)[0])
        kept = self._db.column("SELECT id FROM records WHERE id IN ? AND verdict = ? ORDER BY id", [heads, KEPT])
        for url_id in kept:
            self._pages.hold_back(url_id)
        return kept

    def dropped(self) -> Iterator[list[dict[str, Any]]]:
        """In batches, what is known of the irrelevant pages whose text was not stored."""
        last_id = 0
        while rows := self._db.dicts(
            "SELECT url_id, score, matched, detail FROM pages WHERE url_id > ? AND verdict = 'irrelevant'"
            " AND NOT EXISTS (SELECT 1 FROM contents WHERE contents.url_id = pages.url_id) ORDER BY url_id LIMIT ?",
            [last_id, _BATCH],
        ):
            yield [decoded(row) for row in rows]
            last_id = rows[-1]["url_id"]

    def fetch_again(self, url_ids: list[int]) -> None:
        """Their scores are wiped, as they belong to the old topic."""
        self._db.execute(
            "UPDATE pages SET score = NULL, matched = NULL, detail = NULL, reason = ? WHERE url_id IN ?",
            [dump_reason(Reason("awaits_verdict")), url_ids],
        )
        self._store.frontier.queue_again(url_ids)
        self._store.frontier.queue_revisits(url_ids)  # ahead of new links

    def _drop(self, url_id: int, reason: Reason) -> None:
        self._pages.amend(url_id, verdict=IRRELEVANT, reason=reason, same_as_id=None)
        self._pages.refresh(url_id)

    def _keep_with_its_article(self, url_id: int) -> None:
        self._db.execute("UPDATE parts SET is_relevant = 1 WHERE url_id = ?", [url_id])
        if len(self._articles.chain(url_id)) > 1:
            self._articles.join(url_id)
        else:
            self._keep(url_id)

    def _keep(self, url_id: int) -> None:
        [(verdict, title, text, canonical)] = self._db.rows(
            "SELECT verdict, title, text, canonical FROM pages JOIN contents USING (url_id) WHERE url_id = ?", [url_id]
        )
        if verdict == KEPT:
            return
        mark = fingerprint(text)
        original = self._duplicates.original_of(url_id, title, text, mark, canonical)
        if original and self._duplicates.hand_over(original, url_id, canonical):
            self._pages.refresh(original)
            original = None
        if original:
            self._pages.amend(url_id, verdict=DUPLICATE, reason=Reason("duplicate"), same_as_id=original)
        else:
            digest = self._duplicates.register(url_id, title, mark)
            self._pages.amend(url_id, verdict=KEPT, reason=None, same_as_id=None, digest=digest)
        self._pages.refresh(url_id)

    def _follow_originals(self) -> None:
        """A copy whose text is not stored stays the copy of its original, whatever became of that."""
        self._db.execute(
            "UPDATE pages SET (score, matched, detail) ="
            " (SELECT score, matched, detail FROM pages original WHERE original.url_id = pages.same_as_id)"
            " WHERE verdict = 'duplicate' AND url_id NOT IN (SELECT url_id FROM contents)"
        )


def _relevance_of(page: dict[str, Any]) -> Relevance:
    return Relevance(page["score"] or 0, page["matched"] or [], page["detail"] or {})
