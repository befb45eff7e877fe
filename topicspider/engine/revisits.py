"""Chooses the pages that a run fetches again."""

import math
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from topicspider.analysis.changes.order import LIKELY, LONGEST_WAIT, revisit_order
from topicspider.analysis.changes.rates import Histories, chances_of_change
from topicspider.engine.arguments import AUTO
from topicspider.items import IRRELEVANT, KEPT, MERGED
from topicspider.store import Store
from topicspider.store.watching.visits import Candidate

_SHARE_OF_LINKS = 0.25  # of a budget, left to queued links that were never fetched
_WORTH = {KEPT: 1.0, MERGED: 1.0, IRRELEVANT: 0.3}  # of a change
_OTHER_WORTH = 0.1
_LIST_LINKS = 5  # kept pages that were found on a page, from which it counts as a list
_IF_LISTED_AS_SAME = 0.3  # what is left of a page's chance; sitemaps are often out of date


def queue_revisits(
    store: Store, revisit: float | str, began: float, room: float, tried: Collection[int] | None = None
) -> list[int]:
    """Queues as many as fit beside the waiting links, and returns their ids. `began` is when the run did.

    A run that is under way gives the URLs that it has `tried` already.
    """
    cutoff, now = latest_due(store, revisit, began), store.db.now()
    is_under_way = tried is not None or bool(_other_workers(store))
    if not is_under_way:
        with store.db.transaction():
            store.visits.put_behind_links()
    pages = store.visits.candidates()
    if room < math.inf:
        room -= store.visits.unfetched_count(at_most=math.ceil(room * _SHARE_OF_LINKS) if room > 1 else 0)
    spared = {*(tried or ()), *(one.id for one in pages if one.is_queued and is_under_way)}
    is_open = [one.seen_at <= cutoff and one.id not in spared for one in pages]
    chosen = choose(pages, np.array(is_open), now, int(min(room, len(pages))), only_likely=revisit == AUTO)
    store.frontier.queue_revisits(chosen)
    return chosen


def latest_due(store: Store, revisit: float | str, began: float) -> float:
    """The time after which a page was seen too recently. What a fellow worker has just fetched always was."""
    age = 0.0 if isinstance(revisit, str) else revisit
    return min([began - age, *_other_workers(store)])


def choose(pages: Sequence[Candidate], is_open: np.ndarray, now: float, room: int, only_likely: bool) -> list[int]:
    """Ids, in the order of their turns. Pages that are not open only lend their histories to their neighbours."""
    if not pages:
        return []

    def column(name: str) -> np.ndarray:
        return np.array([getattr(one, name) for one in pages], float)  # None becomes NaN

    waited, listed = now - column("seen_at"), column("is_listed_as_changed")
    hosts = _numbered(one.host_id for one in pages)
    folders = _numbered(one.url.partition("?")[0].rstrip("/").rpartition("/")[0] for one in pages)
    histories = Histories(column("changes"), column("changed_time"), column("quiet_time"), hosts, folders)
    chance = chances_of_change(histories, waited)
    chance = np.where(listed == 1, 1, np.where(listed == 0, _IF_LISTED_AS_SAME * chance, chance))
    as_list, is_sitemap = np.minimum(column("kept_links") / _LIST_LINKS, 1), column("is_sitemap") > 0
    worth = chance * (np.array([_WORTH.get(one.verdict, _OTHER_WORTH) for one in pages]) + as_list)
    leads = (column("is_seed") > 0) | (now - column("yielded_at") < LONGEST_WAIT)
    if only_likely:
        is_untried_list = (as_list == 1) & (histories.changes + histories.quiet_time == 0)
        is_open = is_open & (leads | is_sitemap | is_untried_list | (chance >= LIKELY) | (waited > LONGEST_WAIT))
    ids = column("id").astype(int)

    def order(among: np.ndarray) -> list[int]:
        return ids[among][revisit_order(worth[among], waited[among], leads[among], room)].tolist()

    # Sitemaps and feeds cost no page of the budget, and their dates bring other pages forward.
    return order(is_open & is_sitemap) + order(is_open & ~is_sitemap)


def _numbered(names: Iterable[object]) -> np.ndarray:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names])


def _other_workers(store: Store) -> list[float]:
    """When each run began that works on a shared crawl now."""
    return [] if store.folder else [run.started for run in store.runs.latest(200) if run.outcome == "running"]
