"""Scrapy's own commands and controls, with a spider of ours."""

import pytest

from tests.support import Reply, mark, page, redirect, scrapy

SHOP = """
class Shop(SiteSpider):
    name = "own"
    seeds = [HOME + "/"]
    login, username = HOME + "/login", "reader"
    fields = {"price": ".price"}
    custom_settings = {"DOWNLOAD_DELAY": 0}
"""
FORM = '<form method="post"><input name="user"><input type="password" name="word"></form>'


@pytest.mark.parametrize(
    "words", [["parse", "--nocolour"], ["fetch"], ["shell", "-c", "spider.read(response)"]], ids=lambda words: words[0]
)
def test_a_tool_fetches_one_page_signed_in_and_stores_nothing(site, project, words):
    rope = page("rope", "/oar", body='<b class="price">4.75</b>')
    site.pages = {
        "/login": lambda hit: Reply("Welcome", headers={"Set-Cookie": "in=1"}) if hit.body else FORM,
        "/rope": lambda hit: rope if hit.headers["Cookie"] else redirect("/login"),
        "*": page("other"),
    }
    project.spiders(SHOP)
    done = scrapy(
        *words, "--spider=own", site.url("/rope"), cwd=site.folder, env=project.env | {"TOPIC_PASSWORD": "x1"}
    )
    assert "4.75" in done.stdout and not done.returncode, done.stderr
    assert mark("rope")[:30] in done.stdout
    assert site.paths() == ["/login", "/login", "/rope"]
    assert not (site.folder / "crawls").exists()
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("words", "login", "cause"),
    [
        (["parse"], FORM, "refused the user name"),
        (["shell", "-c", "response"], FORM, "refused the user name"),
        (["fetch"], "Welcome", "robots.txt"),
    ],
)
def test_a_tool_that_cannot_get_its_page_fails(site, project, words, login, cause):
    site.pages = {
        "/login": lambda hit: login if hit.body else FORM,
        "/robots.txt": Reply("User-agent: *\nDisallow: /closed", type="text/plain"),
    }
    project.spiders(SHOP)
    url = site.url("/rope" if login == FORM else "/closed")
    done = scrapy(*words, "--spider=own", url, cwd=site.folder, env=project.env | {"TOPIC_PASSWORD": "x1"})
    assert done.returncode == 1 and cause in done.stderr and "Traceback" not in done.stderr


def test_allowed_domains_redirect_limits_and_retry_codes_are_obeyed(site, project):
    site.pages = {
        "/": page("home", site.url("/", 1), "/hop1", "/teapot", "/broken"),
        "/hop1": redirect("/hop2"),
        "/hop2": redirect("/hop3"),
        "/teapot": Reply("", 418),
        "/broken": Reply("", 500),
    }
    project.spiders("""
        class Own(SiteSpider):
            name = "own"
            seeds, scope, allowed_domains = [HOME + "/"], "web", ["127.0.0.1"]
    """)
    result = project.crawl(
        {"REDIRECT_MAX_TIMES": 1, "RETRY_HTTP_CODES": "418", "RETRY_TIMES": 1, "TOPIC_ALLOW_NETWORKS": "127.0.0.0/8"}
    )
    assert (site.paths(1), result.at("/", 1)["verdict"]) == ([], "skipped")
    assert result.at("/hop2")["reason"] == "too many redirects"
    assert (site.paths().count("/teapot"), site.paths().count("/broken")) == (2, 1)
