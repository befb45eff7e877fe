import random

import pytest

from topicspider.analysis.html.links import Link
from topicspider.analysis.urls.scope import Scope
from topicspider.items import SKIPPED, PageItem
from topicspider.store import open_store
from topicspider.store.commit.recorder import Recorder


def fetched(lease, *links):
    item = PageItem(lease.url, lease=lease).decide(SKIPPED, "no text")
    item.visit.links = [Link(url) for url in links]
    return item


@pytest.fixture
def recorder(store):
    return Recorder(store, Scope(anywhere=True))


def test_the_best_url_of_a_free_host_comes_first(store, recorder):
    for url, priority in [("http://a.test/1", 0.2), ("http://b.test/2", 0.9), ("http://b.test/3", 0.5)]:
        store.frontier.queue(url, priority)
    assert [row.url for row in store.frontier.head(2)] == ["http://b.test/2", "http://b.test/3"]
    first = recorder.leases.take([])
    assert first.url == "http://b.test/2"
    assert recorder.leases.take([first.host_id]).url == "http://a.test/1"
    store.hosts.rest("http://b.test", 60)
    assert recorder.leases.take([]) is None
    assert recorder.leases.is_work_left()


def test_a_late_result_is_refused(store, recorder):
    store.frontier.add_seeds(["http://a.test/"])
    lapsed = recorder.leases.take([])
    store.db.execute("UPDATE leases SET expires_at = 0")
    recorder.leases.reclaim()
    current = recorder.leases.take([])
    assert not recorder.record(fetched(lapsed, "http://a.test/late"))
    assert recorder.record(fetched(current, "http://a.test/current"))
    assert list(store.links.url_pairs()) == [("http://a.test/", "http://a.test/current")]


def test_a_failing_hook_undoes_the_whole_commit(store, recorder):
    store.frontier.add_seeds(["http://a.test/"])
    lease = recorder.leases.take([])
    recorder.hooks.append(lambda item: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        recorder.record(fetched(lease, "http://a.test/next"))
    assert (store.pages.counts(), store.frontier.find("http://a.test/next")) == ({}, None)
    recorder.hooks.clear()
    assert recorder.record(fetched(lease))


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
    recorder.outlinks.ranker = lambda page, links, evidence: [(chance.random(), None) for _ in links]
    store.frontier.add_seeds(urls[:1])
    in_flight, stored = [], []
    while recorder.leases.is_work_left():
        in_flight += filter(None, [recorder.leases.take([]) for _ in range(chance.randrange(3))])
        if chance.random() < 0.05:
            recorder.leases.reclaim(everything=True)
        if in_flight:
            lease = in_flight.pop(chance.randrange(len(in_flight)))
            stored += [lease.url] * recorder.record(fetched(lease, *web[lease.url]))
    assert sorted(stored) == sorted(url for url, depth in depths.items() if max_depth is None or depth <= max_depth)
