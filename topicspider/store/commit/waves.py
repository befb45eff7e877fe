"""Sorts a batch into waves of pages that cannot bear on each other, so that each wave can read before it writes."""

from collections.abc import Mapping

from topicspider.items import KEPT, REDIRECT
from topicspider.store.commit.outcome import Outcome

Wave = dict[int, int]  # the ids of the pages' URLs, by their positions in the batch


def waves(outcomes: Mapping[int, Outcome]) -> list[Wave]:
    """A page comes after any that it may be a copy of.

    Revisits, redirects and pages that go on may change other pages' records, and are in no wave.
    """
    found: list[Wave] = []
    next_wave: dict[object, int] = {}  # by what a page is looked up by
    for position, outcome in outcomes.items():
        lease, mark = outcome.lease, outcome.fingerprint
        if not lease or lease.is_revisit or outcome.verdict == REDIRECT or outcome.next_part:
            continue
        keys: list[object] = []
        if mark and outcome.verdict == KEPT:
            keys = [outcome.url, outcome.canonical or outcome.url, mark.digest, *mark.bands]
        number = max((next_wave.get(key, 0) for key in keys), default=0)
        next_wave |= dict.fromkeys(keys, number + 1)
        if number == len(found):
            found.append({})
        found[number][position] = lease.url_id
    return found
