"""Each spider middleware by itself."""

import dataclasses

import pytest
from scrapy import Request

from tests.bench import HOME, call
from tests.support import page
from topicspider.items import PageItem
from topicspider.middlewares.spider.outlinks import FollowedLinks
from topicspider.middlewares.spider.output import CopiedPages, OnePageItem, UnlimitedDepth
from topicspider.middlewares.spider.pages import Frames, SoftRedirects, UnbuiltPages
from topicspider.net.fetch_state import state_of
from topicspider.spiders.site import SiteSpider
from topicspider.store.frontier.urls import HELD


class Shop(SiteSpider):
    name = "shop"
    fields = {"price": ".price"}

    def product(self, response):
        return None


def through(one, kind, body, **options):
    response = one.respond("/page", body, **options)
    return one.build(kind).get_processed_item(one.spider.read(response), response)


def output_of(one, response, callback):
    async def collect():
        async def produced():
            for result in callback():
                yield result

        return [result async for result in middleware.process_spider_output(response, produced())]

    middleware = one.build(OnePageItem)
    middleware.process_spider_input(response)
    return call(collect)


def test_links_and_robots_tags(bench):
    one = bench()
    item = through(one, FollowedLinks, page("a", "/next", "/page"), X_Robots_Tag="noindex")
    assert ([link.url for link in item.visit.links], item.reason.code) == ([f"{HOME}/next"], "noindex")
    assert (item.visit.may_follow, item.title, item.text) == (True, None, None)


def test_frames_come_first(bench):
    assert through(bench(), Frames, '<frameset><frame src="/a"></frameset>').visit.urgent_links == [f"{HOME}/a"]


@pytest.mark.parametrize(("is_enabled", "target"), [(True, f"{HOME}/new"), (False, None)])
def test_a_stub_redirects_unless_that_is_off(bench, is_enabled, target):
    one = bench(settings={"METAREFRESH_ENABLED": is_enabled})
    assert through(one, SoftRedirects, '<meta http-equiv="refresh" content="0; url=/new">').same_as == target


def test_a_shell_that_may_yet_be_built_is_tried_again(bench):
    tab = pytest.importorskip("topicspider.net.rendering.tab")
    one = bench()
    response = one.respond("/app", "<div></div>")
    state_of(response).unbuilt = tab.Rendering(trouble="HTTP 503", may_pass=True)
    item = one.build(UnbuiltPages).get_processed_item(one.spider.read(response), response)
    assert (item.verdict, item.reason.code, bool(item.visit.failure)) == ("failed", "browser_trouble", True)


def test_declared_fields(bench):
    assert bench(Shop).read("/", '<b class="price">4.75</b>').extra == {"price": "4.75"}


def test_a_silent_callback_still_gives_a_page_and_its_plain_requests_are_queued_by_priority(bench):
    one = bench(Shop)
    response = one.respond("/", page("home"))
    requests = [Request(f"{HOME}/{rank}", one.spider.product, priority=rank) for rank in (0, 5, -5)]
    [item] = output_of(one, response, lambda: requests)
    assert isinstance(item, PageItem)
    assert [one.scheduler.next_request().url for _ in requests] == [f"{HOME}/{rank}" for rank in (5, 0, -5)]


def test_meta_that_is_passed_on_loses_what_the_engine_added(bench):
    one = bench(Shop)
    response = one.respond("/", page("home"))
    response.meta["download_slot"] = "site.test"
    request, _ = output_of(
        one, response, lambda: [Request(f"{HOME}/a", method="POST", meta=response.meta | {"mine": 1})]
    )
    assert (state_of(request).lease, state_of(request).parent) == (None, f"{HOME}/")
    assert {name for name in request.meta if not name.startswith("topicspider")} == {"mine"}


def test_a_copy_that_a_middleware_makes_is_the_page_again(bench):
    one = bench()
    response = one.respond("/", page("home"))
    [item] = output_of(one, response, list)
    copied = one.build(CopiedPages).get_processed_item(dataclasses.replace(item, author="Copied"), response)
    assert (copied.author, copied.visit.lease) == ("Copied", state_of(response).lease)


def test_a_request_beyond_the_depth_limit_is_held_and_not_lost(bench):
    one = bench(Shop, {"DEPTH_LIMIT": 1})
    response = one.respond("/first", page("first"))
    request = one.build(UnlimitedDepth).get_processed_request(Request(f"{HOME}/second", one.spider.product), response)
    output_of(one, response, lambda: [request])
    assert one.store.frontier.find(f"{HOME}/second").state == HELD
