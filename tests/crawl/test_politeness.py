import email.utils
import gzip
import itertools
import threading
import time

import pytest

from tests.support import Reply, page, redirect


def robots(text):
    return Reply(text, type="text/plain")


def test_robots_txt_is_obeyed_through_a_redirect(site):
    site.pages = {
        "/robots.txt": redirect("/rules"),
        "/rules": robots("\ufeffUser-agent: *\nDisallow: /\n\nUser-agent: TopicSpider\nDisallow: /closed\n"),
        "/": page("home", "/closed"),
    }
    assert site.crawl().at("/closed")["reason"] == "disallowed by robots.txt"
    assert "/closed" not in site.paths()
    assert all(hit.headers["User-Agent"].startswith("topicspider/") for hit in site.hits)


def test_the_start_of_a_huge_robots_txt_is_obeyed(site):
    rules, filler = b"User-agent: *\nDisallow: /closed\n", b"# filler\n" * 10_000
    site.pages = {
        "/robots.txt": robots(rules + filler * 130),
        (1, "/robots.txt"): Reply(gzip.compress(rules + filler * 130), headers={"Content-Encoding": "gzip"}),
        (2, "/robots.txt"): lambda hit: Reply(itertools.chain([rules], itertools.repeat(filler))),
        "*": lambda hit: page(f"home{hit.host}", "/closed"),
    }
    result = site.crawl(seeds=",".join(site.url("/", host) for host in range(3)))
    assert [result.at("/closed", host)["reason"] for host in range(3)] == ["disallowed by robots.txt"] * 3


def test_a_host_whose_robots_txt_is_down_waits_for_the_next_run(site):
    site.pages = {"/robots.txt": Reply("busy", 503), "/": page("closed"), (1, "/"): page("open")}
    seeds = f"{site.url()},{site.url('/', 1)}"
    assert "robots.txt answers HTTP 503" in site.crawl(seeds=seeds).log
    assert not site.paths()
    del site.pages["/robots.txt"]
    assert site.crawl(seeds=seeds).has("closed", "open")


def test_crawl_delay_is_a_minimum(site):
    site.pages = {"/robots.txt": robots("User-agent: *\nCrawl-delay: 1.5\n"), "/": page("home", "/1", "/2")}
    site.pages |= {"/1": page(1), "/2": page(2)}
    assert site.crawl().has(1, 2)
    assert min(later.at - earlier.at for earlier, later in itertools.pairwise(site.hits)) >= 1.5


@pytest.mark.parametrize("spell", [str, lambda seconds: email.utils.formatdate(time.time() + seconds + 1, usegmt=True)])
def test_a_short_retry_after_is_waited_out(site, spell):
    site.pages = {
        "/": lambda hit: page("home") if site.paths()[1:] else Reply("", 429, headers={"Retry-After": spell(2)})
    }
    assert site.crawl(max_pages=1).has("home")
    first, second = (hit.at for hit in site.hits if hit.path == "/")
    assert second - first >= 2


def test_a_long_retry_after_outlasts_the_run(site):
    site.pages = {"/": page("home", "/busy"), "/busy": Reply("", 503, headers={"Retry-After": "3600"})}
    assert "60 minutes" in site.crawl().log
    site.crawl()
    assert site.paths() == ["/", "/busy"]


def test_what_failed_for_a_passing_reason_is_tried_in_the_next_run(site, out):
    site.pages = {"/": page("home", "/flaky", "/gone"), "/flaky": Reply("", 502)}
    assert site.crawl(out=out).at("/flaky")["reason"] == "HTTP 502 Bad Gateway"
    site.pages["/flaky"] = page("flaky")
    assert site.crawl(out=out).has("flaky")
    assert sorted(site.paths()) == ["/", *["/flaky"] * 4, "/gone"]


def test_a_host_that_keeps_failing_is_left_alone(site):
    site.pages = {"/": page("home", *(f"/{n}" for n in range(100))), "*": Reply("", 503)}
    assert "failures in a row" in site.crawl({"RETRY_TIMES": 0}).log
    assert len(site.paths()) < 30


def test_slow_hosts_do_not_stall_the_others(site):
    others_are_done = threading.Event()
    outcomes = []

    def slow(hit):
        outcomes.append(others_are_done.wait(25))
        return page(hit)

    site.pages = {f"/{n}": page(n, f"/{n + 1}") for n in range(10)}
    site.pages |= {(host, f"/slow{n}"): slow for host in (1, 2) for n in range(9)}
    site.pages["/10"] = lambda hit: others_are_done.set() or page(10)
    seeds = [site.url(f"/slow{n}", host) for host in (1, 2) for n in range(9)]
    site.crawl(seeds=",".join([*seeds, site.url("/0")]))
    assert outcomes == [True] * 18


def test_robots_meta_tags_and_headers(site):
    site.pages = {
        "/": page("home", "/noindex", "/nofollow", head='<meta name="robots" content="max-image-preview: none">'),
        "/noindex": page("noindex", "/beyond", head='<meta name="ROBOTS" content="NOINDEX, follow">'),
        "/nofollow": Reply(page("nofollow", "/hidden"), headers={"X-Robots-Tag": "nofollow"}),
        "/beyond": Reply(page("beyond"), headers={"X-Robots-Tag": "otherbot: noindex"}),
    }
    result = site.crawl()
    assert result.has("home", "nofollow", "beyond")
    assert result.at("/noindex")["verdict"] == "skipped"
    assert "/hidden" not in site.paths()


def test_a_seed_that_was_refused_is_asked_again_and_so_is_what_robots_txt_now_allows(site):
    site.pages = {"/robots.txt": robots("User-agent: TopicSpider/1.0\nDisallow: /closed"), "/": Reply("", 403)}
    site.crawl(fails=True)
    site.pages |= {"/": page("home", "/closed", "/open"), "/closed": page("closed"), "/open": page("open")}
    site.pages["/open"] = page("open", "/later")
    assert site.crawl(max_pages=2).at("/closed")["verdict"] == "skipped"
    del site.pages["/robots.txt"]
    assert site.crawl().has("home", "closed")


def test_a_broken_section_does_not_keep_the_rest_from_a_later_run(site):
    site.pages = {"/": page("home", *(f"/broken/{n}" for n in range(14)), "/fine"), "/fine": page("fine")}
    site.pages["*"] = Reply("", 502)
    one_by_one = {"RETRY_TIMES": 0, "CONCURRENT_REQUESTS_PER_DOMAIN": 1}
    site.crawl(one_by_one)
    assert site.crawl(one_by_one).has("fine")


def test_a_host_that_starts_to_forbid_everything_is_left_for_the_next_run(site):
    paths = [f"/{n}" for n in range(80)]
    site.pages = {"/": page("home", *paths), "*": Reply("", 403)}
    assert "may be blocking" in site.crawl().log
    assert len(site.paths()) < 60
    site.pages["*"] = lambda hit: page(hit.path)
    assert site.crawl().has(*paths)
