import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicspider.tasks.run.cascade import localised, subtasks
from topicspider.tasks.run.filters import next_address, read_key, read_records
from topicspider.tasks.run.page import TaskPage
from topicspider.tasks.spec.model import FILE_KINDS, Cascade, Filter, Key, Locator

URL = "https://example.org/shop/list"


def read(html, *locators, **options):
    keys = tuple(one if isinstance(one, Key) else Key(f"k{number}", one) for number, one in enumerate(locators))
    return [tuple(values.values()) for values in read_records(Filter("f", keys, **options), TaskPage(html, URL))]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.booleans(), min_size=1, max_size=6))
@pytest.mark.parametrize(
    ("name", "price", "row"),
    [
        (Locator("<i>", "</i>"), Locator("<b>", "</b>"), None),
        (Locator(css="li i"), Locator(css="li b::text"), None),
        (Locator(xpath="//i"), Locator(xpath="//b"), Locator(css="li")),
        (Locator("<i>", "</i>"), Locator(css="b"), Locator("<li>", "</li>")),
    ],
)
def test_a_row_never_takes_its_neighbours_value(name, price, row, has_price):
    items = "".join(f"<li><i>n{n}</i> {f'<b>{n}</b>' * priced}</li>" for n, priced in enumerate(has_price))
    wanted = [(f"n{n}", str(n) if priced else None) for n, priced in enumerate(has_price)]
    assert read(f"<ul>{items}</ul>", name, price, row=row) == wanted


def test_rows_without_an_element_of_their_own():
    html = "<h1>Shop</h1><dl><h2>A</h2><dt>1</dt><dd>one</dd><dt>2</dt><h2>B</h2><dt>3</dt><dd>three</dd></dl>"
    rows = read(html, *(Locator(css=css) for css in ("dt", "dd", "h2", "h1")))
    assert rows == [("1", "one", "A", "Shop"), ("2", None, "A", "Shop"), ("3", "three", "B", "Shop")]


def test_table_cells_by_markers():
    html = "".join(f'<tr><td>n{n}</td><td>a{n}</td><td>-</td><td class="p">{n}</td></tr>' for n in range(2))
    cell = Locator("<td>", "</td>")
    assert read(html, cell, cell, Locator('<td class="p">', "<")) == [("n0", "a0", "0"), ("n1", "a1", "1")]


def test_a_value_is_text_without_tags_or_entities():
    html = "<div>Fish &amp; <b>chips</b><!-- no --><script>no()</script><p>two\n lines&nbsp;here</p></div>"
    wanted = [("Fish & chips\ntwo lines here",)]
    assert read(html, Locator("<div>", "</div>")) == read(html, Locator(css="div")) == wanted


@pytest.mark.parametrize("locator", [Locator('<a href="', '"'), Locator(css="a"), Locator(xpath="//a/@href")])
def test_an_address_becomes_absolute(locator):
    html = '<base href="/b/"><a href="item?a=1&amp;b=2&copy=3">x</a><a href="javascript:go()">y</a>'
    assert read(html, Key("url", locator, "address")) == [("https://example.org/b/item?a=1&b=2&copy=3",), (None,)]


@pytest.mark.parametrize(
    ("source", "locator"),
    [
        ("<item><link><![CDATA[https://example.org/a?b=1&c=2]]></link></item>", Locator("<link>", "</link>")),
        ("<item><link>https://example.org/a?b=1&amp;c=2</link></item>", Locator(xpath="//item/link")),
        ("<url><loc> https://example.org/a?b=1&amp;c=2 </loc></url>", Locator(css="loc")),
        (r'[{"url":"https:\/\/example.org\/a?b=1\u0026c=2"}]', Locator('"url":"', '"')),
    ],
)
def test_addresses_in_feeds_and_json(source, locator):
    assert read(source, Key("url", locator, "address")) == [("https://example.org/a?b=1&c=2",)]
    assert next_address(locator, TaskPage(source, URL)) == "https://example.org/a?b=1&c=2"


def test_escapes_are_decoded_in_json_alone():
    source, title = r'{"title":"\u8239 <b>C:\\new<\/b> \ud83d\udea2"}', Locator('"title":"', '"')
    assert read(source, title) == [("船 C:\\new 🚢",)]
    assert read(r'<p>"title":"C:\new"</p>', title) == [("C:\\new",)]


def test_limit_default_and_what_follows_the_end_of_the_page():
    html = "<html><body><p>1</p></body></html><p>2</p><p>3</p>"
    assert read(html, Locator(css="p"), Key("x", Locator(css="b"), default="-"), limit=2) == [("1", "-"), ("2", "-")]


def test_one_record_is_read_even_without_its_first_key():
    assert read("<b>2</b>", Locator("<h1>", "</h1>"), Locator("<b>", "</b>"), limit=1) == [(None, "2")]
    assert read("<p>nothing</p>", Locator(css="h1"), limit=1) == []


def test_crops():
    crops = (Locator(css=".ad"), Locator("(editor", ")"), Locator(xpath="//aside"))
    html = '<div>Keep <span class="ad">buy</span>this (editor: X)<aside>no</aside></div><p class="ad">other</p>'
    rows = read(html, Key("a", Locator(css="div"), crops=crops), Locator(css="div .ad"))
    assert rows == [("Keep this", "buy")]


def test_automatic_fields():
    html = f"<title>Comets</title><article><h1>Comets</h1><p>{'A comet has a long tail. ' * 20}</p></article>"
    assert read(html, Locator(field="title"), Locator(field="url")) == [("Comets", URL)]


def test_next_address_passes_over_dead_links():
    page = TaskPage('<a class="next" href="#">-</a><a class="next" href="?page=2"><span>next</span></a>', URL)
    assert next_address(Locator(css=".next"), page) == next_address(Locator(css="span"), page) == URL + "?page=2"


def test_a_cascade_takes_from_the_cropped_content_alone():
    html = """<img src="logo.png"><main><img src="dot.gif" data-src="a.jpg"><p class="ad"><img src="ad.png"></p>
        <a href="b.PDF#page=2">b</a> <a href="get.php?id=1">report.docx</a> <a href="other">other</a>
        <object><param name="movie" value="c.swf"><embed src="c.swf"></object>
        <video poster="d.png"><source src="d.mp4"></video></main>"""
    page, cascade = TaskPage(html, URL), Cascade(FILE_KINDS, related=Locator(css="a"))
    key = Key("body", Locator(css="main"), "html", crops=(Locator(css=".ad"),), cascade=cascade)
    found = subtasks(cascade, read_key(key, page), page)
    assert {address.removeprefix("https://example.org/shop/"): kind for address, kind in found.items()} == {
        "a.jpg": "images",
        "d.png": "images",
        "b.PDF": "attachments",
        "get.php?id=1": "attachments",
        "c.swf": "media",
        "d.mp4": "media",
        "other": "related",
    }
    [(content,)] = read(html, key)
    local = localised(content, {address: "copy" for address, kind in found.items() if kind != "related"})
    assert local.count('"copy"') == 6 and '"copy#page=2"' in local and local.count("https://") == 1


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [
                "<a>",
                "</a>",
                "<b>",
                "</b>",
                "x",
                "<!--",
                "<frameset>",
                "<body>",
                "\0",
                "\x0c",
                "&#1;",
                '<img src="\x01">',
                "<title>",
            ]
        )
    )
)
def test_any_page_can_be_read(pieces):
    keys = [
        Key("a", Locator("<a>", "</a>"), "html", crops=(Locator(css="b"),)),
        Locator("<b>", "</b>"),
        Locator(css="b"),
    ]
    assert all(len(row) == 3 for row in read("".join(pieces), *keys))
