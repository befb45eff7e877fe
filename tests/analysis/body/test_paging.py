import pytest

from topicspider.analysis.body.main_text import find_body
from topicspider.analysis.body.paging import join_parts, next_part, share_a_title
from topicspider.analysis.html.document import Document

SITE = "https://example.org"
TEXT = "<p>The harbour opened early that spring, and the first ships came in with timber, salt and southern news.</p>"
ARTICLE = f"<article><h1>Harbour notes</h1>{TEXT * 4}</article>"
NEXT = '<a rel="next" href="{}">Next page</a>'


def page(path, pager, content=ARTICLE, head=""):
    return Document(f"<head><title>Harbour notes</title>{head}</head>{content}<div>{pager}</div>", SITE + path)


def following(*arguments, **options):
    document = page(*arguments, **options)
    found = next_part(document, find_body(document))
    return found and found.removeprefix(SITE)


@pytest.mark.parametrize(
    ("path", "target", "pager"),
    [
        ("/story", "/story?page=2", NEXT),
        ("/story?page=2", "/story?page=3", NEXT),
        ("/?p=77", "/?p=77&page=2", NEXT),
        ("/read.php?id=7", "/read.php?page=2&id=7", '<a href="{}">»</a>'),
        ("/story/", "/story/2/", 'Pages: 1 <a href="{}">2</a>'),
        ("/story/2/", "/story/3/", '<a href="/story/">1</a> 2 <a href="{}">3</a>'),
        ("/a/123.html", "/a/123_2.html", '<a href="{}">下一页</a>'),
        ("/a/t2024_15249.htm", "/a/t2024_15249_1.htm", '<a href="{}">下一页</a>'),
        ("/a/152490_2.html", "/a/152490_3.html", '<a href="{}">下一页</a>'),
        ("/story-1.html", "/story-2.html", 'Page 1 of 3 <a href="{}">Next</a>'),
    ],
)
def test_next_part(path, target, pager):
    assert following(path, pager.format(target)) == target


def test_next_part_named_in_the_head():
    assert following("/story", "", head='<link rel="next" href="?page=2">') == "/story?page=2"


@pytest.mark.parametrize(
    ("path", "target"),
    [
        ("/manual/intro.html", "/manual/setup.html"),
        ("/manual/chapter-2.html", "/manual/chapter-3.html"),
        ("/item?id=2", "/item?id=3"),
        ("/item/2", "/item/3"),
        ("/?p=2", "/?p=3"),
        ("/2024/05/01", "/2024/05/02"),
        ("/story", "/other?page=2"),
        ("/story", "/story?page=3"),
        ("/tag/ships", "/tag/ships?page=2"),
        ("/find?q=ships", "/find?q=ships&page=2"),
        ("/", "/page/2"),
        ("/threads/ships", "/threads/ships/page-2"),
    ],
)
def test_other_things_that_follow_are_no_parts(path, target):
    assert following(path, NEXT.format(target)) is None


def test_the_next_post_is_no_part():
    assert following("/ships", '<a rel="next" href="/ships-2">More about ships</a>') is None


@pytest.mark.parametrize(
    "entry",
    [
        '<h2><a href="/s{n}">Story number {n}</a></h2>' + TEXT,
        "<article><h2>Story number {n}</h2>" + TEXT + "</article>",
        "<h2>Story number {n}</h2>" + TEXT + '<a href="/s{n}">Read more</a>',
        '<li><a href="/s{n}">Story number {n}</a></li>',
    ],
)
def test_a_paged_index_is_no_article(entry):
    content = "<h1>Latest</h1>" + "".join(entry.format(n=n) for n in range(8))
    assert following("/latest", NEXT.format("?page=2"), content) is None


def test_joined_parts_have_one_heading_and_no_pagers():
    parts = [
        "Notes\n\nBy Ann\n\nOne.\n\nPage 1 of 3 Next page",
        "Notes (2)\n\nBy Ann\n\n    two()\n\n1969",
        "Notes\n\nEnd.",
    ]
    assert join_parts(parts) == "Notes\n\nBy Ann\n\nOne.\n\n    two()\n\n1969\n\nEnd."


def test_joining_part_by_part_gives_the_same_text():
    parts = [f"港口\n\n第{n}段正文。\n\n上一页 1 2 3 下一页" for n in "一二三"]
    assert (
        join_parts([join_parts(parts[:2]), parts[2]])
        == join_parts(parts)
        == "港口\n\n第一段正文。\n\n第二段正文。\n\n第三段正文。"
    )


def test_the_next_day_is_no_part_even_in_a_numbered_pager():
    assert following("/log/2026-03-01", '<a href="/log/2026-03-02">2</a>') is None
    assert following("/log/2026-03-01", '<a href="/log/2026-03-01/2">2</a>') == "/log/2026-03-01/2"


def test_parts_share_a_title():
    assert all(share_a_title("Rain", one) for one in (None, "Rain (2)", "Rain - Page 2", "Rain_2", "Rain: the end"))
    assert not any(share_a_title(*pair) for pair in [("Rain", "Snow"), ("Rain", "Rain at night"), ("Ode 1", "Ode 2")])
