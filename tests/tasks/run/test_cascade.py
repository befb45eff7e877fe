import hashlib
import json

import pytest

from tests.support import Reply, mark, page, redirect
from tests.tasks.shop import example

PICTURE, FLASH, REPORT = b"\x89PNG picture", b"FWS flash", b"%PDF-1.4 report"


def stored(content, suffix):
    digest = hashlib.sha256(content).hexdigest()
    return f"files/{digest[:2]}/{digest}.{suffix}"


@pytest.fixture
def news(site):
    first = """<div class="story"><p>First part.</p><img src="/a.png"><img src="/same.php"><img src="/huge.png">
        <p class="advert"><img src="/advert.png"></p><embed src="/game.swf">
        <p class="see-also"><a href="/other">other</a></p></div><a class="next" href="/story/2">next</a>"""
    second = (
        '<div class="story"><p>Second part.</p><a href="/r.pdf">report</a></div><a class="next" href="/story/3">n</a>'
    )
    site.pages = {
        "/news": '<ul class="news"><li><a href="/story/1">one</a></li><li><a href="/sponsored/1">two</a></li></ul>',
        "/story/1": page(1, title="The story", body=first),
        "/story/2": page(2, title="The story", body=second),
        "/story/3": redirect("/story/1"),
        "/other": page("other", title="Another story"),
        "/a.png": Reply(PICTURE, type="image/png"),
        "/same.php": redirect("/copy"),
        "/copy": Reply(PICTURE, type="image/png"),
        "/huge.png": Reply(b"x" * 5000, type="image/png"),
        "/game.swf": Reply(FLASH, type="application/x-shockwave-flash"),
        "/r.pdf": Reply(REPORT, type="application/pdf"),
    }
    file = example(site, "news.xml")
    return lambda: site.crawl({"TOPIC_FILE_MAXSIZE": 1000}, spider="task", file=file)


def test_content_points_to_local_copies(site, sqlite_database, news):
    assert "huge.png: larger than TOPIC_FILE_MAXSIZE" in news().log
    news()
    [(url, title, author, body, related)] = sqlite_database.sql("SELECT * FROM news")
    assert (url, title, author) == (site.url("/story/1"), "The story", None)
    assert body.count("First part.") == body.count("Second part.") == 1
    assert body.count(stored(PICTURE, "png")) == 2 and site.url("/huge.png") in body
    for content, suffix in ((PICTURE, "png"), (FLASH, "swf"), (REPORT, "pdf")):
        assert stored(content, suffix) in body
        assert (site.folder / "crawl" / stored(content, suffix)).read_bytes() == content
    [other] = json.loads(related)
    assert other["title"] == "Another story" and mark("other") in other["text"]
    assert "advert" not in body and not {"/advert.png", "/sponsored/1"} & set(site.paths())
    assert site.paths().count("/a.png") == 1


def test_a_text_that_is_cut_short_waits_for_its_other_pages(site, sqlite_database, news):
    second = site.pages.pop("/story/2")
    assert "lacks article.body" in news().log
    assert not sqlite_database.sql("SELECT name FROM sqlite_master")
    site.pages["/story/2"] = second
    news()
    [(body,)] = sqlite_database.sql("SELECT body FROM news")
    assert "Second part." in body


def test_a_key_that_is_a_files_address(site, sqlite_database, news):
    site.pages |= {"/list/0": '<li><a href="/story/1">x</a><b data-sheet="/r.pdf"></b></li>'}
    sheet = "<css>li b::attr(data-sheet)</css><format>address</format><cascade/>"
    site.crawl(spider="task", file=example(site, "shop.xml", ("<css>li b</css>", sheet)))
    assert sqlite_database.sql("SELECT price FROM goods") == [(stored(REPORT, "pdf"),)]
