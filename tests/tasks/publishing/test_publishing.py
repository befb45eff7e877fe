import csv

import pytest

from tests.support import mark, page, scrapy
from tests.tasks.shop import INSERT, Shop, example, list_page
from topicspider.store import open_store
from topicspider.store.review.associations import Associate
from topicspider.store.review.history import EditConflict, Subject
from topicspider.tasks.publishing.outbox import publish_pages, publish_records
from topicspider.tasks.review import edit_record, list_records
from topicspider.tasks.spec.loader import load_tasks

CREATE = "<sql>CREATE TABLE IF NOT EXISTS goods (url TEXT, price TEXT, title TEXT)</sql>"
REVIEW = ("<sqls>", "<review>true</review><sqls>")


def test_rows_wait_while_the_database_refuses_and_one_bad_row_blocks_no_other(site, any_database):
    shop = Shop(site, any_database, (CREATE, ""))
    assert "goods" in shop.run(fails=True).last_line
    any_database.sql("CREATE TABLE goods (url TEXT, price TEXT, title TEXT CHECK (title <> 'Oar'))")
    site.pages = {"/list/0": "<p>Sold out</p>"}
    assert shop.run().last_line.endswith("3 newly published, 1 refused.")
    assert shop.rows() == shop.wanted(0, 2, 3)


def test_no_secret_is_logged_or_stored_and_a_mended_file_is_used(site, sqlite_database, closed_port):
    closed = f"postgresql://me:hunter2@127.0.0.1:{closed_port}/shop</url><userpassword>${{env:SHOP}}</userpassword>"
    shop = Shop(site, None, ("sqlite:///collected.db</url>", closed))
    result = shop.run(fails=True, env={"SHOP": "hunter3"}, settings={"LOG_LEVEL": "DEBUG"})
    assert "cannot publish" in result.last_line and "hunter" not in result.log
    assert not any(b"hunter" in path.read_bytes() for path in result.out.rglob("*") if path.is_file())
    shop = Shop(site, sqlite_database)
    assert "4 newly published" in scrapy("publish", result.out).stdout
    assert shop.rows() == shop.wanted(0, 1, 2, 3)


def test_a_parent_goes_first_and_dependent_statements_run_together(site, sqlite_database):
    statements = """<sql>UPDATE goods SET title = ${item.title} WHERE url = ${list.url} AND price = ${list.price}</sql>
        <sql>DELETE FROM goods WHERE url = ${list.url}</sql>
        <sql>INSERT INTO goods VALUES (${list.url}, ${list.price}, NULL)</sql>"""
    shop = Shop(site, sqlite_database, (INSERT, statements))
    shop.run()
    site.pages["/list/0"] = list_page(0).replace("0.50", "0.75")
    shop.run()
    assert shop.rows() == [(site.url("/item/0"), "0.75", "Rope"), *shop.wanted(1, 2, 3)]


def test_a_crash_between_the_databases_repeats_that_one_record_with_a_warning(site, sqlite_database):
    dies = "import os\nclass Dies:\n def __init__(self, database): pass\n def publish(self, values):\n"
    dies += "  with open('sent', 'a') as file: print(values['list.price'], file=file)\n"
    dies += "  if len(open('sent').readlines()) == 2: os._exit(9)\n"
    (site.folder / "dying.py").write_text(dies)
    shop = Shop(site, sqlite_database, ("<sqls>", "<class>dying.Dies</class><sqls>"))
    shop.run(fails=True)
    assert "may now arrive twice" in shop.run().log
    sent = (site.folder / "sent").read_text().split()
    assert len(sent) == 5 and len(set(sent)) == 4 and sent[1] == sent[2]


def test_review_edit_publish_and_search(site, sqlite_database, out):
    shop = Shop(site, sqlite_database, REVIEW, out=out)
    del site.pages["/item/1"]
    assert "3 held for review" in shop.run().last_line
    [task] = load_tasks(shop.file)
    with shop.store() as store:
        [blank] = list_records(store, states=["incomplete"])
        [rope], [anchor] = list_records(store, query="ROPE 0.50"), list_records(store, query="船")
        assert (blank.missing, blank.error) == (["item.title"], "HTTP 404 Not Found")
        assert publish_records(store, task, [blank.id]).problems == {blank.id: "it lacks item.title"}
        assert edit_record(store, task, blank.id, {"title": "Oar"}, version=0).state == "held"
        edit_record(store, task, rope.id, {"item.title": "=Best rope"}, version=0)
        with pytest.raises(EditConflict):
            edit_record(store, task, rope.id, {"title": "Other rope"}, version=0)
        edit_record(store, task, anchor.id, {}, version=0, deleted=True)
        assert publish_records(store, task, [blank.id, anchor.id]).published == [blank.id]
    site.pages["/item/0"] = page(0, title="Rope, new")
    shop.run()
    assert scrapy("publish", out, "--held").returncode == 0
    assert shop.rows() == [(site.url("/item/0"), "0.50", "=Best rope"), *shop.wanted(1, 2)]
    with shop.store() as store:
        assert [record.url for record in list_records(store, states=["published"], query="best")] == [
            site.url("/item/0")
        ]
        assert not list_records(store, states=["published"], query="船") and not list_records(
            store, states=["published"], query="%"
        )
    scrapy("task", "records", out, "--state", "published", "-O", site.folder / "records.csv")
    with (site.folder / "records.csv").open(encoding="utf-8-sig") as file:
        assert "'=Best rope" in [row["item.title"] for row in csv.DictReader(file)]


@pytest.fixture
def sky(site):
    about = "<p>A comet has a long tail. The comet was seen through a telescope, and the telescope followed it.</p>"
    site.pages = {"/": page(0, "/1", "/2", "/print/1"), "/2": page(2)}
    site.pages |= {path: page(path, title=f"A comet {path}", body=about * 2) for path in ("/1", "/3", "/print/1")}


def test_a_task_can_be_a_topic_crawl_whose_filters_read_the_kept_pages(site, sqlite_database, sky):
    heading = "<filter><id>h</id><in>page.url</in><keys><key><id>text</id><css>h1</css></key></keys></filter>"
    file = example(
        site, "comets.xml", ("<database>", f"<filters>{heading}</filters><database>"), ("page.title", "h.text")
    )
    site.crawl(spider="task", file=file)
    site.pages["/"] = page(0, "/1", "/3")
    site.crawl(spider="task", file=file)
    rows = sqlite_database.sql("SELECT * FROM pages")
    assert [row[:3] for row in rows] == [(site.url(path), f"A comet {path}", None) for path in ("/1", "/3")]
    assert mark("/1") in rows[0][3] and site.paths().count("/1") == 2  # each run revisits it, and its filter adds none


def test_a_topic_crawl_publishes_its_kept_pages(site, sqlite_database, sky):
    for _ in range(2):
        site.crawl(keywords="comet", deny="print", publish=example(site, "comets.xml"))
    assert sqlite_database.sql("SELECT url FROM pages") == [(site.url("/1"),)]


def test_a_database_url_is_enough_for_kept_pages(site, any_database, sky):
    out = site.crawl(keywords="comet", deny="print").out
    for _ in range(2):
        assert scrapy("publish", out, any_database.typed_url).returncode == 0
    assert any_database.sql("SELECT title, matched FROM pages WHERE score > 0") == [("A comet /1", "comet")]


def test_another_database_starts_empty_and_a_dropped_record_stays_out(site, sqlite_database):
    shop = Shop(site, None, ("collected.db", "first.db"), REVIEW)
    out = shop.run().out
    with shop.store() as store:
        [rope] = list_records(store, query="rope")
    assert scrapy("publish", out, "--drop", rope.id).returncode == 0
    assert "3 newly published" in scrapy("publish", out, "--held").stdout
    shop = Shop(site, sqlite_database)
    shop.run()
    assert shop.rows() == shop.wanted(1, 2, 3)


def test_chosen_pages_are_published_with_their_edits(site, sqlite_database, sky, out):
    site.pages["/"] = page(0, "/1", "/2", "/3")
    site.crawl(keywords="comet", out=out)
    [task] = load_tasks(file := example(site, "comets.xml", ("page.author", "page.associates")))
    with open_store(out) as crawl:
        crawl.associations(Subject("page", site.url("/1"))).add(Associate("", "page", "k", "", site.url("/3")))
        crawl.db.upsert("edits", "url_id", {"url_id": crawl.frontier.find(site.url("/1")).id, "title": "Edited"})
        outcome = publish_pages(crawl.tasks, task, [site.url("/1"), site.url("/2")])
    assert list(outcome.problems.values()) == ["it was deleted, or is not kept"]
    assert sqlite_database.sql("SELECT title, author FROM pages") == [("Edited", f'["{site.url("/3")}"]')]
    assert scrapy("publish", out, file).returncode == 0
    assert sqlite_database.sql("SELECT title FROM pages") == [("A comet /3",), ("Edited",)]
