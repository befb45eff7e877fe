import json

from tests.analysis.formats.test_documents import WORD, zipped
from tests.support import LOOPBACK, Reply, page, prose, redirect


def listing(*urls, root="urlset", entry="url"):
    return Reply(f"<{root}>{''.join(f'<{entry}><loc>{url}</loc></{entry}>' for url in urls)}</{root}>", type="text/xml")


def test_sitemaps_that_no_page_names_and_documents(site):
    """Host 0 has a sitemap at the usual place, 1 has none, and 2 keeps its own on host 3, outside the scope."""
    rules = (
        f'<w:document xmlns:w="{WORD}"><w:body><w:p><w:r><w:t>Leave by noon.</w:t></w:r></w:p></w:body></w:document>'
    )
    site.pages = {
        "/": page("home", "/rules.docx"),
        "/rules.docx": Reply(zipped({"word/document.xml": rules}), type="application/zip"),
        "/sitemap.xml": redirect("/map.xml"),
        "/map.xml": listing(site.url("/a")),
        "/a": page("a"),
        (1, "/"): page("one"),
        (1, "/sitemap.xml"): page("any address"),
        (2, "/"): page("two"),
        (2, "/robots.txt"): Reply(f"Sitemap: {site.url('/index.xml', 3)}", type="text/plain"),
        (2, "/b"): page("b"),
        (3, "/robots.txt"): Reply(f"Sitemap: {site.url('/own.xml', 3)}", type="text/plain"),
        (3, "/index.xml"): listing(site.url("/part.xml", 3), root="sitemapindex", entry="sitemap"),
        (3, "/part.xml"): listing(site.url("/b", 2), site.url("/c", 3)),
    }
    result = site.crawl(LOOPBACK, seeds=" ".join(site.url("/", host) for host in range(3)))
    assert result.has("a", "b") and result.at("/rules.docx")["text"] == "Leave by noon."
    assert (site.paths(1), site.paths(2), site.paths(3)) == (
        ["/", "/sitemap.xml"],
        ["/", "/b"],
        ["/index.xml", "/part.xml"],
    )
    assert site.paths(0).count("/map.xml") == 1
    assert not [record for record in result.pages if record["url"].endswith("/sitemap.xml")]


def test_routes_are_pages_only_with_rendering(site, chromium):
    views = json.dumps({"": prose("home"), "#/tides": prose("tides"), "#!/fees": prose("fees"), "#/map": prose("map")})
    links = '<a href="#/tides">Tides</a> <a href="#!/fees">Fees</a> <a href="#/">Home</a> <a href="#top">Top</a>'
    script = f"<script>app.innerHTML = {views}[location.hash]</script>"
    site.pages = {"/": f'<link rel="canonical" href="/"><nav>{links}</nav><article id="app"></article>{script}'}
    seeds = f"{site.url('/')} {site.url('/#/map')}"
    assert len(site.crawl(out="plain", seeds=seeds).pages) == 1
    result = site.crawl(render="auto", seeds=seeds)
    assert result.has("home", "tides", "fees", "map")
    assert {record["url"] for record in result.pages} == {
        site.url(path) for path in ("/", "/#/tides", "/#!/fees", "/#/map")
    }
