import html

import pytest
from hypothesis import given
from hypothesis import strategies as st
from parsel import Selector

from topicspider.analysis.html.selection import check_fields, parse_page, read_field
from topicspider.errors import UserError

PAGE = """<title>A  title</title><h1>Two <b>bright</b>
comets<script>count()</script></h1><time datetime="2021-03-04T05:06:07">2021年3月4日</time>
<div class="story"><p>First.</p><div><p>Second, <i>too</i>.</p></div></div><a href="../next">Ann</a><a>Bo</a>
<table><tr><td>1</td><td>2</td></tr></table><img src="a.png"><span hidden>9.99</span>"""


@pytest.mark.parametrize(
    ("name", "rule", "value"),
    [
        ("title", "h1", "Two bright comets"),
        ("title", "title", "A title"),
        ("title", "h2", None),
        ("text", "div", "First.\n\nSecond, too."),
        ("text", "a::text", "Ann\n\nBo"),
        ("author", ["a"], "Ann, Bo"),
        ("published", "time", "2021-03-04"),
        ("published", "time::attr(datetime)", "2021-03-04T05:06:07"),
        ("published", "h1", None),
        ("images", "img::attr(src)", ["https://example.org/sky/a.png"]),
        ("next", "//a/@href", "https://example.org/next"),
        ("cells", ["td"], ["1", "2"]),
        ("row", "tr", "1 | 2"),
        ("count", "count(//td)", "2.0"),
        ("price", "span", "9.99"),
    ],
)
def test_a_field_is_read(name, rule, value):
    assert read_field(name, rule, Selector(PAGE), "https://example.org/sky/") == value


@pytest.mark.parametrize("fields", ["h1", {"url": "a"}, {"a": "//["}, {"a": ""}, {"a": ["b", "i"]}, {"a": "b::txt"}])
def test_a_bad_declaration_is_refused(fields):
    with pytest.raises(UserError, match="fields: "):
        check_fields(fields, reserved=("url", "title"))


@given(st.text("ab <>&\"'彗星\n"))
def test_an_elements_text_comes_back_on_one_line(text):
    page = Selector(f"<p>{html.escape(text)}</p>")
    assert read_field("any", "p::text", page, "https://example.org/") == (" ".join(text.split()) or None)


@pytest.mark.parametrize("after", ["", "<p>two</p>"])
def test_a_page_that_omits_its_body_tag_has_its_content_in_the_body(after):
    page = parse_page(f"<title>List</title><!-- a note --><meta name=a><main><ul><li>one</ul></main>{after}")
    assert [node.tag for node in page.root.find("head") if isinstance(node.tag, str)] == ["title", "meta"]
    assert page.css("body ::text").getall() == ["one", "two"][: 1 + bool(after)]
