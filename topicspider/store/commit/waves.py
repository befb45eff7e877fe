"""Cuts a batch into waves of pages that cannot bear on each other, so that each wave can read before it writes."""

from collections.abc import Sequence

from topicspider.analysis.text.fingerprint import title_key
from topicspider.items import KEPT
from topicspider.store.commit.outcome import Outcome


def waves(outcomes: Sequence[Outcome]) -> list[list[Outcome]]:
    """In their order. A page that may be a copy of one in the current wave begins the next."""
    found: list[list[Outcome]] = []
    taken: set[object] = set()
    all_have_titles = all(title_key(outcome.title) for outcome in outcomes if outcome.verdict == KEPT)
    for outcome in outcomes:
        keys = _keys(outcome, all_have_titles)
        if not found or not taken.isdisjoint(keys):
            found.append([])
            taken.clear()
        found[-1].append(outcome)
        taken.update(keys)
    return found


def _keys(outcome: Outcome, by_title: bool) -> list[object]:
    """What it is looked up by, and what it looks up."""
    keys: list[object] = [outcome.url, outcome.same_as or outcome.url]
    if (mark := outcome.fingerprint) and outcome.verdict == KEPT:
        keys += [outcome.canonical or outcome.url, mark.digest]
        keys += [(band, by_title and title_key(outcome.title)) for band in mark.bands]
    if outcome.lease and (outcome.failure or outcome.status == 403):
        keys.append(("failures", outcome.lease.host_id))
    return keys
