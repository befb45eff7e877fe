import copy
import sqlite3
import sys
from contextlib import closing, suppress

import pytest

from tests.filling import put
from tests.tasks.shop import list_page
from topicspider.store import open_store
from topicspider.store.frontier.urls import DONE, QUEUED
from topicspider.store.tasks.inputs import FILTER, Input
from topicspider.tasks.publishing.outbox import publish_waiting
from topicspider.tasks.run import rounds
from topicspider.tasks.run.files import FileStore
from topicspider.tasks.run.reading import TaskReader, TaskReply
from topicspider.tasks.spec.model import Cascade, Filter, Key, Locator, Paging, Task, TaskDatabase
from topicspider.wording.reasons import Reason

START = "https://example.org/list/0"
LIST = Filter(
    "list",
    (Key("url", Locator(css="li a")), Key("price", Locator(css="li b"))),
    (START,),
    paging=Paging(Locator(css="a.next")),
)
BODY = Key("body", Locator(css="p"), "html", cascade=Cascade(("images",), Paging(Locator(css="a.next"))))
SHOP = Task("shop", (LIST, Filter("item", (BODY,), source="list.url", limit=1)))
HEADING = (Key("title", Locator(css="h1")),)


class Worker:
    def __init__(self, store, task, folder):
        self.store, self.reader, self.files = store, TaskReader([task]), FileStore(folder / "files")
        rounds.begin(store, task)

    def read(self, url, content="", content_type="text/html", **more):
        return self.reader.read(self.store, TaskReply(url, content.encode(), content_type, **more), self.files)

    def write(self, findings, is_kept=False):
        with self.store.db.transaction():
            row = self.store.frontier.get(self.store.frontier.queue(findings.url))
            row.state = DONE
            self.store.frontier.save([row])
            rounds.write(self.store, findings, row.id, is_kept)

    def is_queued(self, url):
        return self.store.frontier.find(url).state == QUEUED

    def found(self):
        return [record.found for record in self.store.tasks.records.each()]

    def tables(self):
        self.store.db.execute("UPDATE task_records SET seen_at = 0")
        return [
            self.store.db.rows(f"SELECT * FROM {name} ORDER BY id") for name in ("task_inputs", "task_records", "urls")
        ]


@pytest.fixture
def store(out, tmp_path):
    with open_store(out if "://" in out else tmp_path / out, create=True) as opened:
        yield opened


def test_writing_again_after_a_rollback_gives_the_same(store, tmp_path):
    worker = Worker(store, SHOP, tmp_path)
    for url, reply in {
        START: {"content": list_page(0, 1, 2, following=1)},
        "https://example.org/item/0": {"content": '<p>One <img src="/a.png"></p><a class="next" href="/more">2</a>'},
        "https://example.org/more": {"content": "<p>Two</p>"},
        "https://example.org/a.png": {"content": "picture", "content_type": "image/png"},
        "https://example.org/item/1": {"problem": Reason("timed_out"), "may_pass": True},
        "https://example.org/item/2": {"target": "https://example.org/new", "is_permanent": True},
    }.items():
        before, findings = worker.tables(), worker.read(url, **reply)
        unwritten = copy.deepcopy(findings)
        with suppress(ConnectionError), store.db.transaction():
            worker.write(findings)
            first_try = worker.tables()
            raise ConnectionError
        assert worker.tables() == before != first_try
        worker.write(findings)
        assert worker.tables() == first_try
        assert findings == unwritten
    assert [one.url for one in store.tasks.inputs.pending("shop")] == [
        "https://example.org/new",
        "https://example.org/list/1",
    ]
    assert store.tasks.inputs.failures("shop", 1)[0].problem.code == "timed_out"
    assert store.tasks.records.newest()[0].problem.code == "timed_out"


def test_an_input_that_comes_between_reading_and_writing_is_fetched_again(store, tmp_path):
    worker = Worker(store, SHOP, tmp_path)
    findings = worker.read(START, list_page(0))
    store.tasks.inputs.save(Input("shop", 1, FILTER, "item", START))
    worker.write(findings)
    assert worker.is_queued(START)
    worker.write(worker.read(START, "<p>Late</p>"))
    assert not worker.is_queued(START)
    assert worker.found()[-1] == {"body": "<p>Late</p>"}


@pytest.mark.parametrize("reply", [{"is_unchanged": True}, {"is_raw": False}])
def test_a_reply_that_was_asked_for_without_the_input_is_fetched_again(store, tmp_path, reply):
    worker = Worker(store, SHOP, tmp_path)
    worker.write(worker.read(START, **reply))
    assert worker.is_queued(START) and store.tasks.inputs.pending("shop")


def test_a_child_on_the_same_page_costs_no_second_fetch(store, tmp_path):
    own = Filter("own", (Key("url", Locator(field="url")),), (START,))
    worker = Worker(store, Task("t", (own, Filter("child", HEADING, source="own.url"))), tmp_path)
    worker.write(worker.read(START, "<h1>Rope</h1>"))
    assert worker.found() == [{"url": START}, {"title": "Rope"}]
    assert not worker.is_queued(START)


@pytest.mark.parametrize("is_kept", [True, False])
def test_only_a_page_that_ends_up_kept_feeds_filters(store, tmp_path, is_kept):
    worker = Worker(store, Task("t", (Filter("child", HEADING, source="page.url"),)), tmp_path)
    worker.write(worker.read(START, "<h1>Rope</h1>", may_be_kept=True), is_kept)
    assert worker.found() == ([{"url": START}, {"title": "Rope"}] if is_kept else [])
    assert not worker.is_queued(START)


def test_a_file_that_is_too_large_names_its_own_limit(store, tmp_path):
    worker = Worker(store, SHOP, tmp_path)
    store.tasks.inputs.save(Input("shop", 1, "images", "item", START, key="body"))
    findings = worker.read(START, problem=Reason("too_large", megabytes=100))
    assert [one.problem.code for one in findings.by_purpose.values()] == ["too_large", "file_too_large"]


class LockTaker:
    """A user's class that fails unless the crawl's write lock is free."""

    path, calls = None, None

    def __init__(self, database=None):
        self.take_lock("made")

    def read(self, page):
        self.take_lock("read")
        yield {"title": "Rope"}

    def publish(self, values):
        self.take_lock("publish")

    def take_lock(self, call):
        with closing(sqlite3.connect(self.path, timeout=0)) as other:
            other.execute("BEGIN IMMEDIATE")
        self.calls.append(call)


def test_users_classes_run_once_and_with_no_transaction_open(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(LockTaker, "path", tmp_path / "crawl.db")
    monkeypatch.setattr(LockTaker, "calls", [])
    name = f"{__name__}.LockTaker"
    task = Task("t", (Filter("own", HEADING, (START,), class_name=name),), database=TaskDatabase(class_name=name))
    with open_store(tmp_path, create=True) as store:
        worker = Worker(store, task, tmp_path)
        findings = worker.read(START, "<p></p>")
        with suppress(ConnectionError), store.db.transaction():
            worker.write(findings)
            raise ConnectionError
        worker.write(findings)
        assert len(publish_waiting(store.tasks, task).published) == 1
    assert LockTaker.calls == ["made", "read", "made", "publish"]


def test_a_page_that_is_judged_kept_later_feeds_filters_in_the_next_run(store, tmp_path):
    put(store, START)
    worker = Worker(store, Task("t", (Filter("child", HEADING, source="page.url"),)), tmp_path)
    assert worker.is_queued(START)
    worker.write(worker.read(START, "<h1>Rope</h1>"))
    assert worker.found() == [{"url": START}, {"title": "Rope"}]
