import numpy as np

from tests.filling import put
from topicspider.analysis.changes.rates import DAY
from topicspider.engine.revisits import choose, queue_revisits
from topicspider.store.watching.visits import Candidate

NOW = 1000 * DAY
STILL, LIVELY = {"quiet_time": 200 * DAY}, {"changes": 8, "changed_time": 8 * DAY}


def pages(count, first=0, folder="a", days=1, **history):
    blank = Candidate(0, "", 1, False, False, False, "kept", NOW - days * DAY, 0, 0, 0, None, 0, None)
    return [blank._replace(id=n, url=f"http://x.test/{folder}/{n}", **history) for n in range(first, first + count)]


def chosen(candidates, room=1000, auto=False):
    return choose(candidates, np.ones(len(candidates), bool), NOW, room, auto)


def test_pages_that_change_go_before_older_ones_that_do_not():
    assert chosen(pages(50, days=5, **STILL) + pages(3, 50, **LIVELY), room=3) == [50, 51, 52]


def test_a_page_with_no_history_is_taken_to_be_like_its_neighbours():
    known = pages(30, folder="archive", **STILL) + pages(30, 30, folder="news", **LIVELY)
    due = chosen(known + pages(1, 60, folder="archive") + pages(1, 61, folder="news"), auto=True)
    assert sorted(due) == [*range(30, 60), 61]


def test_no_page_waits_for_ever():
    assert 100 in chosen(pages(100, **LIVELY) + pages(1, 100, days=9, **STILL), room=10)
    assert chosen(pages(20, **STILL) + pages(1, 20, days=31, quiet_time=900 * DAY), auto=True) == [20]


def test_lists_that_yield_come_first_but_leave_room():
    order = chosen(pages(10, **LIVELY) + pages(10, 10, yielded_at=NOW - DAY, kept_links=9, **STILL), room=4)
    assert [one >= 10 for one in order] == [True, True, False, False]


def test_a_date_in_a_sitemap_outweighs_the_history():
    listed = pages(1, 20, is_listed_as_changed=True, **STILL) + pages(1, 21, is_listed_as_changed=False, **STILL)
    assert chosen(pages(20, **STILL) + listed, auto=True) == [20]


def test_revisits_leave_a_share_of_the_budget_to_waiting_links(store):
    for number in range(12):
        put(store, f"old{number}", links=[f"new{number}"])
    assert len(queue_revisits(store, 0.0, store.db.now(), 8)) == 6
    assert len(queue_revisits(store, 0.0, store.db.now(), 4)) == 3  # and those that were left over make way
    assert store.db.value("SELECT count(*) FROM urls WHERE state = 0 AND priority > 1") == 3
