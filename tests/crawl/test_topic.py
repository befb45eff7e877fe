"""Links, verdicts, limits and feeds of a whole crawl."""

import csv

from tests.support import LOOPBACK, Reply, page, prose, read_json_lines, scrapy

SKY = "<p>The telescope showed a comet near the planet, and the comet stayed in the telescope all night.</p>"


def test_relevant_pages_are_kept_and_the_others_crossed(site, out):
    site.pages = {
        "/": page("home", "/hall", "/gone", "http://[oops/", "mailto:a@example.org", "/style.css"),
        "/hall": page("hall", "/sky", "/", "/sky#top", body='<img src="1.png"><img src="2.png">'),
        "/sky": page("sky", body=SKY, title="A comet in the telescope"),
    }
    result = site.crawl(out=out, keywords="Telescope, comet")
    hall, sky, gone = map(result.at, ("/hall", "/sky", "/gone"))
    assert result.kept() == [sky]
    assert (sky["parent"], sky["depth"], sorted(sky["matched"])) == (site.url("/hall"), 2, ["Telescope", "comet"])
    assert (hall["verdict"], hall["text"], hall["link_count"], hall["image_count"]) == ("irrelevant", None, 2, 2)
    assert (gone["verdict"], gone["reason"]) == ("failed", "HTTP 404 Not Found")
    assert [one["reason"] for one in result.pages if "oops" in one["url"]] == ["malformed link"]
    assert result.edges() == [("/", "/gone"), ("/", "/hall"), ("/hall", "/"), ("/hall", "/sky")]
    assert hall["pagerank"] > 0
    assert "1 kept, 2 irrelevant" in result.log
    assert len(result.log.splitlines()) < 25


def test_frames_are_read_ahead_of_other_links(site):
    site.pages = {
        "/": '<frameset><noframes><a href="/plain">plain</a></noframes><frame src="/inner"></frameset>',
        "/inner": '<iframe src="/main"></iframe>',
        "/main": page("main"),
        "/plain": page("plain"),
    }
    assert site.crawl({"CONCURRENT_REQUESTS_PER_DOMAIN": 1}).has("main", "plain")
    assert site.paths() == ["/", "/inner", "/main", "/plain"]


def test_the_budget_is_exact_and_the_crawl_continues_without_arguments(site):
    site.pages = {"/": page("home", *(f"/{n}" for n in range(20)))} | {f"/{n}": page(n) for n in range(20)}
    assert "14 still queued" in site.crawl(max_pages=7).last_line
    assert len(site.paths()) == 7
    result = site.crawl(seeds=None, keywords=None)
    assert len(result.kept()) == len(site.paths()) == 21
    assert len((result.out / "linkmap.txt").read_text().splitlines()) == 20


def test_wider_rules_reach_what_narrower_ones_left(site):
    site.pages = {
        "/": page("home", "/a", "/print/a", site.url("/", 1)),
        "/a": page("a", "/b"),
        "/b": page("b"),
        "/print/a": page("print"),
        (1, "/"): page("other"),
    }
    result = site.crawl(LOOPBACK, depth=1, deny="/print/,x{1,2}$")
    assert sorted(site.paths() + site.paths(1)) == ["/", "/a"]
    assert result.at("/print/a")["reason"] == "matches the deny pattern /print/"
    assert site.crawl(LOOPBACK, depth=2, deny="", scope="web").has("b", "print", "other")


def test_a_copy_is_a_duplicate_whose_links_still_count(site, out):
    story = prose("story", 8)
    site.pages = {
        "/": page("story", "/copy", body=story, title="A story"),
        "/copy": page("story", "/beyond", body=f"{story}<p>Corrected on Tuesday.</p>", title="A story"),
        "/beyond": page("beyond"),
    }
    result = site.crawl(out=out)
    assert (result.at("/copy")["verdict"], result.at("/copy")["same_as"]) == ("duplicate", site.url())
    assert result.has("beyond")


def test_two_products_with_one_description_both_stay(site):
    product = "<html><head><title>{0}</title></head><body><a href='/b'>b</a><main>{1}</main></body></html>"
    site.pages = {"/": product.format("Kettle K100", prose(1, 1)), "/b": product.format("Kettle K200", prose(1, 1))}
    assert len(site.crawl().kept()) == 2


def test_feeds_get_the_kept_pages_as_text(site):
    site.pages = {"/": page("home", "/gone", title="=1+1")}
    site.crawl(options=["-O", "pages.csv", "-O", "pages.jsonl"])
    with (site.folder / "pages.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["title"] for row in csv.DictReader(file)] == ["'=1+1"]
    assert [record["title"] for record in read_json_lines(site.folder / "pages.jsonl")] == ["=1+1"]


def test_a_folder_of_saved_pages_is_never_left(site):
    (saved := site.folder / "saved pages").mkdir()
    (site.folder / "secret.html").write_text(page("secret"))
    (saved / "index.html").write_text(page("home", "../secret.html", "link.html"))
    (saved / "旧.html").write_bytes(page("old", head="<meta charset=gbk>", title="彗星").encode("gbk"))
    (saved / "link.html").symlink_to(site.folder / "secret.html")
    result = site.crawl(seeds=saved, scope="web")
    assert sorted(one["title"] for one in result.kept()) == ["Notes on home", "彗星"]


def test_other_formats(site):
    feed = f"<rss version='2.0'><channel><item><title>Fed</title><link>{site.url('/fed')}</link></item></channel></rss>"
    sitemap = f"<urlset><url><loc>{site.url('/orphan')}</loc></url></urlset>"
    site.pages = {
        "/robots.txt": Reply(f"Sitemap: {site.url('/map.xml')}", type="text/plain"),
        "/": page(
            "home",
            "/notes.txt",
            "/mislabelled",
            "/a.zip",
            head='<link rel="alternate" type="application/rss+xml" href="/feed">',
        ),
        "/notes.txt": Reply(prose("text").replace("<p>", "").replace("</p>", "\n"), type="text/plain"),
        "/mislabelled": Reply(page("mislabelled"), type="application/octet-stream"),
        "/feed": Reply(feed, type="application/rss+xml"),
        "/map.xml": Reply(sitemap, type="application/xml"),
        "/fed": page("fed"),
        "/orphan": page("orphan"),
    }
    result = site.crawl()
    assert result.has("text", "mislabelled", "fed", "orphan")
    assert result.at("/a.zip")["verdict"] == "skipped"
    assert "/a.zip" not in site.paths()
    assert site.crawl(out="listed", seeds=site.url("/feed"), depth=0, max_pages=1).has("fed")


def test_without_arguments_the_sample_site_is_crawled(tmp_path):
    done = scrapy("crawl", "topic", "-O", "pages.jsonl", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    titles = [record["title"] for record in read_json_lines(tmp_path / "pages.jsonl")]
    assert titles.count("How to watch a comet") == 1
    assert "Ferry timetable" not in titles
    assert "-a seeds=" in done.stderr


def test_editing_the_default_files_starts_another_crawl(site):
    site.pages = {"/": page("home", body=SKY, title="A comet")}
    scrapy("crawl", "topic", cwd=site.folder)
    (data := site.folder / "data").mkdir()
    (data / "seeds.txt").write_text(site.url())
    (data / "keywords.txt").write_text("comet")
    assert "1 kept in crawls/comet-" in scrapy("crawl", "topic", cwd=site.folder).stderr


def test_a_large_sitemap_on_another_host_gives_its_allowed_pages(site):
    entries = "".join(f"<url><loc>{site.url(path, 1)}</loc></url>" for path in ("/docs/a", "/shop/b"))
    site.pages = {
        "/index.xml": f"<sitemapindex><sitemap><loc>{site.url('/part.xml')}</loc></sitemap></sitemapindex>",
        "/part.xml": Reply(f"<urlset>{entries}{' ' * 2**20}</urlset>", type="application/xml"),
        (1, "/docs/a"): page("a"),
    }
    assert site.crawl(LOOPBACK | {"DOWNLOAD_MAXSIZE": 2**19}, seeds=site.url("/index.xml"), allow="/docs/").has("a")
    assert site.paths(1) == ["/docs/a"]
