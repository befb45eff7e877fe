"""Tells how far the log of changes can be trusted while a crawl with `about` may still revise its verdicts."""

from topicspider.store import Store


def note_settled_changes(store: Store) -> None:
    """Comes before a run gives its first verdict."""
    with store.db.transaction():
        if not store.profiles.are_unsettled():
            store.state.put("settled_change", store.changes.latest_id())


def last_settled_change(store: Store) -> int:
    latest = store.changes.latest_id()  # read first: a page that arrives meanwhile is held back with its change
    if store.profiles.are_unsettled() and store.state.get("topic", {}).get("about"):
        return store.state.get("settled_change", 0)
    return latest
