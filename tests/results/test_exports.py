import csv
import io
import json
import os
import threading
import zipfile

import networkx
import pytest
import yaml
from markdown_it import MarkdownIt

from tests.filling import address, edit, put
from tests.support import Reply, mark, page, prose, scrapy, wait_until
from topicspider.errors import UserError
from topicspider.results.exports import FORMATS, export
from topicspider.results.graph import update_ranks
from topicspider.store import open_store
from topicspider.store.review.associations import Associate
from topicspider.store.review.history import Subject

AWKWARD = 'Tom & "Jerry" <b>\x0b 彗星\u2028'


@pytest.fixture
def crawl(store):
    put(
        store, "a", links=["b?x=1&y=2", "c", "far"], title=AWKWARD, matched=["comet"], extra={"price": 3, "tags": ["x"]}
    )
    put(store, "b?x=1&y=2", links=["a"], title="=1+1", extra={"price": 2.5, "@code": "-2+3", "isbn": 10**30})
    put(store, "c", verdict="failed", status=404, reason="HTTP 404")
    return store


def exported(store, path, **options):
    export(store, path, **options)
    return path


def json_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def rows(path):
    return list(csv.DictReader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))


def files(folder):
    return {row["url"]: (folder / row["file"]).read_bytes() for row in rows(folder / "index.csv")}


def test_json_has_kept_pages_or_all(crawl, tmp_path):
    crawl.associations(Subject("page", address("a"))).add(Associate("", "page", "k", "t", address("z")))
    first, second = kept = json_lines(exported(crawl, tmp_path / "new" / "pages.JSONL"))
    assert (first["title"], first["price"], first["associates"]) == (AWKWARD, 3, [address("z")])
    assert "associates" not in second
    everything = json.loads(exported(crawl, tmp_path / "all.json", everything=True).read_bytes())
    assert everything[:2] == kept and everything[2]["reason"] == "HTTP 404"


def test_csv_is_safe_for_a_spreadsheet(crawl, tmp_path):
    put(crawl, "long", "😀" * 20_000)
    first, second, long = rows(exported(crawl, tmp_path / "pages.csv"))
    assert (tmp_path / "pages.csv").read_bytes().startswith(b"\xef\xbb\xbfurl,")
    assert (first["title"], first["price"], first["tags"], first["'@code"]) == (AWKWARD, "3", "x", "")
    assert (second["title"], second["'@code"]) == ("'=1+1", "'-2+3")
    assert 32_760 < len(long["text"].encode("utf-16-le")) / 2 <= 32_767
    assert long["text"].endswith("has all 20,000 characters]")


def test_parquet_has_typed_columns(crawl, tmp_path):
    duckdb = pytest.importorskip("duckdb")
    pytest.importorskip("pyarrow")
    path = exported(crawl, tmp_path / "pages.parquet", everything=True)
    table = duckdb.read_parquet(str(path)).select("title, matched, price, tags, isbn, status, year(fetched_at) > 2000")
    assert table.fetchall() == [
        (AWKWARD, ["comet"], 3.0, '["x"]', None, 200, True),
        ("=1+1", None, 2.5, None, str(10**30), 200, True),
        ("c", None, None, None, None, 404, True),
    ]


def test_graphml_and_the_link_map_hold_the_same_graph(crawl, tmp_path):
    graph = networkx.read_graphml(exported(crawl, tmp_path / "links.graphml"))
    lines = exported(crawl, tmp_path / "links.txt").read_text("utf-8").splitlines()
    assert sorted(graph.edges) == sorted(tuple(line.split("\t")) for line in lines) and len(lines) == 4
    assert graph.nodes[address("a")]["label"].startswith('Tom & "Jerry" <b>')
    assert graph.nodes[address("far")]["verdict"] == "unfetched"
    assert dict(graph.nodes("pagerank")) == pytest.approx(networkx.pagerank(graph, tol=1e-10, max_iter=500), abs=1e-6)


def test_ranks_are_neither_missing_nor_stale(crawl, tmp_path):
    def ranks():
        graph = networkx.read_graphml(exported(crawl, tmp_path / "links.graphml"))
        found = {one["url"]: one["pagerank"] for one in json_lines(exported(crawl, tmp_path / "pages.jsonl"))}
        assert found == pytest.approx({url: graph.nodes[url]["pagerank"] for url in found})
        return found

    never_ranked = ranks()
    update_ranks(crawl)
    assert ranks() == never_ranked
    put(crawl, "a", links=["c"])
    assert ranks() != never_ranked


def test_exports_are_whole_while_pages_arrive(crawl, out, tmp_path):
    done = threading.Event()

    def keep_crawling():
        with open_store(out) as writer:
            for number in range(150):
                put(writer, f"p{number}", links=[f"p{number + 1}", "a"])
        done.set()

    threading.Thread(target=keep_crawling).start()
    wait_until(lambda: crawl.pages.counts()["kept"] > 5)
    while True:
        assert all(one["pagerank"] for one in json_lines(exported(crawl, tmp_path / "pages.jsonl")))
        graph = networkx.read_graphml(exported(crawl, tmp_path / "links.graphml"))
        assert sum(rank for _, rank in graph.nodes("pagerank")) == pytest.approx(1)
        if done.is_set():
            break


@pytest.mark.parametrize("name", FORMATS)
def test_an_empty_crawl_exports(store, tmp_path, name):
    if name == "parquet":
        pytest.importorskip("pyarrow")
    assert export(store, tmp_path / f"empty{FORMATS[name].suffix}") == 0


def test_nothing_of_value_is_overwritten(tmp_path):
    with open_store(tmp_path / "crawl", create=True) as store:
        put(store, "a")
        (tmp_path / "alias.csv").symlink_to(tmp_path / "crawl" / "crawl.db")
        os.mkfifo(tmp_path / "pipe.csv")
        refusals = [
            ("crawl/crawl.db", "csv", "a crawl's database"),
            ("crawl/crawl.db-wal", "jsonl", "a crawl's database"),
            ("alias.csv", None, "a crawl's database"),
            ("crawl", "markdown", "holds other files"),
            ("crawl/crawl.db", "html", "cannot write the folder"),
            ("crawl", "csv", "it is a folder"),
            ("pipe.csv", None, "not a regular file"),
            ("pages.xlsx", None, "cannot tell the format"),
            ("pages", "excel", "there is no format"),
        ]
        for path, format_name, cause in refusals:
            with pytest.raises(UserError, match=cause):
                export(store, tmp_path / path, format_name=format_name)
    assert len(scrapy("export", tmp_path / "crawl", "-O", "-").stdout.splitlines()) == 1


def test_a_folder_follows_the_crawl_and_keeps_other_files(crawl, tmp_path):
    put(crawl, "http://con/%2e%2e%2f%2e%2e%2f" + "彗" * 300, "An odd address.")
    folder = exported(crawl, tmp_path / "notes", format_name="markdown")
    (folder / "mine.md").write_text("mine")
    edit(crawl, crawl.frontier.find(address("a")).id, deleted=1)
    assert len(files(exported(crawl, folder, format_name="markdown"))) == 2
    assert len(list(folder.rglob("*.md"))) == 3 and (folder / "mine.md").exists()


def test_a_real_crawl_as_warc_saved_pages_and_markdown(site, out, tmp_path):
    fastwarc = pytest.importorskip("fastwarc.warc")
    chinese = page("zh", body="<p>彗星是进入太阳系内亮度和形状会随日距变化而变化的绕日运动的天体。</p>")
    story = "<title>Story</title><article><h1>Story</h1>{}<p>It was <em>{}</em>, said the baker.</p></article>{}"
    site.pages = {
        "/": page("home", "/zh", "/story", "/edited", "/missing"),
        "/zh": Reply(chinese.encode("gbk"), type="text/html; charset=gbk"),
        "/edited": page("edited"),
        "/story": story.format(prose(1), "early", '<a rel="next" href="/story?page=2">Next page</a>'),
        "/story?page=2": story.format(prose(2), "late", '<a rel="prev" href="/story">Previous page</a>'),
    }
    assert site.crawl(out=out).at("/story?page=2")["verdict"] == "merged"
    with open_store(out) as store:
        edit(store, store.frontier.find(site.url("/edited")).id, text="# My <b>own</b> *words*", title='A: "b"\n---')
    for options in (["p.warc.gz"], ["saved", "--format", "html"], ["md", "--format", "markdown"], ["p.md.zip"]):
        assert scrapy("export", out, "-O", *options, cwd=tmp_path).stdout.startswith("Wrote")

    served = {site.url(path): getattr(reply, "body", None) or reply.encode() for path, reply in site.pages.items()}
    with (tmp_path / "p.warc.gz").open("rb") as file:
        records = fastwarc.ArchiveIterator(file, record_types=fastwarc.WarcRecordType.response, verify_digests=True)
        assert {record.headers["WARC-Target-URI"]: record.reader.read() for record in records} == served
    assert files(tmp_path / "saved") == served | {site.url("/zh"): chinese.encode("utf-8-sig")}

    notes = {url: text.decode().split("\n---\n\n", 1) for url, text in files(tmp_path / "md").items()}
    assert len(notes) == 4 == len(zipfile.ZipFile(tmp_path / "p.md.zip").namelist()) - 1
    front, body = notes[site.url("/edited")]
    assert yaml.safe_load(front)["title"] == 'A: "b"\n---'
    assert MarkdownIt().render(body) == "<p># My &lt;b&gt;own&lt;/b&gt; *words*</p>\n"
    joined = MarkdownIt().render(notes[site.url("/story")][1])
    assert joined.index(mark(1)) < joined.index("<em>early</em>") < joined.index(mark(2)) < joined.index("<em>late")
