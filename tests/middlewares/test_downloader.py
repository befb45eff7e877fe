"""Each downloader middleware by itself."""

import time
from types import SimpleNamespace

import pytest
from scrapy import Request, signals
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response

from tests.bench import HOME, call
from tests.support import page
from topicspider.errors import Postponed, Refused
from topicspider.items import LeaseKind
from topicspider.middlewares.downloader.folder import SavedPages
from topicspider.middlewares.downloader.formats import Formats
from topicspider.middlewares.downloader.login import Login
from topicspider.middlewares.downloader.own_requests import OwnRequestBudget, OwnRequests
from topicspider.middlewares.downloader.politeness import Politeness
from topicspider.middlewares.downloader.readers import Readers
from topicspider.middlewares.downloader.redirects import HttpRedirects
from topicspider.middlewares.downloader.render import Render
from topicspider.middlewares.downloader.robots import Robots
from topicspider.middlewares.downloader.rules import AddressGuard, AddressRules
from topicspider.middlewares.downloader.tasks import TaskRequests
from topicspider.net.fetch_state import FetchState, Sender, state_of
from topicspider.net.internals import request_written
from topicspider.spiders.task import TaskSpider
from topicspider.spiders.topic import TopicSpider
from topicspider.store.frontier.callbacks import Callback
from topicspider.tasks.run import rounds
from topicspider.tasks.spec.model import Filter, Key, Locator, Task
from topicspider.tasks.spec.writer import task_xml


def refusal(middleware, request):
    try:
        call(middleware.process_request, request)
    except Refused as error:
        return error.args[0].code
    return None


class Shop(TopicSpider):
    def product(self, response, shelf):
        return None


@pytest.mark.parametrize(
    ("path", "kind", "code"),
    [
        ("/news/1", None, None),
        ("/about", None, "not_allowed"),
        ("/map", LeaseKind.SITEMAP, None),
        ("/news/old/1", LeaseKind.SITEMAP, "denied"),
        ("/news/all.zip", None, "file_ending"),
    ],
)
def test_rules(bench, path, kind, code):
    one = bench(allow="/news/", deny="/old/")
    assert refusal(one.build(AddressRules), one.lease(path, kind=kind)) == code


def test_the_guard_refuses_only_private_addresses_that_were_not_named(bench):
    guard = bench(seeds="http://127.0.0.1/").build(AddressGuard)
    assert [refusal(guard, Request(f"http://127.0.0.{last}/")) for last in (1, 2)] == [None, "private_address"]


def test_robots_txt_is_read_once_for_its_rules_delay_and_sitemaps(bench):
    one = bench()
    one.served[f"{HOME}/robots.txt"] = ("User-agent: *\nDisallow: /no\nCrawl-delay: 3\nSitemap: /map.xml", 200)
    robots, allowed, forbidden = one.build(Robots), one.lease("/yes"), one.lease("/no")
    assert (refusal(robots, allowed), refusal(robots, forbidden)) == (None, "robots_txt")
    assert state_of(allowed).crawl_delay == 3
    assert [request.url for request in one.downloads].count(f"{HOME}/robots.txt") == 1
    assert one.store.frontier.find(f"{HOME}/map.xml").kind == LeaseKind.SITEMAP


@pytest.mark.parametrize("proxy", ["http://proxy.test:3128", None])
def test_robots_txt_goes_the_way_of_the_page(bench, proxy):
    one = bench()
    refusal(one.build(Robots), Request(f"{HOME}/a", meta={"proxy": proxy}, headers={"Proxy-Authorization": "key"}))
    (asked,) = one.downloads
    assert (asked.meta["proxy"], asked.headers.get("Proxy-Authorization")) == (proxy, proxy and b"key")


def test_a_lease_does_not_wait_long_for_its_hosts_turn(bench):
    one = bench(settings={"DOWNLOAD_SLOTS": {"site.test": {"delay": 50}}})
    politeness, first, second = one.build(Politeness), one.lease("/1"), one.lease("/2")
    call(politeness.process_request, first)
    with pytest.raises(Postponed):
        call(politeness.process_request, second)


@pytest.mark.parametrize(("seconds", "is_renewed"), [(0.01, False), (5, True)])
def test_a_turn_that_the_database_grants_late_shortens_no_delay(bench, monkeypatch, seconds, is_renewed):
    one = bench(settings={"DOWNLOAD_SLOTS": {"site.test": {"delay": 10}}})
    politeness, request, hosts, clock = one.build(Politeness), one.lease("/1"), one.store.hosts, [time.time()]
    take_turn = hosts.take_turn

    def slowly(*arguments):
        wait = take_turn(*arguments)
        clock[0] += seconds
        return wait

    monkeypatch.setattr(one.store.db, "now", lambda: clock[0])
    monkeypatch.setattr(f"{Politeness.__module__}.time", SimpleNamespace(monotonic=one.store.db.now))
    monkeypatch.setattr(hosts, "take_turn", slowly)
    call(politeness.process_request, request)
    one.crawler.signals.send_catch_log(request_written, request=request)
    assert take_turn(HOME, 10) == pytest.approx(10 if is_renewed else 10 - seconds)


def test_formats(bench):
    one = bench()

    def through(path, body, label):
        response = one.respond(path, body, kind=Response, Content_Type=label)
        return call(one.build(Formats).process_response, response.request, response), state_of(response)

    assert isinstance(through("/a", "Plain words, and more of them.", "text/plain")[0], HtmlResponse)
    assert through("/b", b"\0\1\2\3" * 50, "text/html")[1].unreadable.code == "mislabelled"
    sitemap = through("/c", f"<urlset><url><loc>{HOME}/x</loc></url></urlset>", "text/xml")[1].sitemap
    assert [link.url for link in sitemap.pages] == [f"{HOME}/x"]


def test_saved_pages_come_only_from_the_seeds_folder(bench, tmp_path):
    (folder := tmp_path / "saved").mkdir()
    for path in (folder / "index.html", tmp_path / "secret.html"):
        path.write_text(page("home"))
    saved = bench(seeds=str(folder)).build(SavedPages)
    assert saved.process_request(Request((folder / "index.html").as_uri())).body.decode() == page("home")
    assert refusal(saved, Request((tmp_path / "secret.html").as_uri())) == "outside_folder"


def test_a_leased_redirect_is_a_record_and_another_site_gets_no_secrets(bench):
    one = bench()
    redirects, leased = one.build(HttpRedirects), one.respond("/old", status=301, Location="/new")
    assert redirects.process_response(leased.request, leased) is leased
    own = Request(f"{HOME}/form", method="POST", body="secret", headers={"X-Key": "secret"})
    following = redirects.process_response(own, one.respond(own, status=307, Location="http://other.test/"))
    assert (following.method, following.body, "X-Key" in following.headers) == ("GET", b"", False)


def test_a_stored_callback_comes_back_with_its_lease(bench):
    one = bench(Shop)
    one.store.callbacks.queue(f"{HOME}/rope", Callback("product", {"shelf": 3}, {"note": 1}), 9, 1, None, one.run.scope)
    request = one.scheduler.next_request()
    one.build(OwnRequests).process_request(request)
    assert (request.callback, request.cb_kwargs, request.meta["note"]) == (one.spider.product, {"shelf": 3}, 1)
    assert state_of(request).lease.kind == LeaseKind.SOURCE


def test_a_spiders_own_requests_obey_the_scope_and_the_budget(bench):
    one = bench(Shop, max_pages=1)
    own, budget = one.build(OwnRequests), one.build(OwnRequestBudget)
    first, second, abroad = requests = [Request(url) for url in (f"{HOME}/1", f"{HOME}/2", "http://other.test/")]
    for request in requests:
        one.crawler.signals.send_catch_log(signals.request_scheduled, request=request)
    assert (refusal(own, first), refusal(own, abroad)) == (None, "out_of_scope")
    assert [refusal(budget, request) for request in (first, first, second)] == [None, None, "budget_spent"]
    with pytest.raises(IgnoreRequest):
        own.process_exception(abroad, Refused("no"))


def test_a_signed_in_crawl_does_not_sign_out(bench, monkeypatch):
    monkeypatch.setenv("TOPIC_PASSWORD", "open sesame")
    one = bench(username="reader")
    login, request = one.build(Login), one.lease("/members")
    assert (refusal(login, request), refusal(login, one.lease("/logout"))) == (None, "logout_link")
    assert state_of(request).is_signed_in
    assert "Authorization" not in request.headers  # until the site asks
    one.crawler.engine.downloader.middleware.middlewares.append(login)
    own = Request(f"{HOME}/notes/delete?id=3", meta={"depth": 1} | FetchState(Sender.SPIDER).as_meta())
    assert refusal(one.build(OwnRequests), own) == "changes_data"


def test_a_shell_is_remembered_for_a_run_that_renders(bench):
    one = bench()
    one.build(Render)
    item = one.read("/app", '<div id="root"></div><script src="/app.js"></script>')
    one.run.commit(item)
    assert one.store.shells.not_tried_under("a browser") == [item.visit.receipt.url_id]


def test_a_reader_process_fills_in_the_reading(bench):
    one = bench(settings={"TOPIC_READERS": 1})
    readers, response = one.build(Readers), one.respond("/", page("home"))

    async def read():
        await readers._open()
        await readers.process_response(response.request, response)
        await readers._close()

    call(read)
    assert {"content", "outline"} <= vars(state_of(response).reading).keys()
    assert "document" not in vars(state_of(response).reading)


def test_a_task_gets_its_pages_unconverted(bench):
    key = Key("title", Locator(css="h1"))
    xml = task_xml(Task("list", (Filter("rows", keys=(key,), urls=(f"{HOME}/list",)),)))
    one = bench(TaskSpider, xml=xml, seeds=None, keywords=None)
    rounds.begin(one.store, one.spider.tasks[0])
    request = one.scheduler.next_request()
    one.build(TaskRequests).process_request(request)
    assert state_of(request).lease.kind == LeaseKind.SOURCE
