"""Estimates how many pages on the topic the queue still holds, and tells when going on is no longer worth it."""

import math
from collections import deque
from itertools import islice
from typing import NamedTuple

BETWEEN_CHECKS = 8  # pages

# benchmarks/stopping.py measures the effect of these constants.
_LEAST_WINDOW, _MOST_WINDOW, _WINDOW_SHARE = 32, 1000, 0.5
_POOR_CHANCE = 0.16
_RICH_HARVEST = 0.5
_GOOD_CHANCE, _GOOD_PAGES = 0.5, 3  # so many promising links that proved right show that the topic was reached
_SEARCH_PAGES = 200  # for a crawl that has not reached it
_DOUBT = 2.0


class Waiting(NamedTuple):
    """What the queue holds."""

    expected: float  # the sum of the chances of its ranked links
    ranked: int
    unranked: int  # seeds and the like, which come first


class Outlook:
    def __init__(self) -> None:
        self._recent: deque[tuple[float, bool]] = deque(maxlen=_MOST_WINDOW)  # the latest first
        self._pages = self._kept = self._followed = self._good = 0

    def note(self, priority: float, is_kept: bool) -> None:
        """One fetch. Up to 1, its priority was its link's chance."""
        self._pages += 1
        self._kept += is_kept
        if priority <= 1:
            self._followed += 1
            self._good += is_kept and priority >= _GOOD_CHANCE
            self._recent.appendleft((max(priority, 0.0), is_kept))

    def remaining(self, waiting: Waiting) -> int:
        """The queue's chances, corrected by how the latest ones came true."""
        window = self._window()
        found, expected = sum(is_kept for _, is_kept in window), math.fsum(chance for chance, _ in window)
        of_links = min(waiting.expected * (found + _DOUBT) / (expected + _DOUBT), waiting.ranked)
        return round(of_links + waiting.unranked * (self._kept + 0.5) / (self._pages + 1))

    def is_poor(self, best: float) -> bool:
        """Whether the links have long been poor, and the `best` chance in the queue is no better than even.

        The best link need not go first, as its host may have to wait.
        """
        window = self._window()
        if len(window) < _LEAST_WINDOW or (self._good < _GOOD_PAGES and self._followed < _SEARCH_PAGES):
            return False
        # Links that give nothing away get low chances even where they all lead to the topic.
        harvest = sum(is_kept for _, is_kept in window[:_LEAST_WINDOW]) / _LEAST_WINDOW
        if harvest >= _RICH_HARVEST or best >= _GOOD_CHANCE:
            return False
        chances = [chance for chance, _ in window]
        return all(math.fsum(part) / len(part) < _POOR_CHANCE for part in (chances, chances[:BETWEEN_CHECKS]))

    def _window(self) -> list[tuple[float, bool]]:
        return list(islice(self._recent, max(_LEAST_WINDOW, int(_WINDOW_SHARE * self._followed))))
