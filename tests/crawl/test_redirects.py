from tests.support import LOOPBACK, Reply, page, redirect


def test_aliases_are_recorded_and_the_target_gets_their_links(site, out):
    site.pages = {
        "/": page("home", "/old", "/stub"),
        "/old": redirect("/older", 301),
        "/older": redirect("/new/", 308),
        "/new/": page("new", "sibling"),
        "/new/sibling": page("sibling", "/old"),
        "/stub": Reply("", headers={"Refresh": "0; url=/"}),
    }
    result = site.crawl(out=out, max_pages=3)
    assert (result.at("/old")["verdict"], result.at("/old")["same_as"]) == ("redirect", site.url("/new/"))
    assert (result.at("/new/")["parent"], result.at("/new/")["depth"]) == (site.url(), 1)
    assert {("/", "/new/"), ("/new/sibling", "/new/")} <= set(result.edges())
    assert site.paths().count("/old") == 1


def test_loops_and_endless_chains_fail(site, out):
    site.pages = {
        "/": page("home", "/self", "/lead-in", "/0", "/file"),
        "/self": redirect("/self"),
        "/lead-in": redirect("/ping", 301),
        "/ping": redirect("/pong", 301),
        "/pong": redirect("/ping", 301),
        "/file": redirect("file:///etc/hosts"),
        "*": lambda hit: redirect(f"/{int(hit.path[1:]) + 1}"),
    }
    result = site.crawl(out=out)
    assert {result.at(path)["reason"] for path in ("/self", "/lead-in", "/ping", "/pong")} == {"redirect loop"}
    assert result.at("/0")["reason"] == "too many redirects"
    assert result.at("/file")["verdict"] == "skipped"
    assert len(site.paths()) < 40


def test_a_detour_for_a_cookie_ends_at_the_page(site):
    site.pages = {
        "/": lambda hit: page("home") if "seen=1" in hit.headers.get("Cookie", "") else redirect("/consent"),
        "/consent": redirect("/", Set_Cookie="seen=1"),
    }
    assert site.crawl().has("home")


def test_a_session_id_that_the_site_insists_on_is_sent(site):
    with_session = "/;jsessionid=0A1B2C3D"
    site.pages = {"/": redirect(with_session), with_session: page("home")}
    assert site.crawl().at("/")["verdict"] == "kept"


def test_only_a_seeds_redirect_widens_the_scope(site):
    site.pages = {
        "/": redirect(site.url("/", 1), 301),
        (1, "/"): page("moved", "/inner", "/away"),
        (1, "/inner"): page("inner"),
        (1, "/away"): redirect(site.url("/", 2)),
    }
    assert "private address" in site.crawl(out="guarded", fails=True).last_line
    assert not site.paths(1)
    result = site.crawl(LOOPBACK)
    assert result.has("moved", "inner")
    assert "out of scope" in result.at("/", 2)["reason"]
    assert not [hit for hit in site.hits if hit.host == 2]


def test_odd_headers_and_a_gate_that_reloads(site):
    gate = Reply('<meta http-equiv="refresh" content="0">One moment', headers={"Set-Cookie": "seen=1"})
    odd = Reply(page("home"), headers={"Content-Security-Policy": "x" * 20_000, "X Powered By": "hope"})
    site.pages = {
        "/": Reply("moved", 301, headers={"Location": "/home", "Content-Encoding": "gzip"}),
        "/home": lambda hit: odd if hit.headers["Cookie"] else gate,
    }
    assert site.crawl().has("home")


def test_a_continued_crawl_fetches_the_cookie_again(site):
    paths = [f"/{n}" for n in range(6)]
    site.pages = {
        "/check": redirect("/", Set_Cookie="seen=1"),
        "*": lambda hit: page(hit.path, *paths) if hit.headers["Cookie"] else redirect("/check"),
    }
    site.crawl(max_pages=1)
    assert site.crawl().has("/", *paths)
