import pytest
from scrapy import Request
from scrapy.exceptions import DownloadTimeoutError
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import Rule
from twisted.python.failure import Failure

from tests.bench import HOME
from topicspider.errors import Postponed, UserError
from topicspider.items import LeaseKind
from topicspider.net.fetch_state import state_of
from topicspider.spiders.topic import TopicSpider


def fail(request, error):
    failure = Failure(error)
    failure.request = request
    return list(request.errback(failure))


def test_a_host_has_only_so_many_places_and_the_budget_ends(bench):
    one = bench(settings={"CONCURRENT_REQUESTS_PER_DOMAIN": 2}, max_pages=3)
    for number in range(5):
        one.store.frontier.queue(f"{HOME}/{number}", 0.5)
    first, _ = one.scheduler.next_request(), one.scheduler.next_request()
    assert (first.url, one.scheduler.next_request()) == (f"{HOME}/", None)
    one.run.commit(one.spider.read(one.respond(first, "<p>Some words.")))
    assert one.scheduler.next_request().url == f"{HOME}/1"
    assert one.run.budget.pages_left == 0


def test_a_lease_says_what_kind_it_is_whatever_its_priority(bench):
    one = bench()
    assert state_of(one.lease("/map", kind=LeaseKind.SITEMAP)).lease.kind == LeaseKind.SITEMAP
    assert state_of(one.lease("/page")).lease.kind == LeaseKind.PAGE


def test_a_postponed_url_and_those_in_hand_at_the_end_go_back_to_the_queue(bench):
    one = bench()
    assert fail(one.lease("/later"), Postponed("not now", -1)) == []
    one.scheduler.next_request()
    one.scheduler.close("shutdown")
    assert (one.store.frontier.queued_count(), one.store.frontier.find(f"{HOME}/later").priority) == (2, -1)


def test_a_request_that_vanishes_is_recorded_as_failed(bench):
    one = bench()
    one.scheduler.next_request()
    assert not one.scheduler.has_pending_requests()
    assert one.record("/")["reason"].code == "request_dropped"


def test_a_spiders_requests_are_filtered_as_in_scrapy(bench):
    scheduler = bench().scheduler
    offered = [Request(f"{HOME}/a", dont_filter=is_forced) for is_forced in (False, False, True)]
    assert [scheduler.enqueue_request(request) for request in offered] == [True, False, True]


def test_an_error_is_told_by_its_type_and_not_by_its_words(bench):
    request = bench().lease("/ssl/certificate/DOWNLOAD_MAXSIZE/SSL")
    [item] = fail(request, DownloadTimeoutError(f"Getting {request.url} took longer than 30 seconds."))
    assert item.reason.code == "timed_out"


def test_no_referrer_is_sent_if_the_policy_says_so(bench, tmp_path):
    for policy, expected in (("same-origin", f"{HOME}/".encode()), ("no-referrer", None)):
        one = bench(settings={"REFERRER_POLICY": policy}, out=tmp_path / policy)
        assert one.lease("/next", parent_id=1).headers.get("Referer") == expected


@pytest.mark.parametrize(
    ("attributes", "settings", "cure"),
    [
        ({}, {"JOBDIR": "jobs"}, "-a out="),
        ({}, {"DEPTH_PRIORITY": 1}, "by their promise"),
        ({}, {"SCHEDULER": "scrapy.core.scheduler.Scheduler"}, "postgresql://"),
        ({}, {"DUPEFILTER_CLASS": "scrapy.dupefilters.BaseDupeFilter"}, "-a revisit="),
        ({"rules": (Rule(LinkExtractor()),)}, {}, "allow, deny and keep"),
        ({"allowed_domains": ["site.test:8080"]}, {}, "host names"),
        ({"start_requests": lambda self: []}, {}, "async def start"),
    ],
)
def test_a_control_that_cannot_be_obeyed_is_refused_with_the_cure(bench, attributes, settings, cure):
    settings = {"custom_settings": settings}
    with pytest.raises(UserError, match=cure):
        bench(type("Own", (TopicSpider,), attributes | settings))


def test_a_subclass_keeps_attributes_that_share_a_name_with_the_engine(bench):
    names = dict.fromkeys(("store", "plan", "guard", "failure", "scheduler", "run", "commit", "rules"), "berlin")
    spider = bench(type("Own", (TopicSpider,), names), plan="basic").spider
    assert {name: getattr(spider, name) for name in names} == names | {"plan": "basic"}


def test_depth_limit_stands_in_for_the_argument(bench, tmp_path):
    assert bench(settings={"DEPTH_LIMIT": 2}).run.scope.max_depth == 2
    assert bench(settings={"DEPTH_LIMIT": 2}, depth=5, out=tmp_path / "other").run.scope.max_depth == 5
