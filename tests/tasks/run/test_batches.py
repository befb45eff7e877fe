"""A task's pages and records in a PostgreSQL that may be far away."""

from dataclasses import replace
from urllib.parse import urlsplit

import pytest

from tests.outcomes import fetched
from tests.tasks.shop import list_page
from topicspider.analysis.urls.scope import Scope
from topicspider.store import open_store
from topicspider.store.commit.recorder import Recorder
from topicspider.store.commit.waves import waves
from topicspider.store.frontier.leases import Room
from topicspider.store.tasks.records import WHOLE
from topicspider.tasks.publishing.settling import Settler
from topicspider.tasks.run import rounds
from topicspider.tasks.run.files import FileStore
from topicspider.tasks.run.reading import TaskReader, TaskReply
from topicspider.tasks.spec.model import Cascade, Filter, Key, Locator, Paging, Task, TaskDatabase

HOME = "https://example.org"
ROW = (Key("url", Locator(css="li a")), Key("price", Locator(css="li b")))
LIST = Filter("list", ROW, (f"{HOME}/list/0",), paging=Paging(Locator(css="a.next")))
ITEM = Filter("item", (Key("title", Locator(css="h1")),), source="list.url", limit=1)
SHOP = Task("shop", (LIST, ITEM))


def run(store, lists, folder, task=SHOP, pages=None, most_batches=100):
    """Reads and settles the whole shop, with all pages that are due in one batch. `pages` are by path."""
    reader, recorder = TaskReader([task]), Recorder(store, Scope(anywhere=True))
    pages = {f"/list/{number}": html for number, html in enumerate(lists)} | (pages or {})

    def outcome_of(lease):
        path = urlsplit(lease.url).path
        html = pages.get(path, f"<h1>Item {path.rpartition('/')[2]}</h1>")
        reply = TaskReply(lease.url, html.encode(), "text/html", may_be_kept=True)
        findings = reader.read(store, reply, FileStore(folder))
        return fetched(lease, lease.url).with_write(
            lambda store, receipt: rounds.write(store, findings, receipt.url_id, is_kept=True)
        )

    settler = Settler(task, store.tasks)
    settler.catch_up()
    rounds.begin(store, task)
    for _ in range(most_batches):
        leases = sorted((lease for lease, _ in store.leases.take(100, Room(100))), key=lambda lease: lease.url)
        if not leases:
            store.tasks.close_round(task.id)
            break
        for wave in waves(list(map(outcome_of, leases))):
            assert all(recorder.record(wave))
    settler.settle()
    return [
        (one.id, one.parent_id, one.found, one.joined, one.state, one.is_replaced, one.generation)
        for one in store.tasks.records.each()
    ]


def without_conflicts(postgresql_url, folder, runs):
    """What `runs(store)` returns, which must be the same in SQLite."""
    with open_store(folder / "crawl", create=True) as local, open_store(postgresql_url, create=True) as shared:
        stored = runs(shared)
        assert stored == runs(local)
        assert shared.db.conflicts == 0
    return stored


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
    def runs(store):
        return run(store, lists, tmp_path), run(store, [one.replace("2.50", "2.75") for one in lists], tmp_path)

    first, second = without_conflicts(postgresql_url, tmp_path, runs)
    assert len(second) > len(first) >= 4


def test_a_row_without_a_link_is_written_at_the_first_try(postgresql_url, tmp_path):
    keys = (Key("url", Locator(css="a")), Key("price", Locator(css="b")))
    task = replace(SHOP, filters=(replace(LIST, keys=keys, row=Locator(css="li")), ITEM))
    lists = [list_page(1).replace("</ul>", "<li><b>7.50</b></li></ul>")]
    stored = without_conflicts(postgresql_url, tmp_path, lambda store: run(store, lists, tmp_path, task))
    assert [found.get("title", "row") for _, _, found, *_ in stored] == ["row", "row", None, "Item 1"]


@pytest.mark.parametrize("hashcode", [(), ("list.url",)])
def test_a_page_that_two_rows_link_to_is_written_at_the_first_try(postgresql_url, tmp_path, hashcode):
    lists = [list_page(1, 1).replace("1.50", "0.99", 1)]

    def runs(store):
        return [run(store, lists, tmp_path, replace(SHOP, hashcode=hashcode)) for _ in range(2)]

    assert [len(stored) for stored in without_conflicts(postgresql_url, tmp_path, runs)] == [4, 4]


def test_a_stopped_run_goes_on_with_new_rows_at_the_first_try(postgresql_url, tmp_path):
    def runs(store):
        run(store, [list_page(1)], tmp_path, most_batches=1)
        return run(store, [list_page(1, 2)], tmp_path)

    assert [generation for *_, generation in without_conflicts(postgresql_url, tmp_path, runs)] == [1, 1, 2, 2]


def test_following_pages_are_written_at_the_first_try_in_each_run(postgresql_url, tmp_path):
    cascade = Cascade(pages=Paging(Locator(css="a.next")), related=Locator(css="a.also"))
    task = replace(SHOP, filters=(LIST, replace(ITEM, keys=(Key("body", Locator(css="p"), cascade=cascade),))))
    pages = {"/item/1": '<p>One</p><a class="also" href="/also">x</a> <a class="next" href="/more">next</a>'}
    pages["/more"] = "<p>Two</p>"

    def runs(store):
        return [run(store, [list_page(1)], tmp_path, task, pages) for _ in range(2)]

    for _, (_, _, _, joined, *_) in without_conflicts(postgresql_url, tmp_path, runs):
        assert joined == {"body": "One\nTwo"}


def test_a_filter_that_reads_kept_pages_is_written_at_the_first_try(postgresql_url, tmp_path):
    task = Task("topic", (replace(ITEM, source="page.url"),))

    def runs(store):
        store.frontier.add_seeds([f"{HOME}/item/{number}" for number in range(3)])
        return run(store, [], tmp_path, task)

    stored = without_conflicts(postgresql_url, tmp_path, runs)
    assert [found["title"] for _, parent_id, found, *_ in stored if parent_id] == ["Item 0", "Item 1", "Item 2"]


def test_kept_pages_are_settled_together(postgresql_url, tmp_path):
    task = Task("topic", database=TaskDatabase("sqlite:///unused.db", table="pages"))
    with open_store(postgresql_url, create=True) as store:
        store.frontier.add_seeds([f"{HOME}/item/{number}" for number in range(30)])
        assert [state for *_, state, _, _ in run(store, [], tmp_path, task)] == ["waiting"] * 30
        store.db.execute("UPDATE task_records SET stage = ?", [WHOLE])
        trips, locked = store.db.round_trips, store.db.locked_round_trips
        Settler(task, store.tasks).settle(with_pages=False)
        assert store.db.round_trips - trips <= 15 and store.db.locked_round_trips == locked
        assert store.tasks.records.unsettled_ids(task.id) == []
