"""Corrects the addresses that a crawl starts from."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from topicspider.analysis.urls.scope import site_of
from topicspider.store.frontier.urls import DONE, NAMED_SEED

if TYPE_CHECKING:
    from topicspider.store import Store


def web_seeds(store: Store) -> list[str]:
    """Those that the user named, but for saved pages."""
    return [url for url in store.frontier.seeds(NAMED_SEED) if not url.startswith("file:")]


def replace_web_seeds(store: Store, wanted: Sequence[str]) -> None:
    """What was fetched stays. A site that loses its last seed leaves the scope at the next run."""
    db, frontier = store.db, store.frontier
    with db.transaction():
        dropped = list(frontier.find_all(sorted(set(web_seeds(store)) - set(wanted))).values())
        ids = [row.id for row in dropped]
        db.execute("UPDATE urls SET seed = 0 WHERE id IN ?", [ids])
        db.execute("UPDATE pages SET retry = NULL WHERE url_id IN ?", [ids])
        db.execute("UPDATE urls SET state = ? WHERE id IN (SELECT url_id FROM pages WHERE url_id IN ?)", [DONE, ids])
        db.execute("DELETE FROM leases WHERE url_id IN ?", [ids])
        db.execute(
            "DELETE FROM urls WHERE id IN ? AND NOT EXISTS (SELECT 1 FROM pages WHERE url_id = urls.id)"
            " AND NOT EXISTS (SELECT 1 FROM edges WHERE target_id = urls.id)",
            [ids],
        )
        store.sites.add(wanted)
        frontier.add_seeds(wanted, NAMED_SEED)
        if left := {site_of(row.url) for row in dropped} - set(map(site_of, frontier.seeds())):
            db.execute("DELETE FROM sites WHERE site IN ?", [sorted(left)])
            store.state.put("reach", {})  # the next run then judges every waiting URL anew
        store.hosts.refresh_best({row.host_id for row in dropped})
