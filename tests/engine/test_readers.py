"""Pages that are read in other processes."""

import itertools
import os
import signal
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.bench import HOME, call
from tests.support import Reply, page, wait_until
from topicspider.analysis.html.document import Document
from topicspider.middlewares.downloader import readers as middleware
from topicspider.middlewares.downloader.render import Render

ONE_BY_ONE = {"CONCURRENT_REQUESTS_PER_DOMAIN": 1}


def children_of(process):
    listing = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    if not listing.exists():
        pytest.skip("this system does not list a process's children")
    return [int(pid) for pid in listing.read_text().split()]


def is_running(pid):
    status = Path(f"/proc/{pid}/status")
    return status.exists() and "zombie" not in status.read_text()


@pytest.mark.posix
def test_a_reader_gives_the_same_records_as_the_crawl_itself(site):
    site.pages = {
        "/": page("home", "/frames", "/stub", "/noindex", "/gbk", "/deep", "/copy", "http://[bad"),
        "/frames": '<frameset><frame src="/framed"></frameset>',
        "/framed": page("framed", title="A comet", head='<meta name="author" content="Harbour Desk">'),
        "/stub": '<meta http-equiv="refresh" content="0; url=/framed">',
        "/noindex": page("noindex", head='<meta name="robots" content="noindex">'),
        "/gbk": Reply(page("gbk", title="彗星", body='<img src="a.png">').encode("gbk"), type="text/html; charset=gbk"),
        "/deep": "<div>" * 200_000,
        "/copy": page("framed", title="A comet"),
    }
    here = site.crawl(ONE_BY_ONE | {"TOPIC_READERS": 0}, out="here", keywords="comet, 彗星")
    elsewhere = site.crawl(ONE_BY_ONE | {"TOPIC_READERS": 1, "LOG_LEVEL": "INFO"}, keywords="comet, 彗星")
    assert "'topic/read_elsewhere': 7" in elsewhere.log
    assert {"kept", "irrelevant", "duplicate", "redirect", "skipped"} == {one["verdict"] for one in here.pages}
    assert [one | {"fetched_at": 0} for one in elsewhere.pages] == [one | {"fetched_at": 0} for one in here.pages]
    assert elsewhere.edges() == here.edges()


@pytest.mark.parametrize("victim", ["reader", "crawl"])
@pytest.mark.posix
def test_either_process_may_be_killed(site, victim):
    site.pages = {"/": page("home", *(f"/{n}" for n in range(60))), "*": lambda hit: page(hit.path)}
    process = site.start({"TOPIC_READERS": 1, "DOWNLOAD_DELAY": 0.05})
    try:
        wait_until(lambda: len(site.paths()) >= 10)
        [reader] = children_of(process)
        os.kill(reader if victim == "reader" else process.pid, signal.SIGKILL)
        assert process.wait(120) == (0 if victim == "reader" else -signal.SIGKILL)
    finally:
        process.kill()
    wait_until(lambda: not is_running(reader))
    assert len(site.crawl().kept()) == 61


@pytest.mark.parametrize(
    ("busy_share", "waiting", "readers"), [(0.7, 3, 5), (0.7, 0, 1), (0.95, 3, 1), (0.2, 3, 0)], ids=str
)
def test_readers_are_added_while_they_are_behind_up_to_the_last_core(bench, monkeypatch, busy_share, waiting, readers):
    ticks = itertools.count()
    clocks = SimpleNamespace(monotonic=lambda: next(ticks), process_time=lambda: next(ticks) * busy_share)
    monkeypatch.setattr(middleware, "time", clocks)
    monkeypatch.setattr(middleware, "_cores", lambda: 6)
    monkeypatch.setattr(middleware, "ReaderProcess", lambda _: SimpleNamespace(is_ready=False, waiting=[0] * waiting))
    one = bench(settings={"TOPIC_READERS": "auto"}, max_pages=0)
    one.store.frontier.add_seeds([f"{HOME}/{number}" for number in range(200)])
    component = one.build(middleware.Readers)
    for _ in range(80):
        call(component.read, None)
    assert len(component._readers) == readers


@pytest.mark.parametrize(
    ("seeds", "delay", "max_pages", "readers"), [(20, 0, 0, 1), (5, 0, 0, 0), (20, 1, 0, 0), (20, 0, 100, 0)], ids=str
)
def test_a_reader_starts_with_a_crawl_that_is_sure_to_be_busy(bench, monkeypatch, seeds, delay, max_pages, readers):
    monkeypatch.setattr(middleware, "_cores", lambda: 6)
    monkeypatch.setattr(middleware, "ReaderProcess", lambda _: None)
    one = bench(settings={"TOPIC_READERS": "auto", "DOWNLOAD_DELAY": delay}, max_pages=max_pages)
    one.store.frontier.add_seeds([f"{HOME}/{number}" for number in range(seeds)])
    component = one.build(middleware.Readers)
    call(component._open)
    assert len(component._readers) == readers


def test_with_rendering_on_a_page_is_parsed_once(bench, monkeypatch, chromium):
    one, parses, parse = bench(render="auto"), [], Document.__init__
    monkeypatch.setattr(Document, "__init__", lambda *arguments: parses.append(parse(*arguments)))
    response = one.respond("/", page("home", "/next", head="<script>let a = 1</script>"))
    for kind in (Render, middleware.Readers):
        response = call(one.build(kind).process_response, response.request, response)
    assert one.spider.read(response).text and len(parses) == 1
