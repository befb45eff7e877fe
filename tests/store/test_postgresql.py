import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.pgbouncer import pooled
from tests.support import page
from topicspider.errors import ConnectionLost, StoreError
from topicspider.store import open_store


@pytest.fixture
def pooled_url(postgresql_url):
    with pooled(postgresql_url) as url:
        yield url


def test_writes_travel_with_the_next_read_or_the_commit(postgresql_url):
    with open_store(postgresql_url, create=True) as store:
        before = store.db.round_trips
        with store.db.transaction():
            for number in range(20):
                store.state.put(f"n{number}", number)
            assert store.state.get("n7") == 7
            store.state.put("last", True)
        assert store.db.round_trips - before == 2
        assert store.state.get("last")


def test_a_write_that_fails_late_undoes_all(postgresql_url):
    with open_store(postgresql_url, create=True) as store:
        with pytest.raises(Exception, match="duplicate key"), store.db.transaction():
            store.state.put("first", 1)
            store.db.execute_many("INSERT INTO sites VALUES (1, ?)", [["a.test"], ["b.test"]])
        assert (store.state.get("first"), store.sites.after(0)) == (None, [])


def test_a_lost_connection_undoes_a_begun_transaction_and_delays_a_new_one(postgresql_url):
    with open_store(postgresql_url, create=True) as store, open_store(postgresql_url) as other:

        def cut():
            other.db.execute("SELECT pg_terminate_backend(?, 5000)", [process])

        with pytest.raises(ConnectionLost), store.db.transaction():
            store.state.put("first", 1)
            process = store.db.value("SELECT pg_backend_pid()")
            cut()
        process = store.db.value("SELECT pg_backend_pid()")
        cut()
        with store.db.transaction():
            store.state.put("second", 2)
        assert (other.state.get("first"), other.state.get("second")) == (None, 2)


@pytest.mark.parametrize("through", ["postgresql_url", "pooled_url"])
def test_a_connection_that_ends_amid_a_batch_of_statements_counts_as_lost(request, through):
    with open_store(request.getfixturevalue(through), create=True) as store:
        for number in range(30):  # what the client sees first varies
            with pytest.raises(ConnectionLost), store.db.transaction():
                assert store.state.get("lost") is None
                store.db.execute("SELECT pg_terminate_backend(pg_backend_pid())")
                for _ in range(5 * number):
                    store.state.put("lost", True)
            store.state.put("number", number)
        assert store.state.get("number") == 29


def test_a_server_that_stays_away_is_awaited_only_once(postgresql_server, postgresql_url, monkeypatch):
    with open_store(postgresql_url, create=True, patience=0.5) as store:
        postgresql_server.stop()
        try:
            with pytest.raises(StoreError, match="cannot connect"):
                store.state.get("first")
            with monkeypatch.context() as patch, pytest.raises(StoreError, match="cannot connect"):
                patch.setattr(time, "sleep", lambda _: pytest.fail("it waits again"))
                store.state.get("second")
        finally:
            postgresql_server.start()


@pytest.mark.parametrize("through", ["postgresql_url", "pooled_url"])
def test_a_reader_stays_read_only_and_keeps_no_one_else_from_writing(request, through):
    url = request.getfixturevalue(through)
    with open_store(url, create=True) as writer, open_store(url, read_only=True) as reader:
        for number in range(4):  # the pooler's sessions take turns
            writer.state.put("number", number)
            with reader.snapshot():
                assert reader.state.get("number") == number
            with pytest.raises(Exception, match="read-only"):
                reader.state.put("number", -1)
            reader.db.close()  # it connects again


@pytest.mark.parametrize("through", ["postgresql_url", "pooled_url"])
def test_a_servers_stricter_isolation_is_not_taken_over(request, postgresql_url, through):
    with open_store(postgresql_url, create=True) as store:
        name = store.db.value("SELECT current_database()")
        store.db.execute(f"ALTER DATABASE {name} SET default_transaction_isolation = 'repeatable read'")
    url = request.getfixturevalue(through)
    with open_store(url) as store, open_store(url) as other:
        assert store.db.value("SHOW transaction_isolation") == "read committed"
        with store.db.transaction():
            assert store.state.get("news") is None
            other.state.put("news", True)
            assert store.state.get("news")


def test_crawls_behind_a_pooler_keep_to_their_own_tables(pooled_url):
    with (
        open_store(f"{pooled_url}#a", create=True) as a,
        open_store(f"{pooled_url}#b", create=True) as b,
        open_store(pooled_url, create=True) as plain,
    ):
        stores = {"a": a, "b": b, "plain": plain}
        for number in range(12):  # often enough for a statement to be prepared
            for name, store in stores.items():
                store.frontier.queue(f"http://{name}.test/{number}")
                store.state.put("name", name)
        for name, store in stores.items():
            urls = []
            for (url,) in store.db.stream("SELECT url FROM urls, generate_series(1, 500) ORDER BY id"):
                if url not in urls:
                    urls.append(url)
                    assert store.state.get("name") == name
            assert urls == [f"http://{name}.test/{number}" for number in range(12)]
            with store.snapshot():
                assert len(list(store.db.stream("SELECT url FROM urls"))) == 12


def test_two_crawls_run_at_once_behind_a_pooler(site, pooled_url):
    for host in (1, 2):
        site.pages |= {(host, "/"): page(f"home{host}", *(f"/{n}" for n in range(15)))}
        site.pages |= {(host, f"/{n}"): page((host, n)) for n in range(15)}
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda host: site.crawl(seeds=site.url("/", host), out=f"{pooled_url}#c{host}"), (1, 2)))
    for host in (1, 2):
        with open_store(f"{pooled_url}#c{host}") as store:
            urls = [record["url"] for record in store.pages.records()]
        assert len(urls) == 16 and all(url.startswith(site.url("/", host)) for url in urls)
