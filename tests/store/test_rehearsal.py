"""Steps whose queries are fetched together, ahead of their turn."""

from functools import partial

import pytest

from topicspider.store import open_store


@pytest.fixture
def db(postgresql_url):
    with open_store(postgresql_url, create=True) as store:
        store.db.run_script("CREATE TABLE things (id BIGINT PRIMARY KEY, value BIGINT)")
        store.db.execute_many("INSERT INTO things VALUES (?, ?)", [(number, number + 50) for number in range(1, 101)])
        yield store.db


def value_of(db, number):
    return db.value("SELECT value FROM things WHERE id = ?", [number])


def put(db, number, value):
    db.upsert("things", "id", {"id": number, "value": value})


def test_steps_share_one_round_trip_for_each_answer_that_leads_to_another_query(db):
    def step(number):
        put(db, number, value_of(db, value_of(db, number)) + 1000)

    trips, locked = db.round_trips, db.locked_round_trips
    db.run_together([partial(step, number) for number in range(1, 51)])
    assert (db.round_trips - trips, db.locked_round_trips - locked, db.conflicts) == (3, 0, 0)
    assert db.column("SELECT value FROM things WHERE id <= 50 ORDER BY id") == list(range(1101, 1151))


def test_steps_that_read_each_others_writes_get_the_right_result(db):
    db.run_together([lambda: put(db, 1, value_of(db, 1) + 1)] * 5)
    assert value_of(db, 1) == 56


def test_an_answer_that_is_used_after_the_last_write_is_checked_too(db):
    seen = []
    db.run_together([partial(put, db, 1, 7), lambda: seen.append(value_of(db, 1))])
    assert seen[-1] == 7


def test_an_answer_that_another_worker_overturns_is_not_acted_on(db, postgresql_url):
    with open_store(postgresql_url) as other:
        rivals = [partial(put, other.db, 1, 7)]

        def step():
            put(db, 2, value_of(db, 1) + 1)
            if rivals:
                rivals.pop()()

        db.run_together([step])
    assert (value_of(db, 2), db.conflicts) == (8, 1)


def test_a_loop_that_waits_for_its_own_writes_ends_under_the_lock(db):
    def count_down():
        while value_of(db, 1) != 48:
            db.execute("UPDATE things SET value = value - 1 WHERE id = 1")

    def work():
        db.end_optimism()
        db.rehearse([count_down])
        count_down()

    db.optimistically(work)
    assert value_of(db, 1) == 48


def test_ids_are_taken_once_however_often_a_step_is_tried(db):
    def step(number):
        put(db, db.take_id("things"), value_of(db, number))

    for first in (1, 4):
        db.run_together([partial(step, number) for number in range(first, first + 3)])
    assert db.rows("SELECT * FROM things WHERE id > 100 ORDER BY id") == [(101 + n, 51 + n) for n in range(6)]
    assert db.conflicts == 0


def test_a_true_error_is_raised_and_nothing_is_written(db):
    with pytest.raises(ZeroDivisionError):
        db.run_together([partial(put, db, 1, 7), lambda: 1 / (value_of(db, 2) - 52)])
    assert value_of(db, 1) == 51
