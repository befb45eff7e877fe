"""Finds the kept page that a new one repeats, at a cost that does not grow with the crawl."""

from collections import Counter

from topicspider.analysis.text.fingerprint import Fingerprint, fingerprint, is_near_duplicate, title_key
from topicspider.analysis.urls import copy_marks, host_of
from topicspider.items import DUPLICATE
from topicspider.store.db.database import Database

_PAGES_PER_BAND = 20  # a site's template can put thousands of pages in one band
_CANDIDATES = 4
# Pages with other titles are left out here, so that one which another worker stores meanwhile is no conflict.
_IN_BAND = (
    f"SELECT url_id FROM (SELECT url_id, title_key FROM bands WHERE band = ? ORDER BY url_id LIMIT {_PAGES_PER_BAND})"
    " first WHERE title_key IN (0, ?) OR ? = 0"
)


class Duplicates:
    def __init__(self, db: Database) -> None:
        self._db = db

    def original_of(
        self, url_id: int, title: str | None, text: str, mark: Fingerprint, canonical: str | None = None
    ) -> int | None:
        """Hashes and `canonical` only propose candidates: their text decides."""
        candidates = self._candidates(url_id, title, mark, canonical)
        select = (
            "SELECT url_id, title, text FROM pages JOIN contents USING (url_id) WHERE url_id IN ? AND verdict = 'kept'"
        )
        kept = {row[0]: row[1:] for row in self._db.rows(select, [candidates])} if candidates else {}
        return next((one for one in candidates if one in kept and is_near_duplicate(title, text, *kept[one])), None)

    def _candidates(self, url_id: int, title: str | None, mark: Fingerprint, canonical: str | None) -> list[int]:
        """The likeliest first."""
        candidates = [self._kept_with(digest) for digest in (mark.digest, _titled(mark, title))]
        if canonical:
            candidates += self._db.column("SELECT id FROM urls WHERE url = ?", [canonical])
        shared_bands: Counter[int] = Counter()
        key = title_key(title)
        for band in mark.bands:
            shared_bands.update(self._db.column(_IN_BAND, [band, key, key]))
        shared_bands.pop(url_id, None)
        candidates += [candidate for candidate, _ in shared_bands.most_common(_CANDIDATES)]
        return [candidate for candidate in dict.fromkeys(candidates) if candidate and candidate != url_id]

    def is_exact_copy(self, url_id: int, mark: Fingerprint) -> bool:
        return self._kept_with(mark.digest) not in (None, url_id)

    def register(self, url_id: int, title: str | None, mark: Fingerprint) -> str:
        """Makes a kept page findable, and returns its digest, which no other kept page has."""
        if mark.bands:
            self._db.execute(
                f"INSERT INTO bands VALUES {', '.join(['(?, ?, ?)'] * len(set(mark.bands)))}"
                " ON CONFLICT (band, url_id) DO UPDATE SET title_key = excluded.title_key",
                [value for band in set(mark.bands) for value in (band, url_id, title_key(title))],
            )
        # Two products may have one description under different names.
        for digest in (mark.digest, _titled(mark, title)):
            if self._kept_with(digest) in (None, url_id):
                return digest
        return f"{mark.digest}/{url_id}"

    def hand_over(self, old_id: int, new_id: int, canonical: str | None) -> bool:
        """Lets a page replace an original that has vanished, or that is a copy of the page's proper address.

        `canonical` is what the new page claims. An original that a person has worked on stays.
        """
        may_go = "change = 'gone'" if not self._is_proper(new_id, canonical, old_id) else "verdict = 'kept'"
        unedited = "NOT EXISTS (SELECT 1 FROM edits WHERE edits.url_id = pages.url_id)"
        if not self._db.value(f"SELECT 1 FROM pages WHERE url_id = ? AND {may_go} AND {unedited}", [old_id]):
            return False
        self._db.execute(
            "UPDATE pages SET verdict = CASE WHEN same_as_id IS NULL THEN 'duplicate' ELSE 'redirect' END,"
            " reason = CASE WHEN same_as_id IS NULL THEN 'duplicate' ELSE reason END,"
            " same_as_id = ?, change = NULL WHERE url_id = ?",
            [new_id, old_id],
        )
        self._db.forget_read_ahead()
        self._db.end_optimism()
        self._db.execute(
            "UPDATE pages SET same_as_id = ? WHERE same_as_id = ? AND verdict = ?", [new_id, old_id, DUPLICATE]
        )
        return True

    def _is_proper(self, url_id: int, claim: str | None, rival_id: int) -> bool:
        """Whether it is the canonical address or the rival's address marks a print or AMP copy."""
        url = self._db.value("SELECT url FROM urls WHERE id = ?", [url_id])
        [(rival_url, rival_claim, is_article)] = self._db.rows(
            "SELECT url, canonical, EXISTS (SELECT 1 FROM parts WHERE url_id = id AND next_id IS NOT NULL)"
            " FROM urls JOIN contents ON url_id = id WHERE id = ?",
            [rival_id],
        )
        if is_article or claim not in (None, url) or rival_claim == rival_url:
            return False
        site = host_of(url).removeprefix("www.")
        is_copy = copy_marks(rival_url) > copy_marks(url)
        return url in (claim, rival_claim) or (is_copy and f".{host_of(rival_url)}".endswith(f".{site}"))

    def _kept_with(self, digest: str) -> int | None:
        return self._db.value("SELECT url_id FROM pages WHERE verdict = 'kept' AND digest = ?", [digest])


def _titled(mark: Fingerprint, title: str | None) -> str:
    return f"{mark.digest}/{fingerprint(title or '').digest}"
