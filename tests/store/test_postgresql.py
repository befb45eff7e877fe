from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.pgbouncer import pooled
from tests.support import page
from topicspider.errors import ConnectionLost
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
