import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicspider.analysis.html.blocks import HEADINGS
from topicspider.analysis.html.document import Document, Unreadable

URL = "http://example.org/a/page"
NAMES = (
    "p", "div", "br", "pre", "table", "tr", "td", "th", "ul", "ol", "li", "b", "code", "a", "h1", "nav", "button",
    "html", "sup", "sub", "del", "math", "msup", "object", "blockquote",
)  # fmt: skip
ATTRIBUTES = ("class=sr-only", "class=katex", "class=note", "class=lineno", "aria-hidden=true", "hidden", "rowspan=2")
TAGS = st.builds(str.format, st.sampled_from(["<{}>", "</{}>"]), st.sampled_from(NAMES))
ODDS = st.sampled_from(["<a href=x>", "<a href=#x>", "<iframe src=f></iframe>", "<noscript>", "<img>", "¶", "\0"])
MARKED = st.builds("<{} {}>".format, st.sampled_from(["span", "div", "td", "a href=y"]), st.sampled_from(ATTRIBUTES))
MARKUP = st.lists(TAGS | MARKED | ODDS | st.text(max_size=8), max_size=40).map("".join)


def texts(html):
    return [block.text for block in Document(html).blocks]


def urls(html):
    return [link.url for link in Document(html, URL).links]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<div>one<p>two <b>bo</b>ld\n text</p>three</div>", ["one", "two bold text", "three"]),
        ("<p>line<br>next<br> <br>apart", ["line\nnext", "apart"]),
        ("<pre>\nif a:\n    b<br>c</pre>", ["if a:\n    b\nc"]),
        ("<pre><div>a</div><div>  b</div></pre>", ["a\n  b"]),
        ("<script>a</script><style>b</style><p>c<!-- d --><select><option>e</select>", ["c"]),
        ('<h2>Usage<a href="#usage">¶</a></h2>', ["Usage"]),
        ('<p>co<span style="display: none">x9</span>py', ["copy"]),
        ("<p>Press <button>OK</button> to go on", ["Press OK to go on"]),
        ('<a href="/a">News</a><a href="/b">Sport</a>', ["News Sport"]),
        ("<p>in</p></body></html><p>after", ["in", "after"]),
        ('<?xml version="1.0"?><html><head><title/><script src="s.js"/></head><p>seen</p></html>', ["seen"]),
        ("<p>\u200b</p><p>&nbsp;</p>", []),
        ("", []),
    ],
)
def test_blocks(html, expected):
    assert texts(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<a href="b#top">b</a> <a href=" b\n">again</a>', ["http://example.org/a/b"] * 2),
        ('<a href="b">b</a><base href="/late/">', ["http://example.org/late/b"]),
        ('<!-- <base href="/no/"> --><base href="http://[bad"><a href="b">b</a>', ["http://example.org/a/b"]),
        ('<a href="mailto:a@b.org">m</a><a href="s.css">s</a><a name="x">x</a><iframe src=""></iframe>', []),
        (
            '<map><area href="/m"></map><noscript><a href="/n">n</a></noscript>',
            ["http://example.org/m", "http://example.org/n"],
        ),
        (
            '<frameset><frame src="/f"><noframes><a href="/n">n</a></noframes>',
            ["http://example.org/f", "http://example.org/n"],
        ),
        ('<a href="tel:1\0">t</a></html><a href="/end">e</a>', ["http://example.org/end"]),
    ],
)
def test_links(html, expected):
    assert urls(html) == expected


def test_a_link_knows_its_surroundings():
    html = '<nav><a href="/"><img alt="Home"></a></nav><p>See the <a rel="Next" href="b">tide table</a> for May.'
    document = Document(html, URL)
    home, table = document.links
    assert (home.anchor, home.in_menu, home.context) == ("Home", True, "")
    assert (table.anchor, table.in_menu, table.context, table.rel) == ("tide table", False, "See the for May.", "next")
    assert document.blocks[table.block].link_chars == len("tide table")


def test_an_anchor_may_hold_blocks():
    document = Document('Latest<a href="b"><h3>Tides</h3><p>High at six</p></a>', URL)
    [link] = document.links
    assert (link.anchor, document.blocks[link.block].text) == ("Tides High at six", "Tides")


def test_a_malformed_link_is_listed_once():
    document = Document('<a href="http://[x">a</a><a href="http://[x">b</a><a href="/ok">c</a>', URL)
    assert document.bad_links == ["http://[x"]
    assert len(document.links) == 1


def test_head():
    document = Document(
        '<svg><title>icon</title></svg><title> Tea &amp;\n cake</title><meta property="OG:Type" content="article">'
        '<noscript><meta http-equiv="refresh" content="0"></noscript><h2>Scones</h2><img><img>'
    )
    assert (document.title, document.meta) == ("Tea & cake", {"og:type": "article"})
    headings = [block.text for block in document.blocks if block.tag in HEADINGS]
    assert (headings, document.image_count) == (["Scones"], 2)


def test_deep_nesting_is_read():
    assert texts("<div>" * 3000 + "deep") == ["deep"]


def test_a_long_page_that_closes_nothing_is_read():
    assert len(texts("<table>" + "<tr><td><font size=2>a<td><p><font color=red>b" * 6000)) == 12000


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        ("<div>" * 100_000, "nested"),
        ("<ul><li>" * 50_000 + "</li></ul>" * 50_000, "nested"),
        ("".join(f"<p><b id={number}>x" for number in range(5000)), "never closed"),
        ("<p " + " ".join(f"a{number}=1" for number in range(50_000)) + ">", "attributes"),
        ("<br>" * 1_000_001, "tags"),
    ],
    ids=["divs", "lists", "formatting", "attributes", "tags"],
)
def test_absurd_pages_are_refused(html, reason):
    with pytest.raises(Unreadable, match=reason):
        Document(html)


@given(MARKUP)
def test_any_markup_gives_consistent_parts(html):
    document = Document(html, URL)
    for index, block in enumerate(document.blocks):
        assert block.text.strip() and "\0" not in block.text
        assert 0 <= block.link_chars <= len(block.text)
        assert block.box.start <= index < block.box.end
        assert document.layout.boxes[block.box.index] is block.box
    assert all(-1 <= link.block < len(document.blocks) for link in document.links)


@pytest.mark.parametrize(
    ("fallback", "text"),
    [
        ("<noframes><body><p>Tides <a href=/a>today</a></body></noframes></frameset>", "Tides today"),
        ("</frameset><body><p>Tides <a href=/a>today</a>", "Tides today"),
        ("<noframes>Your browser has no <a href=/a>frames</a>.</noframes></frameset>", ""),
    ],
)
def test_a_frameset_has_the_text_that_it_offers_in_place_of_its_frames(fallback, text):
    document = Document(f"<title>Pier</title><frameset><frame src=/menu>{fallback}", "http://example.org/")
    assert document.text == text
    assert {link.url for link in document.links} == {"http://example.org/menu", "http://example.org/a"}
