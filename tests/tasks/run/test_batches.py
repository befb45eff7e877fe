"""A task's pages and records in a PostgreSQL that may be far away."""

import pytest

from tests.outcomes import fetched
from tests.tasks.shop import list_page
from topicspider.analysis.urls.scope import Scope
from topicspider.store import open_store
from topicspider.store.commit.recorder import Recorder
from topicspider.store.commit.waves import waves
from topicspider.store.frontier.leases import Room
from topicspider.tasks.publishing.settling import Settler
from topicspider.tasks.run import rounds
from topicspider.tasks.run.files import FileStore
from topicspider.tasks.run.reading import TaskReader, TaskReply
from topicspider.tasks.spec.model import Filter, Key, Locator, Paging, Task

ROW = (Key("url", Locator(css="li a")), Key("price", Locator(css="li b")))
LIST = Filter("list", ROW, ("https://example.org/list/0",), paging=Paging(Locator(css="a.next")))
SHOP = Task("shop", (LIST, Filter("item", (Key("title", Locator(css="h1")),), source="list.url", limit=1)))


def run(store, lists, folder):
    """Reads and settles the whole shop, with all pages that are due in one batch."""
    reader, recorder = TaskReader([SHOP]), Recorder(store, Scope(anywhere=True))

    def outcome_of(lease):
        number = int(lease.url.rpartition("/")[2])
        html = lists[number] if "/list/" in lease.url else f"<h1>Item {number}</h1>"
        findings = reader.read(store, TaskReply(lease.url, html.encode(), "text/html"), FileStore(folder))
        return fetched(lease, lease.url).with_write(
            lambda store, receipt: rounds.write(store, findings, receipt.url_id, is_kept=False)
        )

    settler = Settler(SHOP, store.tasks)
    settler.catch_up()
    rounds.begin(store, SHOP)
    while leases := sorted((lease for lease, _ in store.leases.take(100, Room(100))), key=lambda lease: lease.url):
        for wave in waves(list(map(outcome_of, leases))):
            assert all(recorder.record(wave))
    settler.settle()
    store.tasks.close_round(SHOP.id)
    return [(one.id, one.parent_id, one.found, one.state, one.is_replaced) for one in store.tasks.records.each()]


def test_round_trips_hardly_grow_with_the_rows(postgresql_url, tmp_path):
    trips = []
    for count in (3, 40):
        with open_store(f"{postgresql_url}#rows{count}", create=True) as store:
            before = store.db.locked_round_trips
            assert len(run(store, [list_page(*range(count))], tmp_path)) == 2 * count
            trips.append(store.db.locked_round_trips - before)
            assert store.db.conflicts == 0
    assert trips[1] <= trips[0] + 5


@pytest.mark.parametrize(
    "lists",
    [
        [list_page(1, 2, following=1), list_page(3, 4)],
        [list_page(1, 1, 2, 1)],
        [list_page(1, 2, following=1), list_page(2, 3, following=2), list_page(2, 3, following=0)],
        [list_page(1, 2, following=0)],
    ],
    ids=["plain", "repeated rows", "repeated pages", "its own next page"],
)
def test_two_runs_store_what_they_would_in_sqlite(postgresql_url, tmp_path, lists):
    def stored(out):
        with open_store(out, create=True) as store:
            return run(store, lists, tmp_path), run(store, [one.replace("2.50", "2.75") for one in lists], tmp_path)

    expected = stored(tmp_path / "crawl")
    assert len(expected[1]) > len(expected[0]) >= 4
    assert stored(postgresql_url) == expected
