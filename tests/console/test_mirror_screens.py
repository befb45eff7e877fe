"""The screens that keep a database true, in Chromium."""

import pytest

from tests.console.test_browser import follow, press, rows_of
from tests.filling import put
from tests.support import page
from topicspider.store import open_store

expect = pytest.importorskip("playwright.sync_api").expect

TASK = """<task><id>news</id><autotime>60</autotime><filters>
<filter><id>list</id><in>{}</in><row><css>li</css></row>
<keys><key><id>url</id><css>a</css></key><key><id>age</id><css>i</css></key></keys></filter>
<filter><id>story</id><in>list.url</in><time>1</time><keys><key><id>title</id><css>h1</css></key></keys></filter>
</filters></task>"""


def test_a_pages_row_follows_its_edits_and_its_deletion_in_each_destination(serve, tab, home):
    with open_store(home / "sky", create=True) as store:
        halley, encke = put(store, "halley"), put(store, "encke")
    console = serve()
    tab.goto(console.printed)
    tab.goto(console.url(f"/crawls/sky/associates/page/{halley}?q=encke"))
    press(tab, "Associate")

    def titles():
        return [title for (title,) in rows_of(home / "tasks/first.db", "SELECT title FROM pages ORDER BY url")]

    def open_page(url_id, button):
        tab.goto(console.url(f"/crawls/sky/pages/{url_id}"))
        press(tab, button)

    open_page(halley, "Publish…")
    tab.get_by_label("Database", exact=True).fill("first.db")
    tab.get_by_label("Name of this destination").fill("Web site")
    press(tab, "Publish")
    expect(tab.get_by_role("heading", name="2 published")).to_be_visible()
    tab.reload()
    open_page(halley, "Publish…")
    expect(tab.locator(".notice.good")).to_contain_text("no associate is missing")
    tab.get_by_label("Publish to").select_option(label="Another database…")
    expect(tab.locator("#troubles")).to_contain_text("encke")
    tab.get_by_label("Publish to").select_option("web-site")
    tab.get_by_label("Send again").check()
    press(tab, "Publish")
    expect(tab.get_by_role("heading", name="1 updated")).to_be_visible()
    assert titles() == ["encke", "halley"]

    tab.goto(console.url(f"/crawls/sky/pages/{halley}/edit"))
    tab.get_by_label("Title").fill("Halley's comet")
    press(tab, "Save")
    expect(tab.locator("#copies")).to_contain_text("Web site Out of date")
    press(tab, "Bring it up to date…")
    press(tab, "Publish")
    expect(tab.get_by_role("heading", name="1 updated")).to_be_visible()
    open_page(encke, "Delete")
    press(tab, "Remove it from the database")
    expect(tab.locator(".notice.good")).to_have_text("1 was removed from the database.")
    assert titles() == ["Halley's comet"]

    press(tab, "Restore")
    (home / "tasks/first.db").unlink()
    open_page(encke, "Publish…")
    press(tab, "Publish")
    press(tab, "Fill it again…")
    press(tab, "Publish")
    expect(tab.get_by_role("heading", name="1 published")).to_be_visible()
    assert titles() == ["encke", "Halley's comet"]


def test_a_task_runs_with_what_was_typed_and_its_records_are_edited_whole(site, serve, tab, home):
    site.pages = {f"/{name}": page(name, title=name) for name in ("tides", "winds")}
    site.pages["/"] = "".join(f"<li><a href='{path}'>Read</a> <i>8 hours ago</i></li>" for path in site.pages)
    (home / "tasks").mkdir()
    (home / "tasks/news.xml").write_text(TASK.format(site.url()))
    console = serve()
    tab.goto(console.printed)
    tab.goto(console.url("/tasks/news"))
    expect(tab.locator("main")).not_to_contain_text("Next run")
    expect(tab.get_by_label("Cron line", exact=True)).to_be_hidden()
    tab.get_by_label("Database", exact=True).fill("news.db")
    tab.get_by_label("Table").fill("the order")
    press(tab, "Run now")
    expect(tab.locator("#notices")).to_contain_text("Table: ")
    expect(tab.get_by_label("Table")).to_have_attribute("aria-invalid", "true")
    tab.get_by_label("Table").fill("order")
    press(tab, "Run now")
    expect(tab.locator("#runs")).to_contain_text("2 records read, 2 newly published")

    follow(tab, "See the results")
    follow(tab, "tides")
    follow(tab, "Edit")
    tab.get_by_label("age").fill("at dawn")
    press(tab, "Save")
    follow(tab, "Records")  # which shows the one that is out of date
    tab.get_by_role("searchbox").fill("winds")
    press(tab, "Search")
    expect(tab.locator(".results .pill")).to_have_text("Published")
    follow(tab, "Out of date")
    expect(tab.locator("#results")).to_contain_text("Nothing found")
    follow(tab, "Records")
    follow(tab, "tides")
    press(tab, "Bring it up to date…")
    press(tab, "Publish")
    follow(tab, "Back to the list")
    follow(tab, "winds")
    press(tab, "Delete")
    press(tab, "Remove it from the database")
    expect(tab.locator(".notice.good")).to_be_visible()
    assert rows_of(home / "tasks/news.db", 'SELECT title, age FROM "order"') == [("tides", "at dawn")]
