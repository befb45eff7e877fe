"""What a crawl asks for each host, each sitemap or every few seconds must cost the same however large it is."""

import pytest

from tests.filling import put
from topicspider.items import SKIPPED
from topicspider.store import open_store
from topicspider.store.pages.records import NEW_RULES, NEXT_RUN
from topicspider.store.tasks.records import OUTBOX, PUBLISHED, Record

ORIGIN = "http://example.org"
LOOK_UPS = {
    "witness": lambda store: store.walls.witness(1, [], wants_seed=False),
    "forbidden": lambda store: store.pages.retry_forbidden(1, since=0),
    "refused": lambda store: store.pages.refused_at(ORIGIN),
    "parked": lambda store: store.hosts.is_parked(ORIGIN),
    "listed": lambda store: store.visits.queue_listed(0, 10),
    "outbox": lambda store: store.tasks.records.ids_in("task", OUTBOX),
}


def grow(store, numbers):
    with store.db.transaction():
        for number in numbers:
            url, is_refused = f"http://h{number}.test/", number % 2
            url_id = put(store, url, verdict=SKIPPED if is_refused else "irrelevant", status=403)
            store.pages.amend(url_id, retry=NEW_RULES if is_refused else None)
            store.visits.note_dates({url: 1.0})
            store.tasks.records.save(Record("task", "filter", url, url, url, {}, state=PUBLISHED))


@pytest.mark.parametrize("name", LOOK_UPS)
def test_a_look_up_reads_nothing_of_other_hosts(tmp_path, name):
    """Counted in steps of SQLite's machine."""
    with open_store(tmp_path, create=True) as store:
        put(store, "home")
        counts = []
        for numbers in (range(5), range(5, 50)):
            grow(store, numbers)
            steps = []
            store.db._connection.set_progress_handler(lambda steps=steps: steps.append(1), 1)
            LOOK_UPS[name](store)
            store.db._connection.set_progress_handler(None, 1)
            counts.append(len(steps))
        assert 0 < counts[1] <= counts[0]


@pytest.mark.parametrize("state", ["done", "queued", "leased"])
def test_a_hosts_pages_are_found_while_they_are_fetched_again(store, state):
    ids = [put(store, "home"), put(store, "closed", verdict="failed", status=403)]
    ids.append(put(store, "refused", verdict=SKIPPED, status=None))
    store.pages.amend(ids[2], retry=NEW_RULES)
    grow(store, range(2))
    if state != "done":
        store.frontier.queue_again(ids)
    while state == "leased" and store.leases.take():
        pass
    store.pages.retry_forbidden(1, since=0)
    assert store.walls.witness(1, [], wants_seed=False) == f"{ORIGIN}/home"
    assert (store.pages.to_retry(NEXT_RUN), store.pages.refused_at(ORIGIN)) == ([ids[1]], [ids[2]])
