"""Tasks, their records, and the libraries."""

import json
import sqlite3
from contextlib import closing

from tests.support import Reply, page, redirect, wait_until
from tests.topics.discovery.standins import SearxngStandIn, serving
from topicspider.analysis.relevance.keywords import Keyword, read_keywords
from topicspider.analysis.urls.lists import read_list
from topicspider.tasks.spec.loader import load_tasks

NEWS = """<task><!-- by hand --><id>news</id><filters><filter><id>item</id><in>{}</in><row><css>li</css></row><keys>
<key><id>title</id><css>b</css></key><key><id>body</id><css>p</css><cascade><attachments/></cascade></key>
</keys></filter></filters></task>"""


def settle(visitor, task, **typed):
    return visitor.post(f"/tasks/{task}", visitor.get(f"/tasks/{task}").fields("form.card") | typed)


def write_news(visitor, site):
    items = (f"<li><b>{name}</b><p>See <a href='/{name}.pdf'>it</a></p></li>" for name in ("tides", "winds", "fog"))
    site.pages = {"/": f"<ul>{''.join(items)}</ul>", "/tides.pdf": Reply(b"%PDF-1.4", type="application/pdf")}
    (visitor.folder / "tasks").mkdir()
    (visitor.folder / "tasks/news.xml").write_text(NEWS.format(site.url()))


def test_held_records_are_edited_associated_and_published(visitor, site):
    write_news(visitor, site)
    settle(visitor, "news", database="news.db", review=1)
    assert "by hand" in (visitor.folder / "tasks/news.xml.bak").read_text()
    visitor.post("/tasks/news/run")
    assert visitor.wait("news").outcome == "finished"
    listed = visitor.get("/crawls/news/")
    links = {link.css("::text").get(): link.attrib["href"] for link in listed.css(".results h2 a")}
    ids = {title: link.rpartition("/")[2] for title, link in links.items()}

    stale = visitor.get(f"{links['tides']}/edit").fields("form.card")
    visitor.post(f"{links['tides']}/edit", stale | {"field.item.title": "Spring tides"})
    assert "Someone else" in visitor.post(f"{links['tides']}/edit", stale | {"field.item.title": "Neap"}).problem
    visitor.post(f"{links['tides']}/delete", version=1)
    assert visitor.post(f"{links['tides']}/undo", version=2).texts("h1") == ["Spring tides"]

    for title in ("tides", "winds"):
        offers = visitor.get(f"/crawls/news/associates/record/{ids[title]}")
        visitor.post(offers.path, offers.fields(".rows form"))
    offers = visitor.get(f"/crawls/news/associates/record/{ids['tides']}", q="fog")
    visitor.post(offers.path, offers.fields(".rows form"))
    check = visitor.post("/crawls/news/publish/check", kind="record", id=[ids["tides"], ids["winds"]])
    assert check.texts("#troubles .pill") == ["Not published", "Missing"]
    assert "winds.pdf" in check.texts("#troubles .thing")[1]

    check = visitor.post("/crawls/news/publish/check", kind="record", id=ids["tides"])
    assert visitor.post("/crawls/news/publish", check.fields("main > form")).texts(".empty h2") == ["2 published"]
    with closing(sqlite3.connect(visitor.folder / "tasks/news.db")) as database:
        rows = dict(database.execute("SELECT title, associates FROM records"))
    assert rows.keys() == {"Spring tides", "fog"} and site.url("/tides.pdf") in json.loads(rows["Spring tides"])
    assert visitor.get("/crawls/news/records").texts(".results h2") == ["winds"]


def test_a_schedule_is_checked_and_the_timetable_keeps_it(visitor, site):
    write_news(visitor, site)
    stale = visitor.get("/tasks/news").fields("form.card")
    refused = settle(visitor, "news", schedule="cron", cron="61 * * * *")
    assert "bad minute" in refused.problem and refused.fields("form.card")["cron"] == ["61 * * * *"]
    assert "The timetable is off" in settle(visitor, "news", schedule="minutes", minutes="90").reply.text
    assert "Someone else" in visitor.post("/tasks/news", stale).problem
    assert load_tasks(visitor.folder / "tasks/news.xml")[0].autotime == "90"
    visitor.post("/tasks/.timetable", on=1)
    wait_until(lambda: visitor.get("/tasks/news").texts("#runs .pill") == ["Finished"])
    assert "The timetable is off" in visitor.post("/tasks/.timetable").reply.text


def test_suggested_rules_are_saved_and_changed_later(visitor, site):
    rows = "".join(
        f"<li class='post'><a href='/post/{n}'>The harbour in its year number {n}</a></li>" for n in range(6)
    )
    site.pages = {"/": f"<ul>{rows}</ul>", "*": lambda hit: page(hit.path)}
    draft = visitor.post("/rules/", url=site.url(), suggest=1)
    assert len(draft.css("#preview tbody tr")) == 6
    visitor.post(draft.path, action="save", name="Harbour News")
    settle(visitor, "harbour-news", database="news.db")
    draft = visitor.post("/rules/of/harbour-news")
    visitor.post(draft.path, action="remove:title")
    visitor.post(draft.path, action="save")
    [task] = load_tasks(visitor.folder / "tasks/harbour-news.xml")
    assert [key.id for key in task.filter("list").keys] == ["url"]
    assert (task.database.table, task.hashcode) == ("records", ("list.url",))
    assert visitor.post("/tasks/harbour-news/delete").texts(".empty h2") == ["No tasks yet"]


def test_keywords_are_weighed_and_suggested(visitor, site):
    sentence = "<p>The perihelion of a comet lies near the sun, and at perihelion it is bright.</p>"
    site.pages = {"/": page("home", body=sentence * 9)}
    form = visitor.post("/keywords/", name="Sky", keywords="comet，彗星, old").fields("form.split")
    form |= {"keyword": ["comet", "彗星", ""], "weight": ["2,5", "heavy", "1"], "role": ["required", "", ""]}
    refused = visitor.post("/keywords/sky", form)
    assert "'heavy' is not a number" in refused.problem and refused.fields("form.split")["weight"][0] == "2,5"
    form["weight"][1] = ""
    offers = visitor.post("/keywords/sky", form, suggest=1, examples=site.url()).css("[name=accept]::attr(value)")
    [offer] = [one for one in offers.getall() if one.rpartition(" ")[0] == "perihelion"]
    visitor.post("/keywords/sky", form, accept=offer, more="-football")
    saved = read_keywords(str(visitor.folder / "keywords/sky.txt"))
    assert saved[:2] == [Keyword("comet", 2.5, required=True), Keyword("彗星")]
    assert [str(one) for one in saved[2:]] == ["perihelion", "-football"]


def test_a_list_is_filled_by_hand_and_by_search_and_becomes_a_task(visitor, site):
    site.pages = {"*": lambda hit: page(hit.path, title="Comet news", body="<p>A comet, and another comet.</p>")}
    visitor.post("/lists/", name="Sky sites", urls=f"{site.url('/a')}\n{site.url('/gone')}")
    with serving(SearxngStandIn(lambda query: [site.url("/a"), site.url("/b,c")])) as engine:
        found = visitor.post("/lists/Sky sites/search", words="comet", engine="searxng", searxng=engine.url)
    visitor.post("/lists/Sky sites/add", found.fields("form.card"))
    visitor.post("/lists/Sky sites/remove", url_to_drop=site.url("/gone"))
    assert read_list("Sky sites", visitor.folder) == [site.url("/a"), site.url("/b,c")]
    assert visitor.post("/lists/Sky sites/task", keywords="comet").path == "/tasks/sky-sites"
    visitor.post("/tasks/sky-sites/run")
    assert visitor.wait("sky-sites").outcome == "finished"
    assert visitor.get("/crawls/sky-sites/").texts(".results h2") == ["Comet news"] * 2


def test_a_crawl_that_fails_says_why_and_can_be_continued(visitor, site):
    site.pages = {"/": Reply("busy", 404)}
    refused = visitor.post("/crawls/new", keywords="notes", seeds=site.url(), max_pages="many")
    assert "not a whole number" in refused.problem and refused.fields("form.card")["seeds"] == [site.url()]
    visitor.post("/crawls/new", keywords="notes", seeds=site.url())
    assert visitor.wait("notes").outcome == "failed"
    assert "No starting address could be read" in visitor.get("/crawls/notes/progress").problem
    site.pages = {"/": page("home")}
    visitor.post("/crawls/notes/continue", revisit="0s")
    assert visitor.wait("notes").outcome == "finished"
    assert visitor.get("/crawls/notes/").texts(".results h2")


def test_try_again_fetches_the_failed_pages_alone(visitor, site):
    site.pages = {"/": page("home", "/late")}
    visitor.post("/crawls/new", keywords="notes", seeds=site.url())
    visitor.wait("notes")
    site.pages = {"/": page("changed", title="Other notes"), "/late": page("late", title="Late notes")}
    progress = visitor.get("/crawls/notes/progress")
    assert "failed" in progress.css("select[name=retry] option::attr(value)").getall()
    visitor.post("/crawls/notes/continue", progress.fields("form.onward"), retry="failed")
    assert visitor.wait("notes").outcome == "finished"
    assert sorted(visitor.get("/crawls/notes/").texts(".results h2")) == ["Late notes", "Notes on home"]


def test_a_crawl_behind_a_login_asks_for_the_password_again_and_never_stores_it(visitor, site):
    form = "<form method=post action=/login><input name=user><input type=password name=word></form>"

    def log_in(hit):
        return redirect("/", Set_Cookie="member=yes") if b"word=open-sesame" in hit.body else form

    def inside(hit):
        return page(hit.path, "/second") if "member=yes" in hit.headers.get("Cookie", "") else redirect("/login")

    site.pages = {"/login": log_in, "*": inside}
    account = {"login": site.url("/login"), "username": "ann", "password": "open-sesame"}
    visitor.post("/crawls/new", account, keywords="notes", seeds=site.url(), max_pages=1)
    assert visitor.wait("notes").outcome == "finished"
    onward = visitor.get("/crawls/notes/progress").fields("form.onward")
    assert (onward["max_pages"], onward["password"]) == (["1"], [""])
    visitor.post("/crawls/notes/continue", onward, password="open-sesame")
    assert visitor.wait("notes").outcome == "finished"
    assert len(visitor.get("/crawls/notes/").css(".results li")) == 2
    assert not any(b"open-sesame" in file.read_bytes() for file in visitor.folder.rglob("*") if file.is_file())


def test_a_blank_password_is_refused_lest_the_consoles_own_be_sent(visitor, site):
    write_news(visitor, site)
    assert "needs a user name" in settle(visitor, "news", login=site.url("/in"), username="ann", password=" ").problem
    assert load_tasks(visitor.folder / "tasks/news.xml")[0].login is None


def test_a_crawl_is_not_continued_without_arguments_that_are_not_stored(visitor, site):
    site.pages = {"/": page("home", "/second"), "/second": page("second")}
    site.crawl(out=visitor.folder / "crawls/notes", max_pages=1, publish="sqlite:///pages.db")
    assert "used publish" in visitor.post("/crawls/notes/continue").css("main").get()
    assert site.paths() == ["/"]
