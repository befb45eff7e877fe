"""Distinct pages stay, and of true copies the right one does."""

import pytest

from tests.bench import HOME
from tests.pipelines.test_pipelines import Line, asyncio_reactor  # noqa: F401
from tests.support import mark, page


def claim(path):
    return f'<link rel="canonical" href="{HOME}{path}">' if path else ""


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [("/story", "/story", "/story"), ("/story", None, "/story"), (None, None, "/amp"), ("/story", "/amp", "/amp")],
)
def test_of_true_copies_the_canonical_address_is_kept(bench, first, second, kept):
    line = Line(bench)
    line.send("/amp", page("story", head=claim(first)))
    line.send("/story", page("story", head=claim(second)))
    copy = line.bench.record("/amp" if kept == "/story" else "/story")
    assert mark("story") in line.bench.record(kept)["text"]
    assert (copy["verdict"], copy["reason"].code, copy["same_as"]) == ("duplicate", "duplicate", HOME + kept)


@pytest.mark.parametrize("order", [(1, 2, 3), (3, 2, 1), (1, 3, 2)])
@pytest.mark.parametrize(("titles", "kept"), [(["Rain", "Snow", "Fog"], 3), (["Rain", "Rain (2)", "Rain (3)"], 1)])
def test_numbered_pages_are_joined_only_under_one_title(bench, order, titles, kept):
    line = Line(bench)
    for n in order * 2:
        pager = f'<a href="/poems/{n + 1}">{n + 1}</a>' * (n < 3)
        line.send(f"/poems/{n}", page(n, title=titles[n - 1], body=pager))
    texts = [record["text"] for record in line.bench.store.pages.records()]
    assert len(texts) == kept and all("".join(texts).count(mark(n)) == 1 for n in order)
