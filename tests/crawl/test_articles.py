import pytest

from tests.support import mark, prose, read_json_lines


def story(site, last_words=""):
    for number in (1, 2, 3):
        onward = f'<a rel="next" href="/story?page={number + 1}">Next page</a>' * (number < 3)
        site.pages[f"/story?page={number}"] = (
            f"<html><head><title>The harbour</title></head><body><article><h1>The harbour</h1>{prose(number)}"
            f'{last_words * (number == 3)}</article><div class="pages">Page {number} of 3 {onward}</div></body></html>'
        )
    site.pages["/story"] = site.pages["/story?page=1"]


def is_whole(text):
    places = [text.find(mark(number)) for number in (1, 2, 3)]
    return min(places) >= 0 and places == sorted(places)


def test_an_article_becomes_one_record_across_a_restart(site, out):
    story(site)
    site.crawl(out=out, seeds=site.url("/story"), max_pages=2)
    result = site.crawl(out=out, seeds=site.url("/story"), options=["-O", "pages.jsonl"])
    [article] = result.kept()
    assert is_whole(article["text"])
    assert (result.at("/story?page=3")["verdict"], result.at("/story?page=3")["same_as"]) == (
        "merged",
        site.url("/story"),
    )
    assert [record["text"] for record in read_json_lines(site.folder / "pages.jsonl")] == [article["text"]]


@pytest.mark.parametrize("order", [("?page=3", "?page=2", ""), ("?page=2", "", "?page=1")])
def test_the_parts_may_arrive_in_any_order(site, order):
    story(site)
    seeds = ",".join(site.url(f"/story{query}") for query in order)
    [article] = site.crawl({"CONCURRENT_REQUESTS_PER_DOMAIN": 1}, seeds=seeds).kept()
    assert article["url"] == site.url("/story")
    assert is_whole(article["text"])


def test_one_relevant_part_keeps_the_article_and_a_revisit_renews_it(site):
    sky = "<p>At last the comet rose. The comet filled the telescope, and the telescope followed the comet.</p>" * 4
    story(site, sky)
    arguments = {"seeds": site.url("/story"), "keywords": "comet, telescope", "threshold": 1}
    [article] = site.crawl(**arguments).kept()
    assert is_whole(article["text"])
    story(site, f"{sky}<p>The comet has since been lost from sight by every telescope in the town.</p>")
    [article] = site.crawl(revisit="0s", **arguments).kept()
    assert is_whole(article["text"])
    assert "lost from sight" in article["text"]
    assert article["change"] == "changed"
