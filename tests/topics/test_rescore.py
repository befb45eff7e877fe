import pytest

from tests.support import page, scrapy
from topicspider.analysis.relevance.keywords import read_keywords
from topicspider.errors import UserError
from topicspider.store import lock_folder, open_store
from topicspider.topics.rescore import rescore

COMET = "<p>The comet passed the planet, and the tail of the comet was seen in every telescope that night.</p>"
VOLCANO = "<p>The volcano woke in the spring, and the lava of the volcano ran down the valley to the sea.</p>"


@pytest.fixture
def sky(site):
    site.pages = {
        "/": page("home", "/comet", "/copy", "/aside", "/volcano"),
        "/comet": page("comet", body=COMET * 2, title="A comet"),
        "/copy": page("comet", body=COMET * 2, title="A comet"),
        "/aside": page("aside", body=COMET),
        "/volcano": page("volcano", body=VOLCANO * 2, title="A volcano"),
    }
    return site


def verdicts(site, out):
    """By path; which of the two equal pages is the copy depends on the order of arrival."""
    found = {record["url"].removeprefix(site.url("")): record["verdict"] for record in site.records(out)}
    found["/comet"] = " and ".join(sorted([found["/comet"], found.pop("/copy")]))
    return found


def test_a_new_threshold_needs_no_fetch_and_can_be_taken_back(sky, out):
    before = sky.crawl(out=out, keywords="comet")
    between = (before.at("/aside")["score"] + before.at("/comet")["score"]) / 2
    with open_store(out) as store:
        done = rescore(store, threshold=between)
        assert (done.kept_before, done.kept, done.queued) == (2, 1, 0)
        assert verdicts(sky, out)["/aside"] == "irrelevant"
        assert rescore(store, threshold=1000).kept == 0
        assert rescore(store, threshold=0.6).kept == 2
    assert sky.records(out) == before.pages


def test_new_keywords_end_as_a_fresh_crawl_would(sky, out):
    sky.crawl(out=out, keywords="comet")
    assert "rescore" in sky.crawl(out=out, keywords="volcano", fails=True).last_line
    done = scrapy("rescore", out, "--keywords", "volcano")
    assert "1 are kept, 2 were" in done.stdout and "dropped pages" not in done.stdout, done.stderr
    assert not any("comet" in (record["matched"] or []) for record in sky.records(out))
    sky.hits.clear()
    continued = sky.crawl(out=out, keywords="volcano")
    assert not sky.paths()
    fresh = sky.crawl(out="fresh", keywords="volcano")
    assert [(one["url"], one["score"]) for one in continued.kept()] == [(sky.url("/volcano"), fresh.kept()[0]["score"])]


def test_of_pages_whose_text_is_not_stored_only_those_whose_verdict_may_change_are_queued(sky, out):
    result = sky.crawl(out=out, keywords="comet, volcano", threshold=1000)
    with open_store(out) as store:
        store.db.execute("DELETE FROM contents")
        assert rescore(store, threshold=result.at("/aside")["score"] + 0.1).queued == 3
        assert store.db.value("SELECT min(priority) FROM urls WHERE state = 0") > 1
    sky.crawl(out="narrowed", keywords="comet, volcano", threshold=1000)
    with open_store(sky.folder / "narrowed") as store:
        store.db.execute("DELETE FROM contents")
        assert rescore(store, read_keywords("volcano, -comet")).queued == 1


def test_an_article_in_parts_is_dropped_and_kept_as_one(site, out):
    site.pages = {
        "/story": page(
            "one",
            head='<link rel="next" href="/story?page=2">',
            title="A story",
            body='<a href="/story?page=2">Next page</a>',
        ),
        "/story?page=2": page("two", body=COMET * 2, title="A story"),
    }
    before = site.crawl(out=out, seeds=site.url("/story"), keywords="comet")
    assert [record["verdict"] for record in before.pages] == ["kept", "merged"]
    with open_store(out) as store:
        rescore(store, read_keywords("volcano"))
        assert [record["verdict"] for record in site.records(out)] == ["irrelevant", "irrelevant"]
        rescore(store, read_keywords("comet"))
    assert site.records(out) == before.pages


def test_bad_input_or_a_running_crawl_changes_nothing(sky):
    before = sky.crawl(keywords="comet")
    for words, cause in [
        (["--threshold", "high"], "not a number"),
        (["-a", "keyword=volcano"], "did you mean keywords"),
        (["--keywords", "volcano", "--examples", sky.url("/gone")], "HTTP 404"),
    ]:
        done = scrapy("rescore", before.out, *words)
        assert done.returncode == 1 and cause in done.stderr
    with open_store(before.out) as store, lock_folder(before.out), pytest.raises(UserError, match="stop the crawl"):
        rescore(store, threshold=1000)
    assert sky.records() == before.pages
