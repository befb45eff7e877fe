"""When ranking is worth its cost, and how priorities stay fresh at a cost that does not grow with the queue."""

from collections.abc import Callable, Sequence

PAGES_BETWEEN_REFRESHES = 8
ROUND_ROWS = 32  # ranked again at each refresh wherever they stand, so that a link can rise from the depths

_HEAD_ROWS = (64, 256, 1024)
_CLEARLY_BELOW = 0.5
_PAGES_PER_PLACE = 12
_LEAST_CHOICE = 12
MOST_CHOICE = 500
_WORK_PER_PAGE = 0.03  # seconds
_GROWTH = 8  # how many times over a queue is assumed to grow


def order_matters(queued: int, pages_left: float) -> bool:
    """Whether the budget is unlikely to cover all that the queue leads to."""
    return pages_left > 0 and queued >= min(max(pages_left / _GROWTH, _LEAST_CHOICE), MOST_CHOICE)


def places_after(pages: int) -> int:
    """How many requests a host may have in flight. The first pages teach most, so few are chosen without them."""
    return 1 + pages // _PAGES_PER_PLACE


def pause_per_page(delay: float, hosts: int) -> float:
    """How long a crawl must stand idle for each page, while it goes round `hosts` hosts with a delay at each.

    No clock is read, so the crawl's choices do not depend on how busy the machine is.
    """
    return max(delay / hosts - _WORK_PER_PAGE, 0.0)


def refresh_head(rank_head: Callable[[int], tuple[Sequence[float], Sequence[float]]]) -> None:
    """`rank_head(n)` ranks the best n rows again, and returns their old and their new priorities.

    If they all fall, the rows that come up behind them are likely to be as stale, so more are taken.
    """
    for rows in _HEAD_ROWS:
        old, new = rank_head(rows)
        if len(old) < rows or sorted(new)[-PAGES_BETWEEN_REFRESHES] >= _CLEARLY_BELOW * min(old):
            return
