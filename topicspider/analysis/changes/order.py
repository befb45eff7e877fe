"""Shares a run's fetches among the pages that could be revisited."""

import numpy as np

from topicspider.analysis.changes.rates import DAY

LIKELY = 0.25  # the chance of a change from which `revisit=auto` fetches a page
LONGEST_WAIT = 30 * DAY  # after which it does so anyway
_OLDEST_TURN = 10  # every so many fetches go to the page that has waited longest


def revisit_order(worth: np.ndarray, waited: np.ndarray, leads: np.ndarray, room: int) -> list[int]:
    """The positions of up to `room` pages. Those that `leads` marks go first, but take at most half of the room."""
    room = min(room, len(worth))
    by_worth = np.lexsort((-waited, -worth))
    first = by_worth[leads[by_worth]][: (room + 1) // 2].tolist()
    best, oldest = iter(by_worth.tolist()), iter(np.argsort(-waited, kind="stable").tolist())
    chosen = dict.fromkeys(first)
    rest = room - len(first)
    # Early in each ten, because new links may use up the end of the run.
    turn = 4 if rest > 4 else rest - 1 if rest and waited.max() > LONGEST_WAIT else None
    for place in range(rest):
        source = oldest if place % _OLDEST_TURN == turn else best
        chosen[next(one for one in source if one not in chosen)] = None
    return list(chosen)
