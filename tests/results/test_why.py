import pytest

from tests.support import page, scrapy
from topicspider.errors import UserError
from topicspider.results.why import explain
from topicspider.store import open_store

COMET = "<p>The comet passed the planet, and the tail of the comet was seen in every telescope that night.</p>"


def test_explains_each_fate(site, out):
    site.pages = {
        "/": page("home", "/comet", "/signs", "/gone", site.url("/", 1)).replace("see 0", "Comets"),
        "/comet": page("comet", "/deep", body=COMET, title="A comet"),
        "/signs": page("signs", body=COMET.replace("telescope", "horoscope")),
    }
    site.crawl(out=out, keywords="comet, -horoscope", depth=1)
    with open_store(out) as store:
        comet = explain(store, site.url("/comet#top").removeprefix("http://"))
        assert (comet.verdict, comet.linked_from) == ("kept", {"irrelevant": 1})
        assert comet.trail == [(site.url(), None), (site.url("/comet"), "Comets")]
        assert comet.findings[0].keyword == "comet" and comet.findings[0].places.startswith("title, headings, body ×")
        assert explain(store, site.url()).findings == [("comet", 0, "outside the main text")]
        for url, words in {
            site.url("/comet"): "reaches the threshold of 0.6",
            site.url(): "below the threshold",
            site.url("/signs"): "excluded keyword horoscope",
            site.url("/gone"): "HTTP 404",
            site.url("/deep"): "depth=1",
            site.url("/", 1): "outside the seeds' sites",
        }.items():
            assert words in explain(store, url).reasons[0]
        with pytest.raises(UserError, match="does not know"):
            explain(store, site.url("/never"))
        with pytest.raises(UserError, match="end like an image"):
            explain(store, site.url("/photos/moon.jpg"))


def test_the_command_shows_the_place_in_the_queue_and_no_control_codes(site):
    site.pages = {"/": page("home", "/next").replace("see 0", "a \x1b[2J link")}
    result = site.crawl(max_pages=1)
    shown = scrapy("why", result.out, site.url("/next")).stdout
    assert "not fetched" in shown and "at place 1 of" in shown and f"from the seed {site.url()}" in shown
    assert "link" in shown and "\x1b" not in shown
