from tests.support import page, scrapy


def test_a_moved_crawl_is_whole_searchable_and_continues(site, postgresql_url):
    site.pages = {"/": page("home", "/a", "/b", title="Lighthouses"), "/a": page("a", "/b"), "/b": page("b")}
    before = site.crawl(max_pages=2)
    moved = scrapy("move", before.out, postgresql_url)
    assert moved.returncode == 0, moved.stderr
    assert site.records(postgresql_url) == before.pages
    assert site.url() in scrapy("search", postgresql_url, "lighthouse").stdout
    assert "already holds a crawl" in scrapy("move", before.out, postgresql_url).stderr
    assert site.crawl(out=postgresql_url, seeds=None, keywords=None).has("home", "a", "b")
    assert sorted(site.paths()) == ["/", "/a", "/b"]
