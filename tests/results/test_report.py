from xml.etree.ElementTree import fromstring

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.filling import edit, put
from tests.support import page, scrapy
from topicspider.results.report import figures, report
from topicspider.results.report.svg import ACCENT

FIGURES = (figures.harvest, figures.verdicts, figures.scores, figures.keywords, figures.hosts, figures.link_graph)
HOSTILE = '"><script>alert(1)</script>\x0b'


@pytest.fixture
def crawl(store):
    store.state.put("topic", {"threshold": 0.6, "keywords": [{"text": word} for word in ("comet", HOSTILE, "unused")]})
    put(store, "home", links=["a", "b", "dead"], verdict="irrelevant", score=0.59)
    put(store, "a", links=["b"], score=0.6, matched=["comet"], title=HOSTILE)
    put(store, "b", score=1e9, matched=["comet", HOSTILE], title="彗星" * 100)
    put(store, "dead", verdict="failed", status=404, reason=HOSTILE)
    return store


def tooltips(svg, **attributes):
    shapes = [one for one in fromstring(svg).iter() if attributes.items() <= one.attrib.items()]
    return [title.text for shape in shapes for title in shape.findall("title")]


def test_the_figures_show_the_crawl(crawl):
    assert fromstring(figures.harvest(crawl)).get("aria-label") == "Harvest over time: 2 / 4"
    assert tooltips(figures.verdicts(crawl, "zh")) == ["已保留: 2 · 50%", "不相关: 1 · 25%", "失败: 1 · 25%"]
    assert tooltips(figures.keywords(crawl)) == ["comet: 2", f"{HOSTILE[:-1]} : 1", "unused: 0"]
    assert tooltips(figures.hosts(crawl)) == ["example.org: 2 / 4"]
    histogram = figures.scores(crawl)
    assert "threshold 0.6" in histogram and "0.476 – 0.6: 1" in tooltips(histogram)
    assert sum(int(note.rpartition(" ")[2]) for note in tooltips(histogram, fill=ACCENT)) == 2
    assert (len(tooltips(figures.link_graph(crawl))), len(tooltips(figures.link_graph(crawl), fill=ACCENT))) == (3, 2)
    edit(crawl, crawl.frontier.find("http://example.org/b").id, deleted=1)
    assert tooltips(figures.keywords(crawl))[0] == "comet: 1"


@pytest.mark.parametrize("language", ["en", "zh"])
def test_crawled_text_stays_text(crawl, language):
    tree = LexborHTMLParser(report(crawl, language))
    assert not tree.css("script, [src], link") and len(tree.css("svg")) == len(FIGURES)
    assert HOSTILE[:-1] in tree.css_first("#best").text() and HOSTILE[:-1] in tree.css_first("#errors").text()


def test_an_empty_crawl_and_one_of_a_single_page_have_figures(store):
    assert all("Nothing yet" in figure(store) for figure in FIGURES) and "暂无数据" in report(store, "zh")
    put(store, "alone", score=0)
    assert "nan" not in "".join(figure(store) for figure in FIGURES)


def test_a_browser_shows_the_report_without_fetching_anything(site, chromium):
    from playwright.sync_api import sync_playwright

    site.pages = {"/": page("home", "/a", "/gone"), "/a": page("a")}
    out = site.crawl().out
    assert scrapy("report", out).returncode == 0
    with sync_playwright() as playwright:
        tab, requests = playwright.chromium.launch(executable_path=chromium).new_page(), []
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto((out / "report.html").as_uri())
        assert all(figure.bounding_box()["height"] > 20 for figure in tab.locator("svg").all())
        assert site.url("/gone") in tab.inner_text("#broken") and site.url("/a") in tab.inner_text("#best")
    assert requests == [(out / "report.html").as_uri()]
