"""Workers that commit to one PostgreSQL at the same time."""

import random
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, wait
from dataclasses import replace
from multiprocessing import get_context

import pytest

from tests.outcomes import fetched
from tests.pgbouncer import pooled
from topicspider.analysis.urls.scope import Scope
from topicspider.items import DUPLICATE, FAILED, IRRELEVANT, KEPT, REDIRECT, RetryableFailure
from topicspider.store import open_store
from topicspider.store.commit.outcome import Outcome
from topicspider.store.commit.recorder import Recorder
from topicspider.store.commit.waves import waves
from topicspider.store.frontier.leases import Room
from topicspider.wording.reasons import Reason

URLS = [f"http://h{number % 5}.test/{number}" for number in range(160)]
NOTE = "Reprinted by permission."


@pytest.fixture
def workers(postgresql_url):
    with open_store(postgresql_url, create=True) as one, open_store(postgresql_url) as other:
        other.db.execute("SET lock_timeout = '5s'")  # it commits in the middle of the first one's transaction
        yield one, other


def take(store, count=1):
    return [lease for lease, _ in store.leases.take(count, Room(count))]


def lease_of(store, url, depth=0):
    store.frontier.queue(url, 9, depth, again=True)
    [lease] = take(store)
    return lease


def record(store, *outcomes, max_depth=None):
    return Recorder(store, Scope(anywhere=True, max_depth=max_depth)).record(outcomes)


def overtaken(outcome, rival):
    """`rival` runs once, when the outcome's transaction has read everything and has yet to commit."""
    waiting = [rival]
    return outcome.with_write(lambda *_: waiting and waiting.pop()())


def redirect(lease, target):
    return Outcome(lease.url, REDIRECT, same_as=target, lease=lease, status=301, is_permanent=True)


@pytest.mark.parametrize("max_depth", [None, 5])
def test_a_usual_commit_holds_no_lock_over_a_round_trip(workers, max_depth):
    store, _ = workers
    record(store, fetched(lease_of(store, URLS[0]), "first"), fetched(lease_of(store, URLS[1]), "second"))
    leases = [lease_of(store, url) for url in URLS[1:11]]
    odd = "it's 100% \\ $$ ? ; %s 好"
    outcomes = [
        Outcome(leases[0].url, KEPT, lease=leases[0], status=304, is_unchanged=True),
        fetched(leases[1], odd, [*URLS[:20], "http://new.test/a'b%20c"], ending=odd),
        replace(fetched(leases[2], 2, URLS[15:30]), bad_links=("http://[",), sitemaps=("http://h1.test/feed",)),
        replace(fetched(leases[3], 3, URLS[:5]), verdict=IRRELEVANT),
        fetched(leases[4], "first", ending=NOTE),
        redirect(leases[5], "http://elsewhere.test/"),
        redirect(leases[6], URLS[0]),
        Outcome(leases[7].url, FAILED, Reason("no_text"), lease=leases[7], status=404),
        Outcome(leases[8].url, FAILED, Reason("no_text"), lease=leases[8], failure=RetryableFailure(2)),
    ]
    before = store.db.locked_round_trips
    receipts = record(store, *outcomes, max_depth=max_depth)
    store.leases.give_back(leases[9])
    assert (store.db.locked_round_trips - before, store.db.conflicts) == (0, 0)
    assert [receipt.verdict for receipt in receipts[1:5]] == [KEPT, KEPT, IRRELEVANT, DUPLICATE]
    assert store.pages.text(leases[1].url_id) == outcomes[1].text
    assert (leases[1].url, "http://new.test/a'b%20c") in set(store.links.url_pairs())
    assert store.pages.record(store.frontier.find("http://[").id)["reason"].code == "malformed_link"


@pytest.mark.parametrize(("ending", "verdict"), [("", DUPLICATE), (NOTE, DUPLICATE), ("The mill burned down.", KEPT)])
def test_of_two_copies_that_race_one_is_kept(workers, ending, verdict):
    store, other = workers
    mine, theirs = fetched(lease_of(store, URLS[0]), 0, ending=ending), fetched(lease_of(other, URLS[1]), 0)
    [receipt] = record(store, overtaken(mine, lambda: record(other, theirs)))
    assert (receipt.verdict, store.db.conflicts) == (verdict, 1)
    assert store.changes.latest_id() == store.pages.counts()[KEPT] == 1 + (verdict == KEPT)


def test_pages_of_one_template_with_the_same_links_do_not_conflict(workers):
    store, other = workers
    mine = replace(fetched(lease_of(store, URLS[0]), 0, URLS[2:9], ending="Blue."), title="A blue lantern")
    theirs = replace(fetched(lease_of(other, URLS[1], depth=4), 0, URLS[5:12], ending="Red."), title="A red lantern")
    assert set(mine.fingerprint.bands) & set(theirs.fingerprint.bands)
    [receipt] = record(store, overtaken(mine, lambda: record(other, theirs)))
    assert (receipt.verdict, store.db.conflicts, len(list(store.links.url_pairs()))) == (KEPT, 0, 14)
    assert {lease.url: lease.depth for lease in take(store, 20)} == {
        url: 1 if url in URLS[2:9] else 5 for url in URLS[2:12]
    }


def test_a_lease_that_lapses_during_a_commit_stores_nothing(workers):
    store, other = workers
    outcome = overtaken(fetched(lease_of(store, URLS[0]), 0, URLS[1:3]), lambda: other.leases.reclaim(everything=True))
    assert record(store, outcome) == [None]
    assert (store.pages.counts(), [lease.url for lease in take(store, 5)]) == ({}, URLS[:1])


def test_a_link_to_a_page_that_moves_meanwhile_counts_for_its_target(workers):
    store, other = workers
    mine, theirs = fetched(lease_of(store, URLS[0]), 0, [URLS[1]]), redirect(lease_of(other, URLS[1]), URLS[2])
    record(store, overtaken(mine, lambda: record(other, theirs)))
    assert list(store.links.url_pairs()) == [(URLS[0], URLS[2])]
    assert [lease.url for lease in take(store, 5)] == [URLS[2]]


def test_a_shorter_way_to_a_page_that_is_fetched_meanwhile_counts(workers):
    store, other = workers

    def fetch_the_long_way():
        record(other, fetched(lease_of(other, URLS[1], depth=3), 1, [URLS[2]]), max_depth=3)

    record(store, overtaken(fetched(lease_of(store, URLS[0]), 0, [URLS[1]]), fetch_the_long_way), max_depth=3)
    assert [(lease.url, lease.depth) for lease in take(store, 5)] == [(URLS[2], 2)]


def links_of(url):
    return random.Random(url).sample(URLS, 5)


def answer(lease):
    """Every eighth URL has moved, and the others share forty texts."""
    number = int(lease.url.split("/")[3])
    if number % 8 == 7 and lease.url in URLS:
        return redirect(lease, f"{lease.url}/moved")
    outcome = fetched(lease, number // 4, links_of(lease.url), ending=NOTE * (number % 2))
    return outcome.with_write(lambda store, _: store.samples.add(1, b"sample", 1000))


def work(url):
    stored = []
    with open_store(url) as store:
        while store.leases.is_work_left():
            outcomes = list(map(answer, take(store, 3)))
            for wave in waves(outcomes):
                assert all(record(store, *wave))
            stored += [outcome.url for outcome in outcomes]
    return stored


def test_racing_processes_store_everything_once_and_skip_no_change(postgresql_url):
    with (
        open_store(f"{postgresql_url}#race", create=True) as store,
        pooled(postgresql_url) as pooled_url,
        ProcessPoolExecutor(4, get_context("spawn")) as pool,
    ):
        store.frontier.add_seeds(URLS)
        jobs, heard = [pool.submit(work, f"{url}#race") for url in [postgresql_url, pooled_url] * 2], [0]
        is_over = False
        while not is_over:  # as a subscription reads
            is_over = not wait(jobs, timeout=0.02).not_done
            heard += store.db.column("SELECT id FROM changes WHERE id > ? ORDER BY id", [heard[-1]])
        ends = [f"{url}/moved" if number % 8 == 7 else url for number, url in enumerate(URLS)]
        assert Counter(url for job in jobs for url in job.result()) == Counter({*URLS, *ends})
        assert store.pages.counts() == {KEPT: 40, DUPLICATE: 120, REDIRECT: 20}
        assert heard == list(range(41))
        assert store.index.latest_revision() == 40 and len(store.samples.after(0, 1)) == 160
        edges = {(url, ends[URLS.index(link)]) for url in ends for link in links_of(url)}
        assert set(store.links.url_pairs()) == {(source, target) for source, target in edges if source != target}
