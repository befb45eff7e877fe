"""Real runs, on a clock that the tests turn."""

import threading
from datetime import datetime, timedelta
from functools import partial

import pytest

from tests.support import FULL_SPEED, Reply, wait_until
from tests.timetable.news_site import publish_stories, write_task
from topicspider import launch
from topicspider.timetable import past_runs, retry_delay, run_now
from topicspider.timetable.files import TaskFiles
from topicspider.timetable.service import Timetable


class Bench:
    def __init__(self, site):
        self.site, self.crawls, self.tasks = site, site.folder / "crawls", site.folder / "tasks"
        self.midnight = datetime.now().astimezone().replace(hour=0, minute=0, second=0) + timedelta(days=1)
        publish_stories(site, 1)
        self.restart()

    def restart(self, at_once=4):
        start = partial(run_now, crawls=self.crawls, settings=FULL_SPEED)
        self.timetable = Timetable(TaskFiles([self.tasks]), self.crawls, start, at_once)

    def task(self, autotime, name="news"):
        return write_task(self.tasks / f"{name}.xml", self.site, autotime, name)

    def tick(self, hours=0):
        self.timetable.tick(self.midnight + timedelta(hours=hours))

    def outcomes(self, name="news"):
        return [run.outcome for run in past_runs(name, self.crawls)]

    def settle(self):
        wait_until(lambda: not any(map(launch.is_running, self.crawls.glob("*/"))))


@pytest.fixture
def bench(site):
    bench = Bench(site)
    yield bench
    bench.settle()


def test_downtime_is_caught_up_once(bench):
    bench.task("07:00")
    bench.tick(0)
    assert bench.outcomes() == []
    bench.restart()
    bench.tick(5 * 24 + 12)
    bench.settle()
    bench.restart()
    bench.tick(5 * 24 + 13)
    assert bench.outcomes() == ["finished"]
    bench.tick(6 * 24 + 9)
    assert len(bench.outcomes()) == 2


def test_tasks_run_together_but_none_beside_itself(bench):
    may_answer, listing = threading.Event(), bench.site.pages["/"]
    bench.site.pages["/"] = lambda hit: may_answer.wait(25) and listing
    for name in "abc":
        bench.task("60", name)
    bench.restart(at_once=2)
    bench.tick(0)
    bench.tick(2)
    bench.restart(at_once=2)
    bench.tick(3)
    assert [bench.outcomes(name) for name in "abc"] == [["running"], ["running"], []]
    may_answer.set()
    bench.settle()
    bench.tick(4)
    assert [len(bench.outcomes(name)) for name in "abc"] == [2, 1, 1]


def test_edited_files_are_followed(bench, caplog):
    path = bench.task("-1")
    bench.tick(0)
    path.write_text("<task><id>news</id>")
    bench.tick(1)
    bench.tick(2)
    assert caplog.text.count("until it is mended") == 1
    bench.task("01:00")
    bench.tick(3)
    assert bench.outcomes() == []
    bench.task("60")
    bench.tick(4)
    bench.settle()
    path.unlink()
    bench.tick(48)
    assert bench.outcomes() == ["finished"]


def test_a_copied_file_does_not_run_a_task_twice(bench, caplog):
    original = bench.task("-1")
    bench.tick(0)
    write_task(bench.tasks / "a.xml", bench.site, "60")
    bench.tick(1)
    assert bench.outcomes() == [] and f"{original} has one of that id" in caplog.text


def test_a_failed_run_is_kept_with_its_cause(bench):
    bench.task("60")
    bench.site.pages.clear()
    bench.tick(0)
    bench.settle()
    [run] = past_runs("news", bench.crawls)
    assert run.outcome == "failed" and "404" in run.message


def test_a_run_that_leaves_urls_owed_is_tried_again_soon_but_not_for_ever(bench):
    *_, story = bench.site.pages
    well, bench.site.pages[story] = bench.site.pages[story], Reply("", 500)
    bench.task("07:00")
    for hours in (0, 7.1, 7.2):
        bench.tick(hours)
        bench.settle()
    assert bench.outcomes() == ["incomplete"]
    bench.site.pages[story] = well
    bench.tick(7.5)
    bench.settle()
    assert bench.outcomes() == ["finished", "incomplete"]
    assert [retry_delay([True] * count) for count in (0, 4, 5)] == [None, timedelta(hours=2), None]
