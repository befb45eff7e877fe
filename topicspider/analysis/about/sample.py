"""The pages that a judge learns from. Their number is bounded, so a crawl of any size costs the same for each page."""

import heapq
from zlib import crc32

from topicspider.analysis.about.description import Description
from topicspider.analysis.about.profiles import Profile
from topicspider.analysis.text.typical import column_of

_NEAREST = 300  # so that a rare topic is in the sample too
_AT_RANDOM = 1700


class Sample:
    def __init__(self, description: Description) -> None:
        self._description = description
        self._profiles: dict[int, Profile] = {}
        self.seen = 0
        self.picked: set[int] = set()  # those that are in it only for their nearness

    def add(self, page_id: int, profile: Profile) -> None:
        self.seen += 1
        self._profiles[page_id] = profile
        if len(self._profiles) > 1.5 * (_NEAREST + _AT_RANDOM):
            self.profiles()

    def profiles(self) -> dict[int, Profile]:
        """By page. The choice does not depend on the order of their arrival."""
        held = self._profiles
        if self.seen > _NEAREST + _AT_RANDOM:
            nearest = heapq.nlargest(_NEAREST, held, key=lambda page_id: self._nearness(held[page_id]))
            at_random = heapq.nsmallest(_AT_RANDOM, held, key=lambda page_id: crc32(b"%d" % page_id))
            self._profiles = {page_id: held[page_id] for page_id in sorted(nearest + at_random)}
            self.picked = set(nearest) - set(at_random)
        return dict(self._profiles)

    def _nearness(self, profile: Profile) -> float:
        if self._description.vector is not None:
            return float(profile.vector @ self._description.vector)
        weights = dict(zip(profile.columns.tolist(), profile.weights.tolist(), strict=True))
        wanted = self._description.words_in(profile.language)
        return sum(weight * weights.get(column_of(word, profile.language), 0) for word, weight in wanted.items())
