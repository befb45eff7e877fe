from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response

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
