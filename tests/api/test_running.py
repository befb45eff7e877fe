import asyncio
import os
import signal
import sys
import threading

import pytest

import topicspider
from tests.support import FULL_SPEED, mark, page, read_json_lines, wait_until


def arguments(site, **more):
    usual = {"seeds": [site.url()], "keywords": ["notes"], "threshold": 0, "out": site.folder / "crawl"}
    return usual | {"settings": FULL_SPEED} | more


def endless(site):
    site.pages = {"*": lambda hit: page(hit.path, f"/{len(site.hits)}a", f"/{len(site.hits)}b")}
    return arguments(site, settings=FULL_SPEED | {"DOWNLOAD_DELAY": 0.3})


def outcome(site):
    with topicspider.open_crawl(site.folder / "crawl") as crawl:
        return crawl._store.runs.latest()[0].outcome


def test_a_crawl_in_a_notebook_shows_progress_and_feeds_carry_markdown(site, capfd, monkeypatch):
    site.pages = {"/": page("home", "/a"), "/a": page("a", body="<p>A <b>bold</b> claim stands at the very end.</p>")}
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    monkeypatch.chdir(site.folder)
    feed = site.folder / "feed.jsonl"
    settings = FULL_SPEED | {"DOWNLOAD_DELAY": 0.6, "FEEDS": {feed: {"format": "jsonl"}}, "TOPIC_MARKDOWN": True}

    async def cell():
        return topicspider.crawl(**arguments(site, out=None, settings=settings))

    with asyncio.run(cell()) as crawl:
        assert crawl.search(mark("a")).hits[0].url == site.url("/a")
        pages = list(crawl.pages())
    assert crawl.out.startswith("crawls")
    assert "A **bold** claim" in pages[1].markdown
    assert [one["markdown"] for one in read_json_lines(feed)] == [one.markdown for one in pages]
    printed = capfd.readouterr()
    assert printed.out == "" and "\rfetched " in printed.err and "\x1b" not in printed.err


def test_an_error_names_its_cause(site, capfd):
    with pytest.raises(topicspider.UserError, match="unknown argument 'dept': did you mean depth"):
        topicspider.crawl(**arguments(site, dept=2), progress=False)
    with pytest.raises(topicspider.UserError, match="allow takes text"):
        topicspider.crawl(**arguments(site, allow=len))
    with pytest.raises(topicspider.UserError, match="keywords takes text or a list"):
        topicspider.crawl(**arguments(site, keywords={"comet": 2}))
    assert capfd.readouterr() == ("", "")


@pytest.mark.posix
def test_ctrl_c_stops_cleanly(site):
    def interrupt():
        wait_until(lambda: len(site.paths()) >= 2)
        os.kill(os.getpid(), signal.SIGINT)

    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        topicspider.crawl(**endless(site))
    signal.signal(signal.SIGINT, earlier)
    assert outcome(site) == "stopped"


def test_the_async_form_leaves_the_loop_free_and_can_be_cancelled(site):
    async def program():
        task = asyncio.create_task(topicspider.crawl_async(**endless(site)))
        while len(site.paths()) < 2 and not task.done():
            await asyncio.sleep(0.02)
        task.cancel()
        await task

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(program())
    assert outcome(site) == "stopped"
