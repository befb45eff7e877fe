"""Distinct pages stay, and of true copies the right one does."""

from contextlib import nullcontext

import pytest

from tests.bench import HOME
from tests.pipelines.test_pipelines import Line, asyncio_reactor  # noqa: F401
from tests.support import mark, page
from topicspider.errors import Refused
from topicspider.middlewares.downloader.rules import AddressRules


def claim(path):
    return f'<link rel="canonical" href="{HOME}{path}">' if path else ""


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [
        ("/story", "/story", "/story"),
        ("/story", None, "/story"),
        (None, None, "/story"),
        ("/story", "/amp", "/amp"),
        ("/amp", None, "/amp"),
    ],
)
def test_of_true_copies_the_canonical_address_is_kept(bench, first, second, kept):
    line = Line(bench)
    line.send("/amp", page("story", head=claim(first)))
    line.send("/story", page("story", head=claim(second)))
    copy = line.bench.record("/amp" if kept == "/story" else "/story")
    assert mark("story") in line.bench.record(kept)["text"]
    assert (copy["verdict"], copy["reason"].code, copy["same_as"]) == ("duplicate", "duplicate", HOME + kept)


@pytest.mark.parametrize(
    ("first", "second", "stays"),
    [
        ("/comet-print.html", "/comet.html", False),
        ("/comet?printable=yes", "/comet", False),
        ("/print/how-to-print", "/how-to-print", False),
        ("/comet.html", "/comet-print.html", True),
        ("/print.html", "/latest/print.html", True),
        ("/sprint-example", "/race", True),
        ("/why-print-is-back", "/archives/12", True),
        ("/printer-friendly/comet", "/comet", False),
    ],
)
def test_a_print_copy_gives_way_and_any_other_first_copy_stays(bench, first, second, stays):
    line = Line(bench)
    for path in (first, second):
        line.send(path, page("story"))
    assert [record["url"] for record in line.bench.store.pages.records()] == [HOME + (first if stays else second)]


@pytest.mark.parametrize(("first", "stays"), [("http://amp.sky.test/a", False), ("http://news.test/fine-print", True)])
def test_a_print_copy_gives_way_only_to_a_page_of_its_own_site(bench, first, stays):
    line, second = Line(bench), "http://www.sky.test/a"
    for url in (first, second):
        line.send(url, page("story"))
    assert [record["url"] for record in line.bench.store.pages.records()] == [first if stays else second]


@pytest.mark.parametrize("order", [(1, 2, 3), (3, 2, 1), (1, 3, 2)])
@pytest.mark.parametrize(("titles", "kept"), [(["Rain", "Snow", "Fog"], 3), (["Rain", "Rain (2)", "Rain (3)"], 1)])
def test_numbered_pages_are_joined_only_under_one_title(bench, order, titles, kept):
    line = Line(bench)
    for n in order * 2:
        pager = f'<a href="/poems/{n + 1}">{n + 1}</a>' * (n < 3)
        line.send(f"/poems/{n}", page(n, title=titles[n - 1], body=pager))
    texts = [record["text"] for record in line.bench.store.pages.records()]
    assert len(texts) == kept and all("".join(texts).count(mark(n)) == 1 for n in order)


@pytest.mark.parametrize(("title", "changes"), [("Regatta", ["changed", None]), ("Sorry", ["gone", "gone"])])
def test_a_page_that_is_cut_short_under_its_own_title_has_changed_and_is_not_gone(bench, title, changes):
    line = Line(bench)
    line.send("/a", page("a", title="Regatta"))
    for change in changes:
        line.send("/a", f"<title>{title}</title><p>Nothing for now.")
        record = line.bench.record("/a")
        assert (record["change"], mark("a") in record["text"]) == (change, change == "gone")


@pytest.mark.parametrize(
    ("path", "is_file"),
    [("/setup.exe", True), ("/wiki/images/Bell.ogg", True), ("/wiki/File:Bell.ogg", False), ("/get?f=a.zip", False)],
)
def test_an_ending_marks_a_file_unless_the_page_is_about_that_file(bench, path, is_file):
    bench = bench()
    with pytest.raises(Refused) if is_file else nullcontext():
        bench.build(AddressRules).process_request(bench.lease(path))
