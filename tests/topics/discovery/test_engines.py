import logging

import pytest

from tests.topics.discovery.standins import KEY, BraveStandIn, SearxngStandIn, serving
from topicspider.analysis.relevance.keywords import read_keywords
from topicspider.errors import UserError
from topicspider.topics.discovery.brave import Brave
from topicspider.topics.discovery.sources import source_for

PAGES = [f"https://sky.example/{n}" for n in range(25)]


@pytest.fixture
def searxng():
    with serving(SearxngStandIn(lambda query: PAGES)) as engine:
        yield engine


@pytest.fixture
def brave(monkeypatch):
    with serving(BraveStandIn(lambda query: PAGES)) as engine:
        monkeypatch.setenv("BRAVE_API_URL", engine.url)
        monkeypatch.setenv("BRAVE_API_KEY", KEY)
        yield engine


def prospector(search, keywords="comet", **options):
    return source_for(search, read_keywords(keywords), **options)


def urls(results):
    return [result.url for result in results]


@pytest.mark.parametrize("suffix", ["", "/", "/search", "/search/?language=zh"])
def test_searxng_pages_until_one_is_empty(searxng, suffix):
    search = prospector(f"searxng:{searxng.url}{suffix}")
    assert urls(search.first_round()) == PAGES
    assert search.is_spent
    assert [asked["pageno"] for asked in searxng.asked] == ["1", "2", "3", "4"]
    assert searxng.asked[0].get("language") == ("zh" if "zh" in suffix else None)


def test_only_web_pages_are_results(searxng):
    searxng.index = lambda query: ["magnet:?xt=1", "file:///notes.txt", None, "http://[", "HTTPS://Sky.example/a#b"]
    assert urls(prospector(f"searxng:{searxng.url}").first_round()) == ["https://sky.example/a"]


@pytest.mark.parametrize(("status", "cause"), [(403, "search.formats"), (429, "limiter"), (500, "HTTP 500")])
def test_searxng_refusals_name_the_cause_but_no_password(searxng, status, cause):
    searxng.refusals = [(status, {})]
    with pytest.raises(UserError, match=cause) as error:
        prospector(f"searxng:{searxng.url.replace('://', '://ada:hush@')}").first_round()
    assert "hush" not in str(error.value)
    assert searxng.headers[0]["Authorization"] == "Basic YWRhOmh1c2g="


def test_a_later_refusal_keeps_what_was_found(searxng):
    searxng.refusals = [None, (429, {})]
    search = prospector(f"searxng:{searxng.url}")
    assert urls(search.first_round()) == PAGES[:10]
    assert search.next_round() == [] and len(searxng.asked) == 2


def test_finding_nothing_names_the_engines_that_failed(searxng):
    searxng.index, searxng.unresponsive = (lambda query: []), [["google", "CAPTCHA"]]
    with pytest.raises(UserError, match=r"found nothing.*CAPTCHA"):
        prospector(f"searxng:{searxng.url}").first_round()


def test_a_page_that_is_no_api_is_refused(searxng):
    with pytest.raises(UserError, match="right address"):
        prospector(f"searxng:{searxng.url}/about").first_round()


def test_rounds_never_repeat_a_request_and_stop_at_the_limit(searxng):
    searxng.index = lambda query: [f"{page}?q={query}" for page in PAGES]
    search = prospector(f"searxng:{searxng.url}", "comet, telescope, solar wind, orbit", max_requests=10)
    search.first_round()
    search.learn(["Comet", "perihelion"])
    while not search.is_spent:
        assert search.next_round()
    asked = [(request["q"], request["pageno"]) for request in searxng.asked]
    assert len(set(asked)) == len(asked) == 10
    assert (asked[0], asked[4]) == (('comet telescope "solar wind"', "1"), ("comet perihelion", "1"))


def test_keywords_stay_words(searxng):
    prospector(f"searxng:{searxng.url}", "!!wp, site:a.example, +comet, -cleanser").first_round()
    assert searxng.asked[0]["q"] == 'comet "!!wp" "site:a.example" -cleanser'


def test_brave_pages_while_it_says_there_is_more(brave):
    results = prospector("brave").first_round()
    assert urls(results) == PAGES and results[0].title == "Tom & Jerry"
    assert [asked["offset"] for asked in brave.asked] == ["0", "1"]


def test_brave_is_asked_within_its_limits(brave):
    brave.index = lambda query: [f"https://sky.example/{n}" for n in range(500)]
    assert not Brave().search("a comet " * 200, 10).has_more


@pytest.mark.parametrize(
    ("search", "keywords", "market"),
    [
        ("brave", "彗星, 望远镜, NASA", "zh-hans CN"),
        ("brave", "彗星, 望遠鏡", "zh-hant TW"),
        ("brave", "ほうき星, 望遠鏡", "jp JP"),
        ("brave", "комета, телескоп", "ru RU"),
        ("brave", "Sternwarte, Fernrohr, Himmel", "de DE"),
        ("brave", "comète, étoile", "fr FR"),
        ("brave", "comet, perihelion, -彗星", "en US"),
        ("brave", "die casting, aluminium", "en US"),
        ("brave", "crème brûlée, recipe, oven", "en US"),
        ("brave:search_lang=JP", "彗星", "jp ALL"),
        ("brave:?search_lang=de&country=at", "comet", "de AT"),
        ("brave:country=GB", "comet", "en GB"),
    ],
)
def test_brave_is_told_the_language_and_country(brave, search, keywords, market):
    prospector(search, keywords, max_requests=1).first_round()
    assert [brave.asked[0]["search_lang"], brave.asked[0]["country"]] == market.split()


@pytest.mark.parametrize("search", ["brave:de", "brave:language=de"])
def test_brave_refuses_other_options(brave, search):
    with pytest.raises(UserError, match="search_lang=de"):
        prospector(search)


def test_brave_without_results(brave):
    brave.index = lambda query: []
    with pytest.raises(UserError, match="found nothing"):
        prospector("brave").first_round()


def test_brave_waits_out_the_second_but_not_the_month(brave):
    limits = {"X-RateLimit-Limit": "1, 2000", "X-RateLimit-Reset": "1, 7200"}
    brave.refusals = [(429, {**limits, "X-RateLimit-Remaining": "0, 1500"})]
    assert urls(prospector("brave").first_round()) == PAGES
    brave.refusals = [(429, {**limits, "X-RateLimit-Remaining": "1, 0"})]
    with pytest.raises(UserError, match=r"renews in 2\.0 hours"):
        prospector("brave").first_round()


def test_brave_key_follows_no_redirect_and_reaches_no_log(brave, searxng, caplog):
    caplog.set_level(logging.DEBUG)
    brave.refusals = [(307, {"Location": searxng.url})]
    with pytest.raises(UserError, match="redirects") as error:
        prospector("brave").first_round()
    assert not searxng.asked
    assert KEY not in caplog.text + str(error.value)


@pytest.mark.parametrize(
    ("key", "cause"), [("", "needs your API key"), ("wrong", "refuses the key"), ("a\nb", "holds")]
)
def test_brave_bad_key(brave, monkeypatch, key, cause):
    monkeypatch.setenv("BRAVE_API_KEY", key)
    with pytest.raises(UserError, match=cause):
        prospector("brave").first_round()


def test_brave_forbidden(brave):
    brave.refusals = [(403, {})]
    with pytest.raises(UserError, match="HTTP 403"):
        prospector("brave").first_round()


@pytest.mark.parametrize("search", ["google", "searxng", "searxng:localhost:8080", "brave:https://other.example"])
def test_bad_search_argument(search):
    with pytest.raises(UserError, match="searxng:"):
        prospector(search)
