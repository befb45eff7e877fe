import json

import networkx
import numpy as np
import pytest

from tests.filling import address, edit, put
from tests.support import page, scrapy
from topicspider.errors import UserError
from topicspider.results.exports import export
from topicspider.results.graph import update_ranks
from topicspider.results.graph.coverage import compare
from topicspider.results.graph.overview import overview
from topicspider.results.graph.rank import Adjacency, hits, pagerank
from topicspider.store import open_store


def names(pages):
    return [one["url"].rpartition("/")[2] for one in pages]


def test_ranks_agree_with_networkx():
    theirs = networkx.gnm_random_graph(300, 900, seed=1, directed=True)
    ours = Adjacency.of_edges(*np.array(theirs.edges).T, 300)
    weights = np.random.default_rng(1).random(300) * (np.arange(300) % 3 > 0)

    def expected(scores):
        return pytest.approx([scores[node] for node in range(300)], abs=2e-5)

    assert pagerank(ours) == expected(networkx.pagerank(theirs, tol=1e-12, max_iter=500))
    assert pagerank(ours, weights) == expected(networkx.pagerank(theirs, 0.85, dict(enumerate(weights)), 500, 1e-12))
    networkx.set_edge_attributes(theirs, {edge: weights[edge[1]] for edge in theirs.edges}, "weight")
    assert list(hits(ours, weights)) == list(map(expected, networkx.hits(theirs)))


@pytest.fixture
def crawl(store):
    put(store, "home", links=["list", "shop", "dead"], score=0.7)
    put(store, "list", links=["home", "a", "b", "c", "dead"], verdict="irrelevant", score=0)
    put(store, "shop", links=["home", "queued", "a"], verdict="irrelevant", score=0)
    put(store, "a", links=["home"], score=9)
    put(store, "b", links=["home", "a"], score=4)
    put(store, "c", links=["home", "a"], score=4)
    put(store, "dead", verdict="failed", status=404, reason="HTTP 404")
    return store


def test_stored_ranks_are_those_of_the_link_map(crawl):
    update_ranks(crawl)
    expected = networkx.pagerank(networkx.DiGraph(list(crawl.links.url_pairs())), tol=1e-12, max_iter=500)
    del expected[address("queued")]
    assert {one["url"]: one["pagerank"] for one in crawl.pages.records(False)} == pytest.approx(expected, abs=1e-7)


def test_the_overview(crawl):
    found = overview(crawl, 10)
    assert (found["pages"], found["urls"], found["links"]) == (7, 8, 16)
    assert [names(found[name])[0] for name in ("pagerank", "hubs", "authorities")] == ["home", "list", "a"]
    assert sorted(names(found["topic_pagerank"])) == ["a", "b", "c", "home"]
    assert [(host["pages"], host["kept"], host["failed"]) for host in found["hosts"]] == [(7, 4, 1)]
    holders = [address("home"), address("list")]
    assert found["broken_links"] == [
        {"url": address("dead"), "reason": "HTTP 404", "link_count": 2, "linked_from": holders}
    ]
    edit(crawl, crawl.frontier.find(address("a")).id, label="irrelevant")
    assert "a" not in names(overview(crawl, 10)["authorities"])


def test_crawls_without_links_have_an_overview(store):
    update_ranks(store)
    assert overview(store, 5)["pagerank"] == []
    put(store, "alone", score=None)
    assert [one["value"] for one in overview(store, 5)["topic_pagerank"]] == [1]


def test_coverage_against_a_crawl_a_link_map_and_a_list(crawl, tmp_path):
    with open_store(tmp_path / "other", create=True) as other:
        for name, links in {"home": ["queued", "new"], "queued": ["new"], "new": ["home"], "dead": ["new"]}.items():
            put(other, name, links=links)
        export(other, tmp_path / "map.txt")
    listed = "".join(f"HTTP://Example.org/{name}#top\r\n" for name in ("new", "queued", "home", "dead"))
    (tmp_path / "list.csv").write_text(f"url\r\n{listed}", "utf-16")
    (tmp_path / "map.csv").write_text("from;;to\n" + (tmp_path / "map.txt").read_text().replace("\t", ";;"))
    for name in ("other", "map.txt", "map.csv", "list.csv"):
        found = compare(crawl, str(tmp_path / name), 5)
        assert (found.pages, found.other_pages, found.shared, found.missed.covered) == (6, 4, 1, 0.25)
        assert names(found.missed.important) == ["new", "queued", "dead"]
        assert [one["reason"] for one in found.missed.important] == [
            "no link to it was seen",
            "still queued",
            "HTTP 404",
        ]
        assert (found.missed_by_other.count, names(found.missed_by_other.important)[0]) == (5, "a")
    with pytest.raises(UserError, match="neither a crawl"):
        compare(crawl, str(tmp_path / "absent"), 5)
    (tmp_path / "map.txt").write_text("http://a.org/\thttp://b.org/\nhttp://c.org/\n")
    with pytest.raises(UserError, match="line 2"):
        compare(crawl, str(tmp_path / "map.txt"), 5)


def test_the_command_on_a_real_crawl(site, out):
    site.pages = {"/": page("home", "/a", "/b"), "/a": page("a", "/gone"), "/b": page("b")}
    site.crawl(out=out)
    tree = scrapy("graph", out, "--tree").stdout.splitlines()
    assert [len(line) - len(line.lstrip()) for line in tree] == [0, 2, 4, 2]
    assert tree[2].strip() == f"{site.url('/gone')}  (failed)"
    assert f"on {site.url('/a')}" in scrapy("graph", out).stdout
    assert json.loads(scrapy("graph", out, "--broken", "--json").stdout)[0]["linked_from"] == [site.url("/a")]
    assert "covers 100.0%" in scrapy("graph", out, "--compare", out).stdout
