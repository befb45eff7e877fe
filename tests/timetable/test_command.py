import subprocess
from contextlib import contextmanager

import pytest

from tests.support import FULL_SPEED, environment, scrapy, scrapy_command, wait_until
from tests.timetable.news_site import publish_stories, write_task
from topicspider import launch
from topicspider.timetable import is_serving, past_runs


@contextmanager
def timetable(folder, *words, env=None):
    command = scrapy_command("timetable", *words, *launch.options("-s", FULL_SPEED))
    with subprocess.Popen(command, cwd=folder, env=environment(env)) as process:
        try:
            wait_until(lambda: is_serving(folder / "crawls"))
            yield
        finally:
            process.terminate()
    wait_until(lambda: not any(map(launch.is_running, folder.glob("crawls/*/"))))
    assert process.returncode == 0


def test_a_suggested_task_fills_postgresql_and_adds_only_what_is_new(site, postgresql_url):
    import psycopg

    def titles():
        with psycopg.connect(postgresql_url) as database:
            return sorted(title for [title] in database.execute("SELECT title FROM records"))

    def ended():
        return [run for run in past_runs("127-0-0-1", site.folder / "crawls") if run.ended]

    publish_stories(site, 4)
    done = scrapy("task", "suggest", site.url(), "--database", postgresql_url, "-O", "RDF.xml", cwd=site.folder)
    assert done.returncode == 0, done.stderr
    file = site.folder / "RDF.xml"
    written = file.read_text("utf-8")
    file.write_text(written.replace(">-1<", ">600<"), "utf-8")
    with timetable(site.folder):
        wait_until(ended)
        assert titles() == [f"Harbour report {n}" for n in range(4)]
        publish_stories(site, 6)
        file.write_text(written.replace(">-1<", ">0.05<"), "utf-8")
        wait_until(lambda: len(ended()) > 1)
    assert titles() == [f"Harbour report {n}" for n in range(6)]
    status = scrapy("timetable", "--status", cwd=site.folder).stdout
    assert status.count(" finished ") >= 2 and "not running" in status


def test_owed_subscriptions_are_delivered_past_a_damaged_crawl(site):
    publish_stories(site, 2)
    site.pages["/hook"] = "thanks"
    site.crawl(out="crawls/news")
    secret = {"TOPIC_WEBHOOK_SECRET": "a-long-shared-secret"}
    words = ["subscribe", "crawls/news", "--webhook", site.url("/hook"), "--from-start"]
    assert scrapy(*words, cwd=site.folder, env=secret).returncode == 0
    (site.folder / "crawls/broken").mkdir()
    (site.folder / "crawls/broken/crawl.db").write_text("not a database" * 100)
    with timetable(site.folder, env=secret):
        [hit] = wait_until(lambda: [hit for hit in site.hits if hit.path == "/hook"])
    assert site.url("/story/1").encode() in hit.body


def test_a_second_timetable_is_refused(site):
    write_task(site.folder / "RDF.xml", site, "-1")
    with timetable(site.folder):
        second = scrapy("timetable", cwd=site.folder)
    assert second.returncode == 1 and "another timetable" in second.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [([], "neither a folder"), (["no.xml"], "no.xml"), (["bad.xml"], "25:00"), (["good.xml", "--cluster"], "--out")],
)
def test_bad_input_names_the_cause(site, words, cause):
    write_task(site.folder / "bad.xml", site, "25:00")
    write_task(site.folder / "good.xml", site, "-1")
    done = scrapy("timetable", *words, cwd=site.folder)
    assert done.returncode == 1 and cause in done.stderr.splitlines()[-1]
