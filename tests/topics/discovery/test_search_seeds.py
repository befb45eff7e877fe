import json

import pytest

from tests.support import LOOPBACK, page, scrapy
from tests.topics.discovery.standins import KEY, BraveStandIn, SearxngStandIn, serving
from topicspider.analysis.urls.lists import read_list

COMET = "<p>A comet has a long tail. This comet was seen through a telescope, which followed the comet for weeks.</p>"


def comet(key, *links):
    return page(key, *links, body=COMET * 2, title=f"A comet in the telescope {key}")


@pytest.fixture
def searxng():
    with serving(SearxngStandIn(lambda query: [])) as engine:
        yield engine


def search(site, engine, settings=LOOPBACK, **arguments):
    arguments = {"seeds": None, "keywords": "comet, telescope", "search": f"searxng:{engine.url}"} | arguments
    return site.crawl(settings, **arguments)


def test_results_seed_the_crawl_and_an_empty_queue_asks_again(site, searxng):
    site.pages = {f"/{n}": comet(n) for n in range(45)}
    searxng.index = lambda query: [site.url(f"/{n}") for n in range(45)]
    result = search(site, searxng, keywords="comet")
    assert {one["depth"] for one in result.pages} == {0}
    assert sorted(site.paths()) == sorted(site.pages)
    assert [asked["pageno"] for asked in searxng.asked if asked["q"] == "comet"] == list("123456")


def test_a_dry_harvest_asks_again_before_the_queue_is_empty(site, searxng):
    site.pages = {f"/dry/{n}": page(n, *(f"/dry/{n * 3 + step}" for step in (1, 2, 3))) for n in range(400)}
    site.pages["/found"] = comet("found")
    searxng.index = lambda query: [site.url("/found" if len(searxng.asked) > 4 else "/dry/0")]
    result = search(site, searxng, keywords="comet, telescope, orbit, nebula", max_pages=120)
    assert result.has("found")
    assert 40 <= site.paths().index("/found") < 120


def test_a_result_is_not_a_host_that_the_user_named(site, searxng):
    site.pages = {(1, "/"): comet(0)}
    searxng.index = lambda query: [site.url("/", 1)]
    result = search(site, searxng, settings=None, fails=True)
    assert "TOPIC_ALLOW_NETWORKS" in result.last_line
    assert not site.hits


@pytest.mark.parametrize(("status", "cause"), [(403, "search.formats"), (429, "limiter"), (None, "found nothing")])
def test_a_failed_search_fails_a_crawl_without_seeds(site, searxng, status, cause):
    searxng.refusals = [status and (status, {})]
    assert cause in search(site, searxng, fails=True).last_line


def test_a_failed_search_does_not_stop_a_crawl_with_seeds(site, searxng):
    site.pages = {"/": comet(0)}
    searxng.refusals = [(429, {})]
    result = search(site, searxng, seeds=site.url())
    assert result.has(0) and "Going on without a search" in result.log


def test_brave_key_goes_to_brave_alone(site):
    site.pages = {"/": comet(0)}
    with serving(BraveStandIn(lambda query: [site.url()])) as brave:
        environment = {"BRAVE_API_KEY": KEY, "BRAVE_API_URL": brave.url}
        result = search(site, brave, LOOPBACK | {"LOG_LEVEL": "DEBUG"}, search="brave", env=environment)
    assert result.has(0)
    stored = b"".join(path.read_bytes() for path in result.out.iterdir() if path.is_file())
    assert KEY not in result.log + "".join(str(hit.headers) for hit in site.hits) and KEY.encode() not in stored


def test_an_earlier_crawl_seeds_a_new_topic(site, out):
    far = f'<p>See <a href="{site.url("/far", 1)}">a comet</a> and <a href="{site.url("/cake", 1)}">a cake</a>.</p>'
    site.pages = {"/": page("home", "/sky", "/mill", body=far), "/sky": comet("sky"), "/mill": page("mill")}
    site.pages[1, "/far"] = comet("far")
    site.crawl(out=out)
    site.hits.clear()
    result = site.crawl(LOOPBACK, "second", seeds=None, keywords="comet, telescope", search=f"index:{out}", depth=0)
    assert result.has("sky", "far")
    assert "/mill" not in site.paths() and site.paths(1) == ["/far"]
    listed = scrapy("discover", "telescope, comet", "--search", f"index:{out}", "--json")
    assert json.loads(listed.stdout.splitlines()[0])["url"] == site.url("/sky")


def test_a_missing_index_is_refused(site):
    assert (
        "no crawl in nowhere" in site.crawl(seeds=None, keywords="comet", search="index:nowhere", fails=True).last_line
    )


def test_discover_lists_saves_and_writes_a_task(site, searxng):
    site.pages = {f"/{n}": comet(n) for n in range(3)}
    searxng.index = lambda query: [site.url(f"/{n}") for n in range(3)]
    words = ["discover", "comet, telescope", "--search", f"searxng:{searxng.url}", "--limit", "2", "--save", "sky"]
    done = scrapy(*words, "--task", "tasks/sky.xml", cwd=site.folder)
    assert site.url("/1") in done.stdout and site.url("/2") not in done.stdout
    assert read_list("sky", site.folder) == [site.url("/0"), site.url("/1")]
    asked = len(searxng.asked)
    assert "exists already" in scrapy(*words, "--task", "tasks/sky.xml", cwd=site.folder).stderr
    assert len(searxng.asked) == asked
    assert site.crawl(spider="task", file="tasks/sky.xml").has(0, 1)
