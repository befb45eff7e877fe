"""What a run has in flight, and how many more pages it may fetch."""

from topicspider.items import REDIRECT, Lease, PageItem
from topicspider.store.frontier.hosts import is_unanswered

FREE_FETCHES_PER_PAGE = 25  # redirects and sitemaps are not pages, but a budget must still end


class Budget:
    def __init__(self, max_pages: int, places_per_host: int) -> None:
        self._max_pages = max_pages or float("inf")
        self.places_per_host = places_per_host
        self.held: dict[int, Lease] = {}  # by token
        self._set_aside: set[int] = set()
        self._pages = self._free_fetches = 0

    @property
    def pages_left(self) -> float:
        """Beyond those in flight."""
        if self._free_fetches >= FREE_FETCHES_PER_PAGE * self._max_pages:
            return 0
        return self._max_pages - self._pages - len(self.held) + len(self._set_aside)

    @property
    def is_spent(self) -> bool:
        return self._pages >= self._max_pages

    def end(self) -> None:
        """Leaves only the pages that are in flight."""
        self._max_pages = self._pages + len(self.held)

    def holds(self, lease: Lease | None) -> bool:
        return lease is not None and lease.token in self.held

    def set_aside(self, lease: Lease) -> None:
        """Lets other hosts have the page that was kept for a request which cannot be sent yet."""
        self._set_aside.add(lease.token)

    def take_up(self, lease: Lease) -> bool:
        """Undoes `set_aside`, if a page is still left."""
        if lease.token in self._set_aside and self.pages_left <= 0:
            return False
        self._set_aside.discard(lease.token)
        return True

    def release(self, lease: Lease) -> None:
        self.held.pop(lease.token, None)
        self._set_aside.discard(lease.token)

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
        self.release(visit.lease)
        if not visit.receipt or visit.receipt.is_retried or not visit.was_sent:
            return
        if item.verdict == REDIRECT or visit.is_sitemap:
            self._free_fetches += 1
        elif not is_unanswered(visit.receipt.reason):
            self._pages += 1
