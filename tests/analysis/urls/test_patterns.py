import re

import pytest

from topicspider.analysis.urls.patterns import matches
from topicspider.analysis.urls.scope import Scope

SLUG = "http://site.test/" + "a-rather-long-slug-of-many-words" * 3
ENDLESS = r"/(\w|\w\w|-|\w-?)+\W\W\W"
URLS = [SLUG, "http://site.test/a/a/B.PDF?x={id}&y=2024", "http://site.test/2024/05/x?q=[a]", "http://site.test/id"]


@pytest.mark.parametrize(
    "pattern",
    [
        r"(?i)\.pdf\b",
        r"/(\w)/\1/",
        r"test/(?!a)",
        r"(?<=/)\d{4}/\d{,2}",
        "x={id}",
        "/i{e}d",
        r"\{id\}",
        "[{]i",
        r"x\Z|\[a]$",
    ],
)
def test_a_pattern_means_what_it_means_to_python(pattern):
    assert [matches([pattern], url, False) for url in URLS] == [bool(re.search(pattern, url)) for url in URLS]


def test_a_nested_repeat_is_still_decided_where_that_is_easy():
    scope = Scope(deny=[r"/(\w+-?)+\.pdf"])
    assert scope.objection(SLUG) is None
    assert scope.objection(f"{SLUG}.pdf").code == "denied"


def test_a_pattern_that_would_never_end_is_named(caplog):
    for scope in (Scope(deny=[ENDLESS]), Scope(allow=[ENDLESS])):
        assert ENDLESS in scope.objection(SLUG)
    assert ENDLESS in caplog.text
    assert Scope(allow=[ENDLESS, "slug"]).objection(SLUG) is None
