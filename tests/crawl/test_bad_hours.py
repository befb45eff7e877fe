import time

from tests.support import Reply, page, redirect, scrapy
from topicspider.launch import Launch
from topicspider.store import open_store
from topicspider.timetable import _as_recorded


def test_a_wall_that_redirects_is_reported_and_the_next_run_gets_the_pages(site, out):
    paths, served = [f"/story/{n}" for n in range(25)], []

    def story(hit):
        served.append(hit)
        return page(hit.path) if len(served) <= 5 else redirect(f"/closed?from={hit.path}")

    site.pages = {"/": page("home", *paths), "/closed": "<p>Suljettu."} | dict.fromkeys(paths, story)
    result = site.crawl({"CONCURRENT_REQUESTS_PER_DOMAIN": 2}, out=out)
    assert result.last_line.startswith("Incomplete") and "owed" in result.last_line and len(served) < 18
    with open_store(result.out) as store:
        assert store.runs.latest()[0].outcome == "incomplete"
    site.pages |= {path: page(path) for path in paths}
    result = site.crawl(out=out)
    assert result.has(*paths) and result.last_line.startswith("Finished")


def test_a_revisit_that_gets_no_page_at_all_names_the_cause_and_is_tried_again(site):
    paths = [f"/{n}" for n in range(5)]
    site.pages = {"/": page("home", *paths)} | {path: page(path) for path in paths}
    site.crawl()
    site.pages = {"*": "<title>Just a moment...</title><p>Wait."}
    result = site.crawl(revisit="0s")
    assert result.last_line.startswith("Incomplete") and result.has("home", *paths)
    site.pages = {"*": Reply("", 500)}
    result = site.crawl({"RETRY_TIMES": 0}, fails=True)
    assert "no seed could be read" in result.last_line and "HTTP 500" in result.last_line
    with open_store(result.out) as store:
        assert _as_recorded(Launch("", "", "failed"), store.runs.latest()[0]).is_owing


def test_retry_fetches_just_those_verdicts_and_undoes_a_mistaken_move(site):
    site.pages = {"/": page("home", "/a", "/b", "/c"), "/b": redirect("/c", 301), "/c": page("c")}
    site.crawl()
    site.pages |= {"/a": page("a"), "/b": page("b")}
    site.hits.clear()
    result = site.crawl(retry="Failed, redirect")
    assert result.has("a", "b", "c") and sorted(site.paths()) == ["/a", "/b"] and ("/", "/b") in result.edges()


def test_a_steady_download_outlasts_the_time_limit_and_a_needed_session_id_is_put_back(site):
    def steady():
        yield page("slow").encode()
        for _ in range(16):
            time.sleep(0.5)
            yield b" " * 20_000

    session = f"sid={'0a' * 16}"
    site.pages = {
        "/": page("home", *(f"/{name}?{session}" for name in ("slow", "strict", "missing"))),
        "/slow": lambda hit: Reply(steady()),
        f"/strict?{session}": page("strict"),
    }
    result = site.crawl({"DOWNLOAD_TIMEOUT": 5})
    assert result.has("slow", "strict") and result.at("/slow")["verdict"] == "kept"
    assert result.at(f"/missing?{session}")["verdict"] == "failed"


def test_an_empty_database_file_is_reported_as_damaged(tmp_path):
    (tmp_path / "crawl.db").touch()
    done = scrapy("crawl", "topic", "-a", f"out={tmp_path}")
    assert done.returncode and "damaged" in done.stderr and not (tmp_path / "crawl.db").stat().st_size
