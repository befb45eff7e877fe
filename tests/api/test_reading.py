from copy import deepcopy
from dataclasses import fields
from pathlib import Path

import pandas
import pytest

import topicspider
from tests.filling import edit, put
from tests.support import prose, read_json_lines, scrapy
from topicspider.analysis.extraction import extract
from topicspider.results.exports.records import FIELDS

HTML = f'<article><h1>Boats</h1>{prose(1)}<h2 id="sand">On sand</h2><p>Let out <em>more</em> chain.</p></article>'


@pytest.fixture
def manual(store):
    put(store, "off", verdict="irrelevant")
    return put(store, "manual", extract(HTML).text, html=HTML, extra={"price": 4})


def test_records_have_the_fields_of_an_export_and_make_a_data_frame(manual, out):
    assert {one.name for one in fields(topicspider.Record)} == {*FIELDS, "extra"}
    with topicspider.open_crawl(out) as crawl:
        [record] = crawl.pages()
        table = pandas.DataFrame(crawl.pages(everything=True))
    assert list(table["verdict"]) == ["irrelevant", "kept"] and table["text"][1] == record.text
    assert record.price == 4 and record.markdown.endswith("## On sand\n\nLet out *more* chain.")
    assert not hasattr(record, "weight")
    assert deepcopy(record) == record and deepcopy(record).markdown == record.markdown


def test_a_database_url_that_went_through_a_path_is_refused_without_its_password():
    with pytest.raises(topicspider.UserError, match=r"postgresql:// URL, not postgresql:/ann@db\.invalid/sky$"):
        topicspider.open_crawl(Path("postgresql://ann:secret@db.invalid/sky"))


def test_chunks_keep_their_headings_after_an_edit(manual, store, out):
    with topicspider.open_crawl(out) as crawl:
        *_, last = before = list(crawl.chunks(size=300))
        assert len(before) > 3 and (last["text"], last["title"]) == ("Let out *more* chain.", "manual")
        edit(store, manual, text=extract(HTML).text.replace("more", "less"))
        *_, last = crawl.chunks()
        assert (last["headings"][-1], last["link"]) == ("On sand", "http://example.org/manual#sand")
        assert last["text"] == "Let out less chain."
        with pytest.raises(topicspider.UserError, match="at least 100"):
            list(crawl.chunks(size=5))


@pytest.mark.parametrize("out", ["sqlite"], indirect=True)
def test_the_command_writes_the_same_chunks_and_markdown(manual, out, tmp_path):
    scrapy("export", out, "--format", "chunks", "--chunk-size", 300, "-O", tmp_path / "chunks.jsonl")
    scrapy("export", out, "--markdown", "--all", "-O", tmp_path / "pages.csv")
    with topicspider.open_crawl(out) as crawl:
        assert read_json_lines(tmp_path / "chunks.jsonl") == list(crawl.chunks(300))
        assert list(pandas.read_csv(tmp_path / "pages.csv")["markdown"].dropna()) == [next(crawl.pages()).markdown]


def test_a_missing_crawl_is_named(tmp_path):
    with pytest.raises(topicspider.UserError, match="there is no crawl in"):
        topicspider.open_crawl(tmp_path)


@pytest.mark.parametrize("method", ["pages", "chunks"])
def test_a_half_read_iterator_says_that_its_crawl_was_closed(manual, store, out, method):
    put(store, "other")
    with topicspider.open_crawl(out) as crawl:
        whole, begun, fresh = list(getattr(crawl, method)()), getattr(crawl, method)(), getattr(crawl, method)()
        next(begun)
    with pytest.raises(topicspider.UserError, match="closed while it was being read"):
        next(begun)
    assert list(fresh) == whole
