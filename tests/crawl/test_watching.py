import json
from datetime import datetime
from functools import partial

import feedparser

from tests.support import FULL_SPEED, Reply, page, scrapy, wait_until
from topicspider import launch
from topicspider.timetable import run_now
from topicspider.timetable.files import TaskFiles
from topicspider.timetable.service import Timetable


def test_one_command_has_a_crawl_revisited_and_its_changes_told(site, tmp_path):
    crawls = tmp_path / "crawls"
    out = crawls / "harbour"
    site.pages = {"/": page("home", "/ferry", "/old"), "/old": page("old")}
    site.pages["/ferry"] = page("ferry", body="<p>The ferry leaves the north pier.</p>")
    site.crawl(out=out)
    assert "timetable" in scrapy("watch", out, "--every", "6h", cwd=tmp_path).stdout
    site.pages |= {"/ferry": page("ferry", "/late", body="<p>The ferry leaves the south pier.</p>"), "/old": None}
    site.pages["/late"] = page("late")

    timetable = Timetable(TaskFiles([], crawls), crawls, partial(run_now, crawls=crawls, settings=FULL_SPEED))
    timetable.tick(datetime.now().astimezone())
    wait_until(lambda: not launch.is_running(out))

    assert "1 new, 1 changed, 1 gone" in (out / launch.runs(out)[0].log).read_text()
    told = {one["change"]: one for one in map(json.loads, scrapy("changes", out, "--json").stdout.splitlines())}
    assert [told[kind]["url"] for kind in ("new", "changed", "gone")] == [*map(site.url, ("/late", "/ferry", "/old"))]
    assert told["changed"]["added"] == ["The ferry leaves the south pier."]
    assert "north pier" in scrapy("changes", out, site.url("/ferry"), "--version", 1).stdout
    feed = feedparser.parse(out / "changes.atom")
    entries = {entry.category: entry for entry in feed.entries}
    assert not feed.bozo and "<b>south</b>" in entries["changed"].content[0].value
    assert entries["gone"].title == "Notes on old (gone)" and entries["new"].link == site.url("/late")


def test_auto_fetches_what_a_sitemap_says_has_changed(site, out):
    def sitemap(*days):
        entries = (f"<url><loc>{site.url(f'/{n}')}</loc><lastmod>{day}</lastmod></url>" for n, day in enumerate(days))
        return Reply(f"<urlset>{''.join(entries)}</urlset>", headers={"Content-Type": "application/xml"})

    site.pages = {"/": page("home", head='<link rel="sitemap" href="/map.xml">'), "*": lambda hit: page(hit.path)}
    site.pages["/map.xml"] = sitemap("2020-01-01", "2020-01-01", "2020-01-01")
    site.crawl(out=out)
    site.hits.clear()
    site.pages |= {
        "/map.xml": sitemap("2020-01-01", "2020-02-01T10:00:00Z", "2020-01-01", "2020-02-02"),
        "/1": page("new"),
    }
    assert site.crawl(out=out, revisit="auto").at("/1")["change"] == "changed"
    assert {"/0", "/1", "/2", "/3"} & set(site.paths()) == {"/1", "/3"}


def test_a_topic_task_revisits_unless_it_says_otherwise(site):
    file = site.folder / "task.xml"
    task = f"<task><id>t</id><seeds>{site.url()}</seeds><keywords>notes</keywords><threshold>0</threshold>{{}}</task>"
    site.pages = {"/": page("home", "/a"), "/a": page("a")}
    file.write_text(task.format("<revisit>1d</revisit>"))
    site.crawl(spider="task", file=file)
    site.pages |= {"/a": page("rewritten", "/late"), "/late": page("late")}
    assert not site.crawl(spider="task", file=file).has("rewritten")
    file.write_text(task.format(""))
    assert site.crawl(spider="task", file=file).has("rewritten", "late")
