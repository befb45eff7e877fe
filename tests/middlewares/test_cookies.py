import pytest
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response

from tests.bench import HOME
from tests.pipelines.test_pipelines import Line, asyncio_reactor  # noqa: F401
from tests.support import page
from topicspider.middlewares.downloader.cookies import MAX_HOSTS, Cookies
from topicspider.net.fetch_state import FetchState


def test_the_cookies_of_hosts_long_left_are_forgotten_but_not_a_login():
    cookies = Cookies.from_crawler(Crawler(Spider))

    def visit(host, **state):
        request = Request(f"https://www.{host}.org/", meta=FetchState(**state).as_meta())
        cookies.process_request(request)
        return request

    for request in (visit("early"), visit("members", is_signed_in=True)):
        cookies.process_response(request, Response(request.url, headers={"Set-Cookie": "seen=1"}))
    assert visit("early").headers["Cookie"] == b"seen=1"
    for number in range(MAX_HOSTS):
        visit(f"host{number}")
    assert "Cookie" not in visit("early").headers
    assert visit("members").headers["Cookie"] == b"seen=1"


@pytest.mark.parametrize(
    ("name", "value", "is_secret"),
    [
        ("PHPSESSID", "k3j5h6g7f8d9s0a1q2w3e4r5t6", True),
        ("sid", "123e4567-e89b-12d3-a456-426614174000", True),
        ("last_session", "opening-keynote-2026", False),
        ("sidebar", "internationalisation", False),
        ("sidebar", "InternationalSpaceStation", False),
        ("assessment", "Astronomy101Introduction", False),
        ("session_start", "http://site.test/k3j5h6g7f8d9s0a1", False),
        ("last_read", "k3j5h6g7f8d9s0a1q2w3e4r5t6", False),
    ],
)
def test_a_session_id_is_not_stored_although_nobody_has_signed_in(bench, name, value, is_secret):
    line, html = Line(bench), page("a", body=f'<input type="hidden" value="{value}">')
    cookies = line.bench.build(Cookies)
    for path, headers in [("/sets", {"Set_Cookie": f"{name}={value}; Path=/"}), ("/repeats", {})]:
        fetch(line, cookies, path, html, **headers)
        stored = line.bench.store.pages.content(line.bench.store.frontier.find(HOME + path).id).html
        assert stored == (html.replace(value, "*" * len(value)) if is_secret else html)


def test_an_address_that_needs_its_starred_session_id_gets_it_back(bench):
    line, value = Line(bench), "k3j5h6g7f8d9s0a1q2w3e4r5t6"
    cookies = line.bench.build(Cookies)
    fetch(line, cookies, "/", page("home", f"/a?PHPSESSID={value}"), Set_Cookie=f"PHPSESSID={value}")
    assert fetch(line, cookies, "/a", "", status=403).same_as == f"{HOME}/a?PHPSESSID={value}"


def fetch(line, cookies, path, html, **options):
    request = line.bench.lease(path)
    cookies.process_request(request)
    cookies.process_response(request, line.bench.respond(request, html, **options))
    return line.send(request, html, **options)
