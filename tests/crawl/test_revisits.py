from tests.support import Reply, page, redirect


def test_a_revisit_tells_unchanged_changed_and_vanished_pages_apart(site, out):
    def tagged(hit):
        return (
            Reply("", 304)
            if hit.headers.get("If-None-Match") == '"1"'
            else Reply(page("tagged"), headers={"ETag": '"1"'})
        )

    paths = ("/tagged", "/same", "/changes", "/vanishes", "/ailing")
    site.pages = {"/": page("home", *paths)} | {path: page(path[1:]) for path in paths} | {"/tagged": tagged}
    site.pages["/changes"] = page("changes", "/same")
    site.crawl(out=out)
    site.pages |= {
        "/changes": page("new", "/added"),
        "/added": page("added"),
        "/vanishes": None,
        "/ailing": Reply("", 500),
    }
    fetches = len(site.paths())
    site.crawl(out=out, revisit="1d")
    assert len(site.paths()) == fetches
    result = site.crawl({"RETRY_TIMES": 0}, out=out, revisit="0s")
    assert [result.at(path)["change"] for path in paths] == [None, None, "changed", "gone", None]
    assert result.has("tagged", "same", "new", "added", "vanishes", "ailing")
    assert not result.has("changes")
    assert [edge for edge in result.edges() if edge[0] == "/changes"] == [("/changes", "/added")]
    assert [hit.headers["If-None-Match"] for hit in site.hits if hit.path == "/tagged"] == [None, '"1"']


def test_a_copy_is_kept_once_its_original_changes(site):
    site.pages = {"/": page("story", "/copy"), "/copy": page("story")}
    site.crawl()
    site.pages["/"] = page("new", "/copy")
    assert site.crawl(revisit="0s").has("story", "new")


def test_a_page_that_moved_is_kept_at_its_new_address(site):
    site.pages = {"/": page("home", "/old"), "/old": page("story")}
    site.crawl()
    site.pages |= {"/old": redirect("/new", 301), "/new": page("story")}
    result = site.crawl(revisit="0s")
    assert (result.at("/old")["verdict"], result.at("/new")["verdict"]) == ("redirect", "kept")


def test_under_a_budget_the_oldest_pages_and_new_links_come_first(site):
    paths = [f"/{n}" for n in range(8)]
    site.pages = {"/": page("home", *paths), "*": lambda hit: page(hit.path)}
    site.crawl()
    site.hits.clear()
    site.pages["/"] = page("home", *paths, "/added")
    site.crawl({"CONCURRENT_REQUESTS_PER_DOMAIN": 1}, revisit="0s", max_pages=6)
    site.crawl(revisit="0s", max_pages=5)
    assert site.paths()[:2] == ["/", "/added"]
    assert set(paths) <= set(site.paths())


def test_a_maintenance_notice_replaces_no_text(site):
    site.pages = {"/": page("home", "/a"), "/a": page("a")}
    before = site.crawl()
    pages, site.pages = site.pages, {"*": "<title>Sorry</title><p>We are down for maintenance, back soon.</p>"}
    result = site.crawl(revisit="0s")
    assert (result.has("home", "a"), result.at("/a")["change"], result.edges()) == (True, None, [("/", "/a")])
    site.pages = pages
    assert [one["change"] for one in site.crawl(revisit="0s").pages] == [None] * len(before.pages)
