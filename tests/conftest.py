import os
import shutil
import socket

import pytest
from hypothesis import HealthCheck, settings

from tests.postgresql_server import PostgresqlServer, find_programs
from tests.support import Site
from topicspider.store import open_store

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if os.name != "posix" and item.get_closest_marker("posix"):
        pytest.skip("it needs POSIX signals or reader processes")


@pytest.fixture
def closed_port():
    """A loopback port that the test holds, and that refuses every connection."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path)
    yield site
    site.close()


@pytest.fixture(scope="session")
def postgresql_server():
    pytest.importorskip("psycopg")
    programs = find_programs()
    if programs is None:
        pytest.skip("PostgreSQL's server programs are not installed")
    server = PostgresqlServer(programs)
    yield server
    server.remove()


@pytest.fixture
def postgresql_url(postgresql_server):
    """An empty database."""
    return postgresql_server.new_database()


@pytest.fixture(params=["sqlite", "postgresql"])
def out(request, tmp_path):
    """Where to keep a crawl: the test runs once with each kind of store."""
    return str(tmp_path / "crawl") if request.param == "sqlite" else request.getfixturevalue("postgresql_url")


@pytest.fixture
def store(out):
    with open_store(out, create=True) as store:
        yield store


@pytest.fixture(scope="session")
def chromium():
    """The browser's path."""
    pytest.importorskip("playwright")
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    return found or pytest.skip("Chromium is not installed")


@pytest.fixture
def bench(tmp_path):
    """Makes a `Bench`, with a spider's class, settings and arguments."""
    from tests.bench import Bench

    made = []

    def make(*arguments, out=tmp_path / "crawl", **options):
        made.append(Bench(out, *arguments, **options))
        return made[-1]

    yield make
    for one in made:
        one.run.end()
