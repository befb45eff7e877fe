import random
from dataclasses import replace

import pytest

from topicspider.analysis.html.links import Link
from topicspider.analysis.urls.scope import Scope
from topicspider.items import SKIPPED
from topicspider.store import open_store
from topicspider.store.commit.outcome import Outcome
from topicspider.store.commit.recorder import Recorder
from topicspider.store.frontier.leases import Room


def take(store, **options):
    return next((lease for lease, _ in store.leases.take(**options)), None)


def fetched(lease, *links):
    return Outcome(lease.url, SKIPPED, lease=lease, depth=lease.depth, links=tuple(map(Link, links)))


@pytest.fixture
def recorder(store):
    return Recorder(store, Scope(anywhere=True))


def test_the_best_url_of_a_free_host_comes_first(store):
    for url, priority in [("http://a.test/1", 0.2), ("http://b.test/2", 0.9), ("http://b.test/3", 0.5)]:
        store.frontier.queue(url, priority)
    assert [row.url for row in store.frontier.head(2)] == ["http://b.test/2", "http://b.test/3"]
    first = take(store)
    assert first.url == "http://b.test/2"
    assert take(store, room=Room(by_host={first.host_id: 0})).url == "http://a.test/1"
    store.hosts.rest("http://b.test", 60)
    assert take(store) is None
    assert store.leases.is_work_left()


def test_many_leases_at_once_are_the_best_that_the_hosts_have_room_for(store):
    for host, priorities in {"a": (0.9, 0.8, 0.7), "b": (0.6, 0.3), "c": (0.4,), "d": (0.1,)}.items():
        for priority in priorities:
            store.frontier.queue(f"http://{host}.test/{priority}", priority)
    assert [lease.priority for lease, _ in store.leases.take(4, Room(2))] == [0.9, 0.8, 0.6, 0.4]
    assert [lease.priority for lease, _ in store.leases.take(4, Room(2), floor=0.2)] == [0.7, 0.3]


def test_a_late_result_is_refused(store, recorder):
    store.frontier.add_seeds(["http://a.test/"])
    lapsed = take(store)
    store.db.execute("UPDATE leases SET expires_at = 0")
    store.leases.reclaim()
    current = take(store)
    assert recorder.record([fetched(lapsed, "http://a.test/late")]) == [None]
    assert all(recorder.record([fetched(current, "http://a.test/current")]))
    assert list(store.links.url_pairs()) == [("http://a.test/", "http://a.test/current")]


def test_a_failing_write_undoes_the_whole_commit(store, recorder):
    store.frontier.add_seeds(["http://a.test/"])
    lease = take(store)
    with pytest.raises(ZeroDivisionError):
        recorder.record([fetched(lease, "http://a.test/next").with_write(lambda store, receipt: 1 / 0)])
    assert (store.pages.counts(), store.frontier.find("http://a.test/next")) == ({}, None)
    assert all(recorder.record([fetched(lease)]))


def test_two_workers_share_a_hosts_delay(store, out):
    with open_store(out) as other:
        assert store.hosts.take_turn("http://a.test", 60) == 0
        assert 0 < other.hosts.take_turn("http://a.test", 60) <= 61


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("max_depth", [None, 3])
def test_any_order_of_leases_and_deaths_reaches_each_page_once(store, seed, max_depth):
    chance = random.Random(seed)
    urls = [f"http://h{number % 3}.test/{number}" for number in range(40)]
    web = {url: chance.sample(urls, 2) for url in urls}
    depths = {urls[0]: 0}
    for url in (order := [urls[0]]):
        order += [link for link in web[url] if link not in depths]
        depths = dict.fromkeys(web[url], depths[url] + 1) | depths
    recorder = Recorder(store, Scope(anywhere=True, max_depth=max_depth))
    store.frontier.add_seeds(urls[:1])
    in_flight, stored = [], []
    while store.leases.is_work_left():
        in_flight += filter(None, [take(store) for _ in range(chance.randrange(3))])
        if chance.random() < 0.05:
            store.leases.reclaim(everything=True)
        if in_flight:
            lease = in_flight.pop(chance.randrange(len(in_flight)))
            ranks = {link: (chance.random(), None) for link in web[lease.url]}
            stored += [lease.url] * all(recorder.record([replace(fetched(lease, *web[lease.url]), ranks=ranks)]))
    assert sorted(stored) == sorted(url for url, depth in depths.items() if max_depth is None or depth <= max_depth)
