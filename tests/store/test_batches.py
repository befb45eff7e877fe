"""Many outcomes in one transaction."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from tests.outcomes import fetched
from topicspider.analysis.urls.scope import Scope
from topicspider.items import FAILED, IRRELEVANT, REDIRECT
from topicspider.store import open_store
from topicspider.store.commit.outcome import Outcome
from topicspider.store.commit.recorder import Recorder
from topicspider.store.commit.waves import waves
from topicspider.store.frontier.leases import Room
from topicspider.store.watching.comparing import compare
from topicspider.wording.reasons import Reason

URLS = [f"http://h{number % 4}.test/{number}" for number in range(60)]


def take(store, count):
    return [lease for lease, _ in store.leases.take(count, Room(count))]


def answer(lease, seed):
    """New pages, copies, near copies, irrelevant pages, failures and redirects."""
    chance = random.Random(f"{seed}{lease.url}")
    kind, links = chance.randrange(10), chance.sample(URLS, 4)
    if kind == 0:
        return Outcome(lease.url, FAILED, Reason("no_text"), lease=lease, status=404)
    if kind == 1:
        return Outcome(lease.url, REDIRECT, same_as=f"{lease.url}/moved", lease=lease, status=301, is_permanent=True)
    outcome = fetched(lease, chance.randrange(25), links, ending="Printed." * chance.randrange(2))
    return replace(outcome, verdict=IRRELEVANT) if kind == 2 else outcome


def crawl(store, seed, together):
    recorder = Recorder(store, Scope(anywhere=True))
    store.frontier.add_seeds(URLS[:30])
    while leases := take(store, 100):
        outcomes = [answer(lease, seed) for lease in sorted(leases, key=lambda lease: lease.url)]
        for batch in [outcomes] if together else [[one] for one in outcomes]:
            assert all(recorder.record(batch))
    records = {one["url"]: (one["verdict"], one["same_as"], one["text"]) for one in store.pages.records(False)}
    indexed = store.db.rows("SELECT url, revision FROM search_facts JOIN urls ON id = url_id WHERE digest IS NOT NULL")
    assert len({revision for _, revision in indexed}) == len(indexed)
    return records, sorted(store.links.url_pairs()), sorted(url for url, _ in indexed)


@pytest.mark.parametrize("seed", range(3))
def test_a_batch_stores_what_its_pages_would_one_by_one(store, tmp_path, seed):
    with open_store(tmp_path / "singly", create=True) as singly:
        expected = crawl(singly, seed, together=False)
    assert {"kept", "duplicate", "irrelevant", "redirect"} <= {verdict for verdict, *_ in expected[0].values()}
    assert crawl(store, seed, together=True) == expected


def test_round_trips_hardly_grow_with_the_batch(postgresql_url):
    with open_store(postgresql_url, create=True) as store:
        recorder, trips = Recorder(store, Scope(anywhere=True)), []
        store.frontier.add_seeds(URLS)
        for count in (2, 30):
            before = store.db.round_trips
            leases = take(store, count)
            recorder.record([fetched(lease, lease.url, [f"{lease.url}/next", *URLS[:5]]) for lease in leases])
            trips.append(store.db.round_trips - before)
        assert trips[0] <= 10 and trips[1] <= trips[0] + 5  # a few pages may be alike, and wait for each other


def revisit(store, keys, together=True):
    """Reads the first pages again, each with the text of its key. Returns the round trips, and those under the lock."""
    recorder, db = Recorder(store, Scope(anywhere=True)), store.db
    store.frontier.queue_revisits([row.id for row in store.frontier.find_all(URLS[: len(keys)]).values()])
    leases = sorted(take(store, len(keys)), key=lambda lease: URLS.index(lease.url))
    outcomes = [fetched(lease, key, URLS[:5]) for lease, key in zip(leases, keys, strict=True)]
    outcomes = [replace(one, difference=compare(store, one.lease.url_id, one)) for one in outcomes]
    before = (db.round_trips, db.locked_round_trips) if db.is_remote else None
    for batch in waves(outcomes) if together else [[one] for one in outcomes]:
        assert all(recorder.record(batch))
    return before and (db.round_trips - before[0], db.locked_round_trips - before[1])


def first_visit(store, count):
    store.frontier.add_seeds(URLS[:count])
    Recorder(store, Scope(anywhere=True)).record([fetched(one, URLS.index(one.url)) for one in take(store, count)])


def test_pages_that_are_read_again_share_their_round_trips(postgresql_url):
    with open_store(postgresql_url, create=True) as store:
        first_visit(store, 30)
        trips, locked = revisit(store, [number + 100 * (number % 2) for number in range(30)])
        assert trips <= 20 and locked <= 2 and store.db.conflicts == 0
        assert Counter(one["change"] for one in store.pages.records()) == {None: 15, "changed": 15}


@pytest.mark.parametrize("seed", range(4))
def test_pages_that_take_over_each_others_texts_are_stored_as_they_would_be_one_by_one(store, tmp_path, seed):
    def stored(store, together):
        first_visit(store, 12)
        revisit(store, random.Random(seed).choices(range(16), k=12), together)
        records = {one["url"]: (one["verdict"], one["same_as"], one["text"]) for one in store.pages.records(False)}
        return records, sorted(lease.url for lease in take(store, 100))

    with open_store(tmp_path / "singly", create=True) as singly:
        assert stored(store, together=True) == stored(singly, together=False)


def test_pages_that_a_sitemaps_dates_make_due_are_queued_at_the_first_try(postgresql_url):
    def write(store, receipt):
        store.visits.note_dates({URLS[0]: later})
        store.visits.queue_listed(later, 10)

    with open_store(postgresql_url, create=True) as store:
        first_visit(store, 2)
        store.visits.candidates()
        later = store.db.now() + 1
        store.frontier.add_seeds(URLS[2:3])
        [lease] = take(store, 1)
        Recorder(store, Scope(anywhere=True)).record([fetched(lease, "sitemap").with_write(write)])
        assert [lease.url for lease in take(store, 3)] == URLS[:1] and store.db.conflicts == 0


def test_a_lapsed_lease_costs_the_others_nothing(store):
    store.frontier.add_seeds(URLS[:3])
    leases = take(store, 3)
    store.leases.give_back(leases[1])
    receipts = Recorder(store, Scope()).record([fetched(lease, lease.url) for lease in leases])
    assert [bool(receipt) for receipt in receipts] == [True, False, True]


def test_a_shorter_way_that_is_found_while_a_page_is_in_flight_counts(store):
    recorder = Recorder(store, Scope(anywhere=True, max_depth=3))
    store.frontier.add_seeds(URLS[:1])
    store.frontier.queue(URLS[1], 0.5, depth=3)
    seed, far = take(store, 2)
    recorder.record([fetched(seed, 0, [far.url])])
    recorder.record([fetched(far, 1, [URLS[2]])])
    assert [(lease.url, lease.depth) for lease in take(store, 2)] == [(URLS[2], 2)]


def test_a_link_keeps_its_rank_when_a_page_at_the_depth_limit_has_it_too(store):
    store.frontier.add_seeds(URLS[:1])
    store.frontier.queue(URLS[1], 0.5, depth=2)
    seed, far = take(store, 2)
    ranked = replace(fetched(seed, 0, [URLS[2]]), ranks={URLS[2]: (0.9, b"evidence")})
    Recorder(store, Scope(anywhere=True, max_depth=2)).record([ranked, fetched(far, 1, [URLS[2]])])
    assert [(lease.url, lease.priority, lease.evidence) for lease in take(store, 2)] == [(URLS[2], 0.9, b"evidence")]


def test_the_work_of_a_commit_does_not_grow_with_the_crawl(tmp_path):
    """Counted in steps of SQLite's machine. Each batch has near copies, whose originals must be looked up."""
    with open_store(tmp_path, create=True) as store:
        recorder, steps = Recorder(store, Scope(anywhere=True)), []
        store.frontier.add_seeds([f"http://h.test/{number}" for number in range(600)])
        store.db._connection.set_progress_handler(lambda: steps.append(steps.pop() + 1) if steps else None, 100)
        while leases := take(store, 40):
            steps.append(0)
            recorder.record([fetched(one, one.url_id // 2, ending="Printed." * (one.url_id % 2)) for one in leases])
        assert len(steps) == 15
        assert steps[-2] < 1.5 * steps[2]
