import pytest

from topicspider.analysis.html import xpath_patterns
from topicspider.analysis.html.selection import parse_page, read_field
from topicspider.errors import UserError
from topicspider.tasks.run.matches import select
from topicspider.tasks.run.page import Unusable, unusable_if_faulty
from topicspider.tasks.spec.model import Locator

SLUG = "-".join(["a-long-slug"] * 40)
PAGE = parse_page(f'<p id="{{id}}">Price: <b>12</b>.50 or 9.75 €</p><!-- No. 7 --><a href="/{SLUG}.html.pd">{SLUG}</a>')


@pytest.mark.parametrize(
    "query",
    [
        r"//p[re:test(., 'PRICE: \d+', 'i')]/b",
        r"//p[re:test(., 'PRICE')]",
        r"//*[re:test(@id, '^{id}$')]/@id",
        r"re:test(//missing, '^$')",
        r"re:match(//p, '(\d+)\.(\d+)(x)?')",
        r"re:match(//p, '(\d+)\.(\d+)', 'g')",
        r"re:match(//p, '\d+', 'g')[2]",
        r"re:match(//p, 'absent')",
        r"re:match(//comment(), '\d')",
        r"re:replace(//p, '(\d+)\.', '', '\1,')",
        r"re:replace(//p/text(), '[p:]', 'gi', '')",
    ],
)
def test_patterns_give_what_those_of_lxml_give(query):
    assert PAGE.xpath(query, namespaces=xpath_patterns.NAMESPACES).getall() == PAGE.xpath(query).getall()


@pytest.mark.parametrize("call", ["test(@href, {})", "match(@href, {})", "match(., {}, 'g')", "replace(., {}, '', '')"])
@pytest.mark.parametrize(("pattern", "cause"), [(r"(\w+-?|a.)+[_!]", "takes too long"), ("(open", "not a regular")])
def test_a_pattern_that_would_hang_or_is_wrong_is_named(monkeypatch, call, pattern, cause):
    monkeypatch.setattr(xpath_patterns, "SECONDS", 0.01)
    query = f"//a[re:{call.format(f'{chr(34)}{pattern}{chr(34)}')}]"
    with pytest.raises(UserError, match=cause):
        read_field("file", query, PAGE, "http://site.test/")
    with pytest.raises(Unusable, match=cause) as problem, unusable_if_faulty():
        select(Locator(xpath=query), PAGE.root)
    assert pattern in str(problem.value)
    assert read_field("price", "//b[re:test(., '^12$')]", PAGE, "http://site.test/") == "12"
