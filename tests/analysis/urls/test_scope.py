import pytest

from topicspider.analysis.urls.scope import Scope, site_of


@pytest.mark.parametrize(
    ("seed", "url", "is_covered"),
    [
        ("https://www.example.org/a", "http://example.org/", True),
        ("https://www.example.org/a", "https://docs.example.org:8443/", True),
        ("https://example.org/", "https://badexample.org/", False),
        ("https://example.org/", "https://example.org.test/", False),
        ("https://docs.example.org/", "https://example.org/", False),
        ("https://www.org/", "https://example.org/", False),
        ("http://127.0.0.1:8000/", "http://127.0.0.2:8000/", False),
        ("file:///saved/site/", "file:///saved/site/a/b.html", True),
        ("file:///saved/site/", "file:///saved/site2/b.html", False),
    ],
)
def test_what_a_seed_brings_into_scope(seed, url, is_covered):
    scope = Scope()
    scope.add([site_of(seed)])
    assert scope.covers(url) == is_covered


def test_the_whole_web_has_no_files():
    assert not Scope(anywhere=True).covers("file:///etc/hosts")
