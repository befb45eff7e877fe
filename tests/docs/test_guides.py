"""Every command and program in docs/guides/ runs, and does what its guide says."""

import csv
import json
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import requests

from tests.analysis.embeddings.test_models import load
from tests.docs.guide import Guide
from tests.support import FULL_SPEED, ROOT, mark, page, prose, read_json_lines, wait_until
from topicspider.analysis.embeddings import models
from topicspider.timetable import past_runs

BLOCKING = (
    '<h2 id="blocking">Blocking code</h2>'
    "<p>A coroutine must not block. Hand such code to a thread with asyncio, and give the threads a lock.</p>"
)
THREADING = "/3/library/threading.html"


@pytest.fixture
def follow(site):
    """Opens a guide. The test fails if it leaves out one of the guide's commands."""
    opened = []

    def open_guide(name, replaced=None, has_model=False):
        opened.append(Guide(name, site, replaced, has_model))
        return opened[-1]

    yield open_guide
    assert [guide.commands_left for guide in opened] == [[]] * len(opened)


@pytest.fixture
def manual(site):
    others = {f"/3/library/{name}.html": page(name) for name in ("csv", "math", "json", "time")}
    site.pages = others | {
        "/3/library/": page("home", THREADING, *others),
        THREADING: page("threads", title="Threads and asyncio", body=BLOCKING),
    }


def test_every_guide_has_a_test():
    for path in (ROOT / "docs/guides").glob("*.md"):
        assert f"test_{path.stem.replace('-', '_')}" in globals()


def test_first_crawl(follow, site, manual):
    guide = follow("first-crawl")
    guide.run("crawl")
    guide.run("index")
    assert site.url(f"{THREADING}#blocking") in guide.run("search")
    assert f"{site.url(THREADING)}: kept" in guide.run("why")
    site.hits.clear()
    guide.run("rescore")
    assert not site.hits
    guide.run("export")
    with (site.folder / "pages.csv").open(encoding="utf-8-sig", newline="") as rows:
        assert [row["url"] for row in csv.DictReader(rows)] == [site.url(THREADING)]
    with guide.running("serve", "--port", "0") as log:
        address = wait_until(lambda: re.search(r"(http://\S+token\S+)\s", log.read_text("utf-8")))[1]
        assert requests.get(address, timeout=60).ok


def test_retrieval(follow, site, manual, monkeypatch):
    guide = follow("retrieval")
    guide.run("crawl")
    guide.run("export")
    monkeypatch.chdir(site.folder)
    [program], names = guide.blocks("python"), {}
    exec(program, names)
    [hit] = json.loads(guide.run("search"))["hits"]
    assert hit["link"] == site.url(f"{THREADING}#blocking")
    assert names["texts"][hit["passage_id"]] == f"Threads and asyncio > Blocking code\n\n{hit['passage']}"


def test_watching(follow, site):
    def ferry(pier):
        return page("ferry", title="Ferry times", body=f"<p>The ferry leaves the {pier} pier at nine.</p>")

    others = {f"/{name}": page(name) for name in ("market", "school", "library")}
    site.pages = others | {"/": page("home", "/ferry", *others), "/ferry": ferry("north")}
    guide = follow("watching")
    guide.run("crawl")
    guide.run("watch")
    site.pages["/ferry"] = ferry("south")
    with guide.running("timetable"):
        wait_until(lambda: [run for run in past_runs("harbour", site.folder / "crawls") if run.outcome == "finished"])
    assert [guide.run("changes")] == guide.blocks("text")
    assert "south" in (site.folder / "crawls/harbour/changes.atom").read_text("utf-8")


def test_languages(follow, site):
    texts = {
        "en": (
            "Lighthouses",
            "The lighthouses of the coast guide ships at night, and each lighthouse has its own light.",
        ),
        "de": ("Leuchttürme", "Die Leuchttürme an der Küste weisen den Schiffen in der Nacht den Weg in den Hafen."),
        "zh": ("燈塔", "海岸上的燈塔在夜裡為船隻指引方向，每一座燈塔都有自己的燈光，守塔人住在旁邊的小屋裡。"),
    }
    site.pages = {
        f"/{language}": f'<html lang="{language}"><title>{title}</title><h1>{title}</h1><p>{text}</p>'
        for language, (title, text) in texts.items()
    }
    site.pages["/"] = page("home", *site.pages)
    load(models.MULTILINGUAL)
    guide = follow("languages", has_model=True)
    guide.run("crawl")
    scores = {one["url"]: one["score"] for one in site.records("crawls/lights") if one["verdict"] == "kept"}
    assert all(2 < scores[site.url(f"/{language}")] < 40 for language in texts)
    guide.run("rescore")
    assert {one["url"] for one in site.records("crawls/lights") if one["verdict"] == "kept"} == set(scores)
    guide.run("crawl")
    assert {one["language"] for one in site.records("crawls/words") if one["verdict"] == "kept"} == set(texts)
    assert site.url("/de") in guide.run("search")


def test_python(follow, site, manual, monkeypatch, capsys):
    pytest.importorskip("pandas")
    guide = follow("python", {"max_pages=100,": f"max_pages=100, settings={FULL_SPEED},"})
    monkeypatch.chdir(site.folder)
    names = {}
    exec("\n".join(guide.blocks("python")), names)
    printed = capsys.readouterr().out.splitlines()
    assert printed[0].startswith(f"{site.url(THREADING)} Threads and asyncio")
    assert site.url(f"{THREADING}#blocking") in printed
    assert printed[-1] == "Tides High water is at noon."
    assert list(names["table"].url) == [one["url"] for one in read_json_lines(site.folder / "pages.jsonl")]


def test_site_spider(follow, site):
    story = '<h1 class="headline">A new pier</h1><a class="tag">harbour</a><a class="tag">works</a>'
    site.pages = {"/news/": page("news", "/news/17", "/about"), "/news/17": page("pier", body=story)}
    guide = follow("site-spider")
    guide.run("genspider")
    assert "GazetteSpider" in (site.folder / "gazette.py").read_text("utf-8")
    (site.folder / "gazette.py").write_text(*guide.blocks("python"))
    assert "A new pier" in guide.run("parse")
    guide.run("runspider")
    [kept] = read_json_lines(site.folder / "stories.jsonl")
    assert (kept["title"], kept["tags"]) == ("A new pier", ["harbour", "works"])
    assert "allow" in guide.run("why")


def test_database(follow, site):
    titles = {f"/news/{number}": f"Story number {number} from the harbour" for number in range(1, 7)}
    rows = "".join(f'<li><h2><a href="{path}">{title}</a></h2>{prose(title, 1)}</li>' for path, title in titles.items())
    site.pages = {path: page(path, title=title) for path, title in titles.items()}
    site.pages["/news/"] = f'<title>News</title><body><main><ul class="stories">{rows}</ul></main></body>'
    guide = follow("database")
    guide.run("task")
    assert guide.run("task").count("Record ") == 5
    guide.run("crawl")
    with closing(sqlite3.connect(site.folder / "news.db")) as database:
        stored = database.execute("SELECT * FROM records").fetchall()
    assert len(stored) == len(titles) and all(mark(path) in str(stored) for path in titles)
    assert "Wrote 6 records" in guide.run("task")


def test_many_machines(follow, site, postgresql_url):
    for host in (0, 1):
        site.pages["/" if host == 0 else (host, "/")] = page(host, title=f"A comet in telescope {host}")
    replaced = {"https://example.net": site.url("", 1), "postgresql://spider@db.example.org/sky": postgresql_url}
    guides = [follow("many-machines", replaced) for _ in range(2)]
    with ThreadPoolExecutor() as machines:
        list(machines.map(lambda guide: guide.run("crawl"), guides))
    assert site.paths(0) == site.paths(1) == ["/"]
    guides[1].commands_left.clear()  # the second machine only crawls
    assert site.url("/", 1) in guides[0].run("search")
    guides[0].run("export")
    assert len(read_json_lines(site.folder / "pages.jsonl")) == 2
