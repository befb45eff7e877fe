"""Sorts a batch into waves of pages that cannot bear on each other, so that each wave can read before it writes."""

from collections.abc import Sequence

from topicspider.analysis.text.fingerprint import title_key
from topicspider.items import KEPT
from topicspider.store.commit.outcome import Outcome


def waves(outcomes: Sequence[Outcome]) -> list[list[int]]:
    """Their positions. A page comes after any that it may be a copy of.

    Pages that go on, and those without a lease, have to read what they have written. They make the last wave.
    """
    found: list[list[int]] = []
    last: list[int] = []
    next_wave: dict[object, int] = {}
    all_have_titles = all(title_key(outcome.title) for outcome in outcomes if outcome.verdict == KEPT)
    for position, outcome in enumerate(outcomes):
        if not outcome.lease or outcome.next_part:
            last.append(position)
            continue
        keys = _keys(outcome, all_have_titles)
        number = max(next_wave.get(key, 0) for key in keys)
        next_wave |= dict.fromkeys(keys, number + 1)
        if number == len(found):
            found.append([])
        found[number].append(position)
    return [*found, last] if last else found


def _keys(outcome: Outcome, by_title: bool) -> list[object]:
    """What it is looked up by, and what it looks up."""
    keys: list[object] = [outcome.url, outcome.same_as or outcome.url]
    if (mark := outcome.fingerprint) and outcome.verdict == KEPT:
        keys += [outcome.canonical or outcome.url, mark.digest]
        keys += [(band, by_title and title_key(outcome.title)) for band in mark.bands]
    if outcome.lease and (outcome.failure or outcome.status == 403):
        keys.append(("failures", outcome.lease.host_id))
    return keys
