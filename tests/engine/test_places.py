import time

import pytest
from scrapy import signals
from scrapy.exceptions import DownloadConnectionRefusedError, DownloadTimeoutError

from tests.engine.test_scheduler import fail
from topicspider.engine.places import OVERDUE, USUAL_PLACES
from topicspider.engine.resume import resume

UNSET = {"CONCURRENT_REQUESTS": 0, "DOWNLOAD_DELAY": 1}


def crawl(bench, hosts, settings=UNSET, priority=0.1, **arguments):
    one = bench(settings=settings, **arguments)
    one.run.commit(one.read("/", "<p>The seed."))
    for number in range(hosts):
        one.store.frontier.queue(f"http://h{number}.test/", priority)
    return one


def start_all(one, ticks=30, lateness=0.0):
    started = []
    for _ in range(ticks):
        one.scheduler._places.tick(lateness)
        while request := one.scheduler.next_request():
            one.crawler.engine.downloader.active.add(request)
            started.append(request)
    return started


def test_without_a_setting_hundreds_of_hosts_are_in_flight_and_with_one_that_many(bench, tmp_path):
    assert len(start_all(crawl(bench, 300, max_pages=0))) == 300
    assert len(start_all(crawl(bench, 30, {"CONCURRENT_REQUESTS": 5}, out=tmp_path / "five"))) == 5


def test_a_reply_that_waits_for_a_reader_frees_its_place_meanwhile(bench):
    one = crawl(bench, 30, {"CONCURRENT_REQUESTS": 5})
    waiting, *_ = start_all(one)
    with one.run.places.downloaded():
        assert len(start_all(one)) == 1
    one.crawler.engine.downloader.active.remove(waiting)
    assert not start_all(one)


def test_a_full_cpu_full_memory_or_unstored_replies_stop_the_growth(bench, tmp_path):
    assert len(start_all(crawl(bench, 100, max_pages=0), ticks=10, lateness=0.5)) < USUAL_PLACES + 10
    for signal, values in ((signals.bytes_received, {"data": bytes(4 << 20)}), (signals.request_left_downloader, {})):
        one = crawl(bench, 100, max_pages=0, out=tmp_path / str(len(values)))
        for request in start_all(one, ticks=3):
            one.crawler.signals.send_catch_log(signal, request=request, **values)
        assert one.store.frontier.queued_count() and not start_all(one)


def test_under_a_budget_poor_links_get_no_extra_place_but_a_rich_host_does(bench):
    one = crawl(bench, 100, max_pages=1000)
    one.store.frontier.queue("http://rich.test/", 0.9)
    one.store.hosts.rest("http://rich.test", 60)
    assert len(start_all(one)) == USUAL_PLACES
    one.store.db.execute("UPDATE hosts SET next_at = 0")
    one.store.frontier.queue("http://rich.test/more", 0.9)
    assert [request.url for request in start_all(one)] == ["http://rich.test/"]


def test_under_a_budget_links_that_are_alike_all_get_a_place(bench):
    assert len(start_all(crawl(bench, 100, max_pages=1000))) == 100


def test_hosts_that_keep_us_waiting_leave_the_usual_places(bench, monkeypatch):
    one = crawl(bench, 100, max_pages=1000)
    one.store.frontier.queue("http://rich.test/", 0.9)
    one.store.hosts.rest("http://rich.test", 60)
    start_all(one)
    later = time.monotonic() + OVERDUE
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert len(start_all(one)) == USUAL_PLACES


def test_silent_hosts_come_last_in_the_next_run_and_get_few_places(bench, out):
    one = crawl(bench, 20, {"CONCURRENT_REQUESTS": 8}, priority=2, out=out)
    one.store.frontier.queue("http://live.test/", 0.1)
    for number in range(20):
        one.store.hosts.note_silence(f"http://h{number}.test")
    resume(one.store, one.run.plan)
    urls = [request.url for request in start_all(one)]
    assert (urls[0], len(urls)) == ("http://live.test/", 1 + 2)


def test_a_silent_host_that_answers_has_its_rank_back(bench):
    one = crawl(bench, 1)
    one.store.frontier.queue("http://site.test/good", 0.9)
    request = one.lease("/first")
    one.store.hosts.note_silence("http://site.test")
    one.run.commit(one.spider.read(one.respond(request, "<p>Here again.")))
    one.store.db.execute("UPDATE hosts SET next_at = 0")
    assert one.scheduler.next_request().url == "http://site.test/good"


@pytest.mark.parametrize(("error", "left"), [(DownloadTimeoutError, 3), (DownloadConnectionRefusedError, 3), (None, 2)])
def test_only_an_answer_uses_up_a_page(bench, error, left):
    one = bench(settings={"RETRY_TIMES": 0}, max_pages=3)
    one.run.commit(fail(one.lease("/"), error())[0] if error else one.read("/", status=404))
    assert one.run.budget.pages_left == left
