import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicspider.analysis.urls import host_of, is_asset, is_link_target, normalise, origin_of, pattern_of, resolve

BASE = "http://example.org/a/b.html?x=1"


@pytest.mark.parametrize(
    ("href", "url"),
    [
        ("c.html#top", "http://example.org/a/c.html"),
        (" ../d\n", "http://example.org/d"),
        ("//Other.ORG:80", "http://other.org/"),
        ("\\e\\f", "http://example.org/e/f"),
        ("/%7euser/%c3%a9", "http://example.org/~user/%C3%A9"),
        ("/é", "http://example.org/%C3%A9"),
        ("http://name:secret@example.org/a@b", "http://example.org/a@b"),
        ("/p?id=3&utm_source=mail&fbclid=x", "http://example.org/p?id=3"),
        ("/p;jsessionid=0A1B.node2?id=3", "http://example.org/p?id=3"),
        ("/p?sid=17", "http://example.org/p?sid=17"),
        (f"/p?sid={'0a' * 16}", f"http://example.org/p?sid={'0a' * 16}"),
        ("/p?cfid=3", "http://example.org/p?cfid=3"),
        ("/p?id=1&CFID=3&CFTOKEN=81f2", "http://example.org/p?id=1"),
        ("/p?spm=4", "http://example.org/p?spm=4"),
        ("/p?spm=a21bo.2017.201867", "http://example.org/p"),
        ("http://例え.jp/", "http://xn--r8jz45g.jp/"),
    ],
)
def test_links_resolve_as_in_a_browser(href, url):
    assert resolve(href, BASE) == url


@pytest.mark.parametrize(
    "href", ["javascript:go()", "mailto:a@example.org", "file:///etc/hosts", "data:,x", "ftp://[x"]
)
def test_links_off_the_web_are_passed_over(href):
    assert resolve(href, BASE) is None


@pytest.mark.parametrize("href", ["http://[oops/", "http://example.org:port/", "//a b/"])
def test_malformed_links_raise(href):
    with pytest.raises(ValueError, match="malformed"):
        resolve(href, BASE)


def test_a_query_is_sent_in_the_encoding_of_its_page():
    assert resolve("/彗?q=彗", BASE, "gb18030") == "http://example.org/%E5%BD%97?q=%E5%E7"


def test_parts_of_an_address():
    assert (origin_of("https://[::1]:8443/x"), host_of("https://[::1]:8443/x")) == ("https://[::1]:8443", "::1")
    assert pattern_of("http://a.org/2020/x.html?b=1&a=2") == "http://a.org/#/x.html?a&b"
    assert is_asset("http://a.org/s.CSS?v=1")
    assert is_asset("http://a.org/static/app.js")
    assert not is_asset("http://a.org/wiki/Node.js")
    assert not is_asset("http://a.org/wiki/File:Moon.jpg") and is_asset("http://a.org/wiki/images/Moon.jpg")
    assert not is_asset("http://a.org/learn/Vue.js") and is_asset("http://a.org:81/vue.js")
    assert not is_asset("http://vue.js/")
    assert not is_asset("http://a.org/show?file=s.css")


@given(st.text("ab./:?#%&=;@[]\\ \n2Ee7é", max_size=30))
def test_a_resolved_link_is_a_fixed_point_and_fits_a_link_map(href):
    with contextlib.suppress(ValueError):
        url = resolve(href, BASE)
        if url:
            assert normalise(url) == url
            assert url.isascii()
            assert not set(url) & set("# \t\n")


@pytest.mark.parametrize(
    ("path", "page", "counts"),
    [
        ("/docs/normalize.css", "/", True),
        ("/why-we-dropped-normalize.css", "/", True),
        ("/git/tree/art/logo.png", "/", True),
        ("/photos/sun.JPG", "/photos/moon.jpg?size=2", True),
        ("/style.css", "/", False),
        ("/docs/normalize.css/logo.png", "/", False),
        ("/docs/_static/basic.css", "/", False),
        ("/lib/pure.min.css?v=2", "/", False),
        ("/photos/sun.jpg", "/photos/", False),
        ("/photos/full/moon.jpg", "/photos/moon.jpg", False),
    ],
)
def test_a_link_that_ends_like_a_file_counts_where_it_may_be_a_page(path, page, counts):
    assert is_link_target(f"http://a.org{path}", f"http://a.org{page}") == counts
