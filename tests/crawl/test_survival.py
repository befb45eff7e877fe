"""Kills, interrupts, full disks and several workers."""

import contextlib
import itertools
import signal
import subprocess
import time

import pytest

from tests.pgbouncer import pooled
from tests.support import environment, page, scrapy_command, wait_until

PAGES = 150


@pytest.fixture
def tree(site):
    def node(hit):
        number = int(hit.path[1:] or 0)
        time.sleep(0.05)
        return page(number, *(f"/{child}" for child in (2 * number + 1, 2 * number + 2) if child < PAGES))

    site.pages = {"*": node}
    return site


@contextlib.contextmanager
def running(site, *settings, **arguments):
    process = site.start(*settings, **arguments)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def assert_whole(result):
    assert len(result.kept()) == len(result.pages) == PAGES
    assert len(result.edges()) == PAGES - 1


def test_nothing_is_lost_to_sigkill(tree):
    for fetches in (10, 60):
        with running(tree):
            wait_until(lambda fetches=fetches: len(tree.paths()) >= fetches)
    assert_whole(tree.crawl())
    assert len(tree.paths()) <= PAGES + 2 * 8


@pytest.mark.posix
def test_ctrl_c_stops_cleanly_and_one_folder_has_one_crawler(tree):
    with running(tree, {"DOWNLOAD_DELAY": 1}) as process:
        wait_until(tree.paths)
        assert "another process" in tree.crawl(fails=True).last_line
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == 0
    assert "the same command continues" in (tree.folder / "crawl.log").read_text().splitlines()[-1]
    assert_whole(tree.crawl())
    assert len(tree.paths()) == PAGES


def test_a_full_disk_stops_the_crawl_which_then_continues(tree):
    resource = pytest.importorskip("resource")

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**21, 2**21))

    command = scrapy_command(*tree.crawl_words())
    done = subprocess.run(
        command, env=environment(), preexec_fn=small_disk, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 1
    assert "disk is full" in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr
    assert_whole(tree.crawl())


def test_a_dead_workers_pages_go_to_the_other(tree, postgresql_url):
    with running(tree, out=postgresql_url):
        wait_until(lambda: len(tree.paths()) >= 30)
    assert_whole(tree.crawl(out=postgresql_url))


def test_workers_start_together_and_outlive_a_database_restart(tree, postgresql_server, postgresql_url):
    slowly = {"CONCURRENT_REQUESTS_PER_DOMAIN": 1}
    with running(tree, slowly, out=postgresql_url) as one, running(tree, slowly, out=postgresql_url) as other:
        wait_until(lambda: len(tree.paths()) >= 40)
        postgresql_server.stop()
        postgresql_server.start()
        assert (one.wait(300), other.wait(300)) == (0, 0)
    assert "Traceback" not in (tree.folder / "crawl.log").read_text()
    assert_whole(tree.crawl(out=postgresql_url))
    assert len(tree.paths()) <= PAGES + 2


@pytest.mark.posix
@pytest.mark.parametrize("is_pooled", [False, True])
def test_ctrl_c_ends_the_wait_for_the_database(tree, postgresql_server, postgresql_url, is_pooled):
    with (
        pooled(postgresql_url, query_wait_timeout=5) if is_pooled else contextlib.nullcontext(postgresql_url) as url,
        running(tree, {"DOWNLOAD_DELAY": 0.2}, out=url) as process,
    ):
        wait_until(lambda: len(tree.paths()) >= 4)
        postgresql_server.stop()
        try:
            time.sleep(3)  # behind a pooler, nothing shows that the wait has begun
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 1
        finally:
            postgresql_server.start()
    log = (tree.folder / "crawl.log").read_text()
    assert url in log.splitlines()[-1] and "Traceback" not in log


def test_a_hosts_delay_holds_across_workers(site, postgresql_url):
    site.pages = {"/robots.txt": "User-agent: *\nCrawl-delay: 1\n", "*": lambda hit: page(hit.path)}
    arguments = {"out": postgresql_url, "seeds": ",".join(site.url(f"/{n}") for n in range(8))}
    with running(site, **arguments) as one, running(site, **arguments) as other:
        assert (one.wait(300), other.wait(300)) == (0, 0)
    times = [hit.at for hit in site.hits if hit.path != "/robots.txt"]
    assert len(site.paths()) == 8
    assert min(later - earlier for earlier, later in itertools.pairwise(times)) >= 1
