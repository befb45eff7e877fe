"""What a run has in flight, and how many more pages it may fetch."""

from collections import Counter

from topicspider.items import REDIRECT, Lease, PageItem

FREE_FETCHES_PER_PAGE = 25  # redirects and sitemaps are not pages, but a budget must still end


class Budget:
    def __init__(self, max_pages: int, places: int, places_per_host: int) -> None:
        self._max_pages, self._places = max_pages or float("inf"), places
        self.places_per_host = places_per_host
        self.held: dict[int, Lease] = {}  # by token
        self._pages = self._free_fetches = 0

    @property
    def pages_left(self) -> float:
        """Beyond those in flight."""
        if self._free_fetches >= FREE_FETCHES_PER_PAGE * self._max_pages:
            return 0
        return self._max_pages - self._pages - len(self.held)

    def holds(self, lease: Lease | None) -> bool:
        return lease is not None and lease.token in self.held

    def busy_hosts(self) -> list[int]:
        load = Counter(lease.host_id for lease in self.held.values())
        # The last free place is kept for another host, so that a few slow ones cannot stall the rest.
        is_last_place = len(load) > 1 and 0 < self._places - 1 <= len(self.held)
        return [host_id for host_id, count in load.items() if count >= self.places_per_host or is_last_place]

    def spend_page(self) -> bool:
        """Takes one page for a request that has no lease, if one is left."""
        is_left = self.pages_left > 0
        self._pages += is_left
        return is_left

    def settle(self, item: PageItem) -> None:
        """Frees the place of a fetch that has been dealt with, and counts it."""
        visit = item.visit
        if not visit.lease:
            return
        self.held.pop(visit.lease.token, None)
        if not visit.receipt or visit.receipt.is_retried or not visit.was_sent:
            return
        if item.verdict == REDIRECT or visit.is_sitemap:
            self._free_fetches += 1
        else:
            self._pages += 1
