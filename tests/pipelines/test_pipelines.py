"""The pipelines in this process, from a response to the store."""

import copy
import dataclasses
import sqlite3
from contextlib import contextmanager

import pytest
from scrapy import signals
from scrapy.exceptions import DropItem

from tests.bench import HOME, call
from tests.support import mark, page, prose
from topicspider.analysis.body.cropping import rules_for
from topicspider.errors import ConnectionLost
from topicspider.items import PageItem
from topicspider.middlewares.spider.outlinks import FollowedLinks
from topicspider.pipelines.chain import PipelineChain
from topicspider.pipelines.publish import PublishPipeline
from topicspider.spiders.site import SiteSpider

NEXT = '<div class="pager"><a rel="next" href="/story_2.html">Next page</a></div>'
EVERY_VERDICT = [
    ("/", page("home", "/new", "http://[bad", title="Comet"), {}),
    ("/print", page("home", title="Comet"), {}),
    ("/story.html", page(1, title="Comet story", body=NEXT), {}),
    ("/story_2.html", page(2, title="Comet story"), {}),
    ("/other", page("other"), {}),
    ("/old", "", {"status": 301, "Location": "/target"}),
    ("/loop", "", {"status": 302, "Location": "/loop"}),
    ("/empty", "<title>Nothing</title>", {}),
    ("/missing", "", {"status": 404}),
    ("/", "<title>Comet</title><p>Back soon.", {}),
    ("/busy", "", {"status": 503}),
]


class Line:
    """The default pipelines of a bench, with any of a user's among them."""

    def __init__(self, bench, pipelines=None, **options):
        self.bench = bench(settings={"ITEM_PIPELINES": pipelines or {}}, **options)
        self.chain = self.bench.build(PipelineChain)
        call(self.chain.open_spider_async)

    def send(self, path, body, **options):
        response = self.bench.respond(path, body, **options)
        item = self.bench.build(FollowedLinks).get_processed_item(self.bench.spider.read(response), response)
        try:
            call(self.chain.process_item_async, item)
        except DropItem as error:
            self.bench.crawler.signals.send_catch_log(signals.item_dropped, item=item, exception=error)
        return item


def pipeline(process):
    return type("Own", (), {"process_item": lambda self, item: process(item)})


@pytest.fixture(autouse=True)
def asyncio_reactor(monkeypatch):
    """Scrapy asks whether it may use asyncio, which it learns from the reactor that these tests do without."""
    monkeypatch.setattr("scrapy.pipelines.is_asyncio_available", lambda: True)


def test_body_relevance_and_duplicates(bench):
    line = Line(bench, keywords="comet", threshold=None)
    kept, copied, other = (line.send(path, body) for path, body, _ in (EVERY_VERDICT[n] for n in (0, 1, 4)))
    assert (kept.verdict, kept.title, kept.matched, mark("home") in kept.text) == ("kept", "Comet", ["comet"], True)
    assert (copied.verdict, copied.same_as) == ("duplicate", f"{HOME}/")
    assert (other.verdict, other.reason.code) == ("irrelevant", "irrelevant_score")


def test_a_site_keeps_only_what_matches(bench):
    line = Line(bench, spider=type("Own", (SiteSpider,), {"name": "own", "keep": "/news/"}))
    assert [line.send(path, page(path)).verdict for path in ("/news/1", "/about")] == ["kept", "skipped"]


def test_a_crop_rule_applies_to_pages_as_they_come(bench):
    line, notice = Line(bench), f'<p class="plug">{mark("plug")}</p>'
    first = line.send("/1", page(1, body=notice))
    document, blocks = first.visit.document, set(first.visit.body.blocks)
    line.bench.store.crop_rules.add(first.url, rules_for(document, blocks, blocks - {max(blocks)}))
    assert mark("plug") in first.text
    assert mark("plug") not in line.send("/2", page(2, body=notice)).text


def test_links_are_ranked_and_the_link_map_is_written(bench):
    line = Line(bench, keywords="comet")
    line.send("/", f'{prose(1)}<a href="/a">the bright comet</a> <a href="/b">ferry times</a>')
    assert [row.url for row in line.bench.store.frontier.head(2)] == [f"{HOME}/a", f"{HOME}/b"]
    call(line.chain.close_spider_async)
    assert f"{HOME}/\t{HOME}/b" in (line.bench.store.folder / "linkmap.txt").read_text()


def test_kept_pages_are_published(bench, tmp_path):
    one = bench(publish=f"sqlite:///{tmp_path}/out.db")
    item = one.read("/")
    item.text = "Some words."
    one.run.commit(item)

    async def publish(publisher):
        await publisher.open_spider()
        await publisher.close_spider()

    call(publish, one.build(PublishPipeline))
    assert sqlite3.connect(tmp_path / "out.db").execute("SELECT text FROM pages").fetchall() == [("Some words.",)]


@pytest.mark.parametrize(
    "change",
    [
        lambda item: dataclasses.replace(item, author="Copied"),
        lambda item: dataclasses.asdict(item) | {"author": "Copied"},
        lambda item: PageItem(**dataclasses.asdict(copy.deepcopy(item)) | {"author": "Copied"}),
        lambda item: setattr(item, "author", "Copied"),  # and forgets to return it
    ],
)
def test_a_pipeline_may_return_a_copy(bench, change):
    line = Line(bench, {pipeline(change): 300})
    line.send("/", page("home", "/next"))
    assert (line.bench.record("/")["author"], line.bench.scheduler.next_request().url) == ("Copied", f"{HOME}/next")


def test_a_users_reason_is_kept_in_its_own_words(bench):
    line = Line(bench, {pipeline(lambda item: item.decide("irrelevant", "too {old}")): 300})
    line.send("/", page("home"))
    assert (line.bench.record("/")["reason"], line.bench.record("/")["reason"].code) == ("too {old}", "other")


def test_a_late_pipeline_gets_a_whole_article_once_before_it_is_closed_even_after_a_crash(bench):
    seen = []
    late = type(
        "Late", (pipeline(lambda item: seen.append(item["text"])),), {"close_spider": lambda _: seen.append("")}
    )
    line = Line(bench, {late: 900})
    for path, body, _ in EVERY_VERDICT[2:4]:
        line.send(path, body)
    line.bench.run.end()  # as if it was killed: no pipeline is closed
    for _ in range(2):
        line = Line(bench, {late: 900})
        call(line.chain.close_spider_async)
        line.bench.run.end()
    assert [(mark(1) in text, mark(2) in text) for text in seen] == [(True, True), (False, False), (False, False)]


def test_a_pipeline_that_drops_what_has_no_text_does_not_stop_redirects(bench):
    def drop(item):
        raise DropItem("no text")

    line = Line(bench, {pipeline(drop): 300})
    assert line.send("/old", "", status=301, Location="/new").verdict == "redirect"
    assert line.send("/page", page("page")).reason == "dropped by a pipeline: no text"
    assert line.bench.store.frontier.find(f"{HOME}/new")


def test_users_code_runs_outside_the_transaction(bench):
    line = Line(bench, {pipeline(lambda item: item): 300})
    locked = []
    line.bench.run.deciders.append(lambda item, outcome: locked.append(db._connection.in_transaction) or outcome)
    db = line.bench.store.db
    line.send("/", page("home"))
    assert locked == [False]


def crawl_every_verdict(line, around_commit):
    store = line.bench.store
    armed = []
    line.bench.run.deciders.append(lambda item, outcome: outcome.with_write(lambda *_: armed.append(True)))
    with around_commit(line.bench.run.committer.store.db, armed):
        items = [line.send(path, body, **options) for path, body, options in EVERY_VERDICT]
    assert all(item.visit.receipt for item in items)
    records = [
        {name: value for name, value in record.items() if not name.endswith("_at")}
        for record in store.pages.records(kept_only=False)
    ]
    tables = [
        store.db.rows(f"SELECT * FROM {table} ORDER BY 1, 2") for table in ("edges", "families", "parts", "leases")
    ]
    return [(item.verdict, item.reason, item.same_as) for item in items], records, tables


@contextmanager
def calm(db, armed):
    yield


def at_each_commit(trouble):
    """Calls `trouble(commit)` in place of the first try at each page's COMMIT."""

    @contextmanager
    def around(db, armed):
        name, is_repeat = "_run" if db.is_remote else "execute", False  # a server gets several statements at once
        send = getattr(db, name)

        def troubled(sql, *values):
            nonlocal is_repeat
            if (sql[-1].sql if db.is_remote else sql) != "COMMIT" or not armed:
                return send(sql, *values)
            armed.clear()
            if is_repeat:
                answer = send(sql)  # after a conflict, the next try is a repeat too
                is_repeat = False
                return answer
            is_repeat = not trouble.commits
            return trouble(lambda: send(sql))

        setattr(db, name, troubled)
        yield
        delattr(db, name)

    return around


@pytest.fixture
def expected(bench, tmp_path):
    result = crawl_every_verdict(Line(bench, keywords="comet", threshold=None, out=tmp_path / "calm"), calm)
    verdicts = {"kept", "duplicate", "merged", "irrelevant", "redirect", "failed", "skipped"}
    assert {record["verdict"] for record in result[1]} == verdicts
    return result


def test_every_verdict_is_the_same_after_a_rollback(bench, out, expected):
    def roll_back(commit):
        raise ConnectionLost("gone")

    roll_back.commits = False
    line = Line(bench, keywords="comet", threshold=None, out=out)
    assert crawl_every_verdict(line, at_each_commit(roll_back)) == expected


@pytest.mark.parametrize("commits", [False, True], ids=["before the commit", "before its answer"])
def test_every_verdict_is_the_same_after_postgresql_restarts(
    bench, postgresql_server, postgresql_url, expected, commits
):
    def restart(commit):
        if commits:
            commit()
        postgresql_server.restart()
        commit()  # finds the connection dead

    restart.commits = commits
    line = Line(bench, keywords="comet", threshold=None, out=postgresql_url)
    assert crawl_every_verdict(line, at_each_commit(restart)) == expected


def test_no_reply_is_stored_of_a_noindex_error_page_and_no_header_with_a_session_id(bench):
    line = Line(bench)
    line.send("/private", page("private", head='<meta name="robots" content="noindex">'), status=403)
    line.send("/missing", page("missing"), status=404)
    line.send("/", page("home"), Content_Location="/;jsessionid=a1b2", Link="</2?PHPSESSID=a1b2>", Vary="Accept")
    store = line.bench.store
    private, [missing], [home] = (
        store.replies.versions(line.bench.record(path)["id"]) for path in ("/private", "/missing", "/")
    )
    assert not private and missing.status == 404
    assert [name for name, _ in store.replies.sent(home).headers] == ["Content-Type", "Vary"]
