"""What a key must not take, and what it must not lose."""

import pytest

from topicspider.tasks.run.filters import read_records
from topicspider.tasks.run.page import TaskPage
from topicspider.tasks.spec.model import Filter, Key, Locator

URL = "https://example.org/list"
NAME, PRICE = Key("name", Locator("<b>", "</b>")), Key("price", Locator("<i>", "</i>"))
ROWS = "<ul><li><b>Rope</b><i>1</i><li><b>Oar</b></ul>"
FORM = "<form><label>Name <input name=user></label><input type=password name=word><button>Log in</button></form>"


def read(html, *keys, limit=None):
    return [tuple(one.values()) for one in read_records(Filter("f", keys, limit=limit), TaskPage(html, URL))]


@pytest.mark.parametrize(
    "after",
    [
        "<footer><i>© Us</i></footer>",
        "<footer><b>Us</b> <i>2024</i></footer>",
        "<div class='dark site-footer'><b>Us</b></div>",
        "<p><i>All rights reserved</i></p>",
    ],
)
def test_the_last_row_takes_nothing_from_below_the_list(after):
    assert read(f"<body>{ROWS}{after}</body>", NAME, PRICE) == [("Rope", "1"), ("Oar", None)]


def test_a_detail_page_takes_nothing_from_the_footer_unless_it_is_meant():
    html = "<b>Rope</b><footer><i>© Us</i></footer>"
    assert read(html, NAME, PRICE, limit=1) == [("Rope", None)]
    assert read(html, PRICE, limit=1) == read(html, PRICE) == []
    assert read(html, NAME, Key("owner", Locator("<footer>", "</footer>")), limit=1) == [("Rope", "© Us")]


@pytest.mark.parametrize(
    "row",
    [
        "<article><b>{0}</b><footer><i>{0}</i></footer></article>",
        "<div><b>{0}</b><footer><i>{0}</i></footer></div>",
        "<div><b>{0}</b><div class='card-footer'><i>{0}</i></div></div>",
        "<tr><td><b>{0}</b></td></tr><tr><td><i>{0}</i></td></tr>",
        "<p><b>{0}</b></p><p><i>{0}</i></p>",
    ],
)
def test_a_rows_own_footer_and_its_second_line_are_read(row):
    assert read(f"<div>{row.format(1)}{row.format(2)}</div>", NAME, PRICE) == [("1", "1"), ("2", "2")]


def test_an_escaped_quote_ends_an_attribute_but_not_a_json_string():
    title = Key("title", Locator('"title":"', '"'))
    assert read(r'[{"title":"A \"big\" oar"},{"title":"C:\\"}]', title) == [('A "big" oar',), ("C:\\",)]
    assert read(r'<a title="C:\" href="x">', Key("title", Locator('title="', '"'))) == [("C:\\",)]


def test_a_link_keeps_its_fragment():
    html = "<a href='a.html#one'>1</a><a href='a.html#'>2</a><a href='#three'>3</a><a href='#'>4</a>"
    links = ["https://example.org/a.html#one", "https://example.org/a.html", f"{URL}#three", None]
    assert read(html, Key("url", Locator(css="a"), "address")) == [(link,) for link in links]


@pytest.mark.parametrize(
    ("html", "asks"),
    [
        (FORM, True),
        (f"<title>Sign in</title><h1>Welcome back</h1><p>Members can read on after signing in.</p>{FORM}", True),
        (f"<h1>用户登录</h1>{FORM}", True),
        (f"<h1>Rope</h1><p>1.50</p>{FORM}", False),
        (f"<header>{FORM}</header><p>1.50</p>", False),
        (f"<h1>How to log in</h1><p>{'It is easily done. ' * 40}</p>{FORM}", False),
        (f"<a href='/logout'>Log out</a>{FORM}", False),
    ],
)
def test_a_login_page_is_told_from_a_page_with_a_login_box(html, asks):
    assert TaskPage(html, URL).asks_for_login == asks


def test_data_below_the_footer_is_read():
    html = '<b>Rope</b><footer><div><i>© Us</i></div></footer><p><i>Cookies</i></p><script>{"price":"1"}</script>'
    price = Key("price", Locator('"price":"', '"'))
    assert read(html, NAME, price, limit=1) == [("Rope", "1")] and read(html, price) == [("1",)]
    assert read(html, NAME, PRICE, limit=1) == [("Rope", None)]
