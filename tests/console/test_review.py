"""Lists, labels, edits, crops and publishing of pages, on both kinds of store."""

import sqlite3
from contextlib import closing

from tests.console.visitor import Visitor
from tests.filling import put
from tests.support import mark, page, scrapy
from topicspider.analysis.relevance.keywords import Keyword
from topicspider.results.exports import FORMATS
from topicspider.search import search
from topicspider.store import open_store
from topicspider.tasks.publishing.outbox import publish_waiting
from topicspider.tasks.publishing.sources import page_task
from topicspider.topics.topic import Topic

COMETS = "<p>A comet has a tail of dust. We watched the comet all night, and drew the comet in the morning.</p>"
PLUG = "<p class='plug'>Readers who enjoy such stories of the {} can have our weekly letter sent to their homes.</p>"


def titles(screen):
    return screen.texts(".results h2")


def edit_form(visitor, url_id):
    return visitor.get(f"pages/{url_id}/edit").fields("form.card")


def crop(visitor, url_id, words, **more):
    """Clicks the block that has `words`, and saves."""
    screen = visitor.get(f"pages/{url_id}/crop")
    [block] = [one.css("input").attrib["value"] for one in screen.css(".block") if words in one.get()]
    form = screen.fields("#crop")
    return visitor.post(f"pages/{url_id}/crop", form, block=list(set(form["block"]) ^ {block}), **more)


def test_lists_are_best_first_and_filter_by_verdict_site_and_keyword(reviewer, store):
    put(store, "low", score=1, matched=["comet", "100%"])
    high = put(store, "high", score=9, matched=["comet tail"])
    put(store, "http://www.sky.example/far", title="far", score=5, matched=["comet"])
    put(store, "http://bluesky.example/near", title="near", score=4)
    put(store, "off", verdict="irrelevant", score=0.2)
    put(store, "lost", verdict="failed", reason="HTTP 404 Not Found")
    assert titles(reviewer.get("")) == ["high", "far", "near", "low"]
    assert titles(reviewer.get("", keyword="comet")) == ["far", "low"]
    assert titles(reviewer.get("", keyword="100%")) == ["low"]
    assert titles(reviewer.get("", keyword="%")) == []
    assert titles(reviewer.get("", site="Sky.example")) == ["far"]
    assert titles(reviewer.get("", site="sky.example", q="about")) == ["far"]
    assert reviewer.get("", verdict="failed").texts(".snippet") == ["HTTP 404 Not Found"]
    reviewer.post(f"pages/{high}/label", label_as="irrelevant", version=0)
    assert titles(reviewer.get("", verdict="irrelevant")) == ["high", "off"]
    assert titles(reviewer.get("")) == ["far", "near", "low"]


def test_a_dropped_page_shows_its_text(reviewer, store):
    dropped = put(store, "off", verdict="irrelevant", text="Soup <b>recipes</b>\n\nLeeks")
    failed = put(store, "lost", verdict="failed", reason="HTTP 404 Not Found", text=None)
    assert reviewer.get(f"pages/{dropped}").texts(".reading p") == ["Soup <b>recipes</b>", "Leeks"]
    assert "Its text was not stored." in reviewer.get(f"pages/{failed}").css("article").get()


def test_paging_shows_every_page_once(reviewer, store):
    for number in range(45):
        put(store, f"page{number}", f"The story of {number * 7919}.", score=number % 3)
    screen, seen = reviewer.get(""), []
    while following := screen.css("[rel=next]::attr(href)").get():
        seen += titles(screen)
        screen = reviewer.get(following)
    assert sorted(seen + titles(screen)) == sorted(f"page{number}" for number in range(45))


def test_every_screen_and_download_works_on_an_empty_crawl_and_a_filled_one(reviewer, store):
    screens = ["", "progress", "review", "topic", "topic/suggestions", "links", "links/leaders", "tree", "export"]
    screens += ["subscriptions", "records", "figures/harvest", "figures/link_graph", "/crawls", "/tasks/", "/lists/"]
    assert {reviewer.get(path).status for path in screens} == {200}
    put(store, "one", links=["two", "unfetched"])
    put(store, "two", verdict="skipped", reason="no text")
    screens += [f"{kind}/{number}" for kind in ("pages", "links", "tree") for number in (1, 2, 3)]
    screens += ["?from=-1", "?from=" + "9" * 30, "?q=%00%22&verdict=x", "review?skip=x&last=9", "?site=%00"]
    assert {reviewer.get(path).status for path in screens} == {200}
    assert {reviewer.get(path).status for path in ("pages/9", "pages/" + "9" * 30, "/crawls/other/")} == {404}
    crawl = f"/crawls/{reviewer.workspace.main.name}"
    for address in ["report", "records.csv", *(f"file?format={name}" for name in FORMATS if name != "parquet")]:
        with reviewer.client.get(f"{crawl}/export/{address}") as reply:
            assert reply.data and reply.headers["Content-Disposition"].startswith("attachment")


def test_review_takes_the_most_doubtful_first_and_a_mark_can_be_undone(reviewer, store):
    Topic([Keyword("comet")], 1.0, {}).save(store)
    ids = {name: put(store, name, score=score) for name, score in (("sure", 8), ("barely", 1.1))}
    ids |= {name: put(store, name, score=score, verdict="irrelevant") for name, score in (("nearly", 0.8), ("no", 0))}
    order = [reviewer.get("review", skip=skip).texts(".judged header h2") for skip in range(5)]
    assert order == [["barely"], ["nearly"], ["sure"], ["no"], []]
    screen = reviewer.post(f"pages/{ids['barely']}/label", label_as="irrelevant", version=0, skip=0)
    assert screen.texts(".judged header h2") == ["nearly"] and not search(store, "barely").total
    assert reviewer.post(f"pages/{ids['barely']}/undo", version=1).texts(".judged header h2") == ["barely"]
    assert search(store, "barely").total == 1


def test_marks_keep_a_dropped_page_at_once_and_train_the_classifier(site, out, tmp_path):
    site.pages = {"/": page("home", "/ferry", "/club", body=COMETS), "/ferry": page("ferry")}
    site.pages["/club"] = page("club", body="<p>The comet is our football club, and the comet won the league.</p>")
    site.crawl(out=out, keywords="comet", threshold=0.1)
    reviewer = Visitor.at(out, tmp_path / "home")
    with open_store(out) as store:
        ferry, club = (store.frontier.find(site.url(path)).id for path in ("/ferry", "/club"))
        assert mark("ferry") in reviewer.get(f"pages/{ferry}/glimpse").reply.text
        reviewer.post(f"pages/{ferry}/label", label_as="kept", version=0)
        reviewer.post(f"pages/{club}/label", label_as="irrelevant", version=0)
        assert mark("ferry") in store.pages.record(ferry)["text"]
        reviewer.post(f"pages/{ferry}/undo", version=1)
        assert store.pages.record(ferry)["crawl_verdict"] == "irrelevant"
        site.hits.clear()
        assert mark("ferry") in reviewer.get("review").reply.text + reviewer.get("review?skip=1").reply.text
        assert not site.hits
        reviewer.post(f"pages/{ferry}/label", label_as="kept", version=2)
        reviewer.post("topic/learn")
        assert reviewer.wait().outcome == "finished" and store.state.get("border")

        form = reviewer.get("topic").fields("form.split")
        reviewer.post("topic", form, more="dust, -league", threshold="0,2", accept="tail of dust 0.5")
        assert reviewer.wait().outcome == "finished"
        topic = Topic.load(store)
        assert {str(one) for one in topic.keywords} == {"comet", "dust", "-league", "tail of dust"}
        assert topic.threshold == 0.2


def test_changed_verdicts_are_listed_and_can_be_undone(site, out, tmp_path):
    site.pages = {"/": page("home", "/ferry", body=COMETS), "/ferry": page("ferry", title="The ferry")}
    site.crawl(out=out, keywords="comet")
    reviewer = Visitor.at(out, tmp_path / "home")
    assert "topic/undo" not in reviewer.get("topic/verdicts").reply.text
    assert "Newly kept: 1. No longer kept: 1." in scrapy("rescore", out, "--keywords", "ferry").stdout
    assert "topic/verdicts" in reviewer.get("progress").reply.text
    assert reviewer.get("topic/verdicts").texts(".halves section:first-child .thing") == ["The ferry"]
    form = reviewer.get("topic/verdicts").fields("form[action$=undo]")
    reviewer.post("topic/undo", form)
    assert reviewer.wait().outcome == "finished"
    assert "has changed" in reviewer.post("topic/undo", form).problem
    assert reviewer.get("topic/verdicts").texts(".halves section:last-child .thing") == ["The ferry"]


def test_an_edit_changes_only_what_was_typed_reaches_search_and_is_undone_step_by_step(reviewer, store):
    url_id = put(store, "halley", "First line.\n\nSecond line.\n", author="Ann")
    reviewer.post(f"pages/{url_id}/edit", edit_form(reviewer, url_id) | {"field.title": "Periodic", "field.author": ""})
    assert store.db.row("SELECT title, author, text FROM edits") == ("Periodic", "", None)
    reviewer.post(f"pages/{url_id}/edit", edit_form(reviewer, url_id) | {"field.published": "9 February 1986"})
    assert [hit.published for hit in search(store, "periodic").hits] == ["1986-02-09"]
    refused = reviewer.post(f"pages/{url_id}/edit", edit_form(reviewer, url_id) | {"field.published": "soon"})
    assert "year-month-day" in refused.problem and refused.fields("form.card")["field.published"] == ["soon"]
    reviewer.post(f"pages/{url_id}/undo", version=2)
    assert (store.pages.record(url_id)["title"], store.pages.record(url_id)["published"]) == ("Periodic", None)
    reviewer.post(f"pages/{url_id}/undo", version=3)
    assert store.pages.record(url_id)["author"] == "Ann" and not search(store, "periodic").total
    assert "nothing to undo" in reviewer.post(f"pages/{url_id}/undo", version=4).problem


def test_two_people_never_overwrite_each_other_silently(reviewer, store):
    url_id = put(store, "halley")
    first, second = edit_form(reviewer, url_id), edit_form(reviewer, url_id)
    reviewer.post(f"pages/{url_id}/edit", first | {"field.title": "Ann's", "field.author": "Ann"})
    warned = reviewer.post(f"pages/{url_id}/edit", second | {"field.title": "Bo's", "field.source": "Bo"})
    assert "Someone else" in warned.problem and "Ann's" in warned.texts(".theirs")[0]
    assert store.pages.record(url_id)["title"] == "Ann's"
    for action in ("label", "delete", "undo"):
        assert "Someone else" in reviewer.post(f"pages/{url_id}/{action}", version=0, label_as="kept").problem
    reviewer.post(f"pages/{url_id}/edit", warned.fields("form.card"))
    record = store.pages.record(url_id)
    assert (record["title"], record["author"], record["source"]) == ("Bo's", "Ann", "Bo")


def test_edits_and_crops_survive_a_new_fetch_and_rules_reach_new_pages(site, out, tmp_path):
    site.pages = {"/": page("home", "/old", body=COMETS + PLUG.format("sky"))}
    site.pages["/old"] = page("old", body=PLUG.format("sea"))
    assert "weekly letter" in site.crawl(out=out).at("/old")["text"]
    reviewer = Visitor.at(out, tmp_path / "home")
    reviewer.post("pages/1/edit", edit_form(reviewer, 1) | {"field.title": "Mine"})
    crop(reviewer, 1, "weekly letter", for_site=1)
    crop(reviewer, 1, "tail of dust")

    site.pages["/"] = page("home", "/old", "/new", body=COMETS + PLUG.format("sky") + f"<p>{mark('added')}</p>")
    site.pages["/new"] = page("new", body=PLUG.format("land"))
    again = site.crawl(out=out, revisit="0s")
    assert again.at("/")["title"] == "Mine" and again.has("home", "added", "old", "new")
    assert not any(words in one["text"] for one in again.kept() for words in ("weekly letter", "tail of dust"))
    assert again.at("/old")["change"] is None

    reviewer.post("crop-rules/1/withdraw")
    assert ["weekly letter" in one["text"] for one in site.records(out)] == [True] * 3
    reviewer.post("pages/1/undo", version=2)
    assert "tail of dust" in site.records(out)[0]["text"]


def test_a_rule_leaves_the_text_of_a_sites_own_spider_alone(site, tmp_path):
    site.pages = {"/": page("home", "/own", body=PLUG.format("sky"))}
    site.pages["/own"] = page("own", body=PLUG.format("sea")) + f"<footer>{COMETS}</footer>"
    (tmp_path / "own.py").write_text(
        "import topicspider.spiders.site as base\n"
        "class Own(base.SiteSpider):\n name = 'own'\n fields = {'text': 'footer'}\n"
    )
    words = site.crawl_words(spider="own.py", seeds=site.url())[1:]
    assert scrapy("runspider", *words, cwd=tmp_path).returncode == 0
    own_text = site.records()[1]["text"]
    reviewer = Visitor.at(tmp_path / "crawl")
    crop(reviewer, 1, "weekly letter", for_site=1)
    home, own = site.records()
    assert "weekly letter" not in home["text"] and own["text"] == own_text and own_text.startswith("A comet")
    reviewer.post("crop-rules/1/withdraw")
    home, own = site.records()
    assert "weekly letter" in home["text"] and own["text"] == own_text


def test_a_crop_covers_all_parts_of_an_article_and_restores_what_was_left_out(site, tmp_path):
    onward = "<p><a rel='next' href='/story?page=2'>Next page</a></p>"
    site.pages = {"/story": page("one", title="A story", body=onward + "</article><footer>Told by Ann</footer>")}
    site.pages["/story?page=2"] = page("two", title="A story", body=COMETS)
    assert len(site.crawl(seeds=site.url("/story")).kept()) == 1
    reviewer = Visitor.at(tmp_path / "crawl")
    crop(reviewer, 1, "tail of dust")
    crop(reviewer, 1, "Told by Ann")
    text = site.records()[0]["text"]
    assert mark("one") in text and mark("two") in text and "Told by Ann" in text and "tail of dust" not in text


def test_the_check_names_every_missing_deleted_and_unpublished_associate(reviewer, store):
    ids = {name: put(store, name) for name in ("owner", "sound", "waiting", "deleted", "dropped")}
    reviewer.post("publish", kind="page", id=ids["sound"], database="out.db", table="pages")
    for name in list(ids)[1:]:
        reviewer.post(f"associates/page/{ids['owner']}", crawl=reviewer.workspace.main.name, kind="page", id=ids[name])
    reviewer.post(f"pages/{ids['deleted']}/delete", version=0)
    put(store, "dropped", verdict="irrelevant")
    check = reviewer.post("publish/check", kind="page", id=ids["owner"])
    named = dict(zip(check.texts("#troubles .thing a"), check.texts("#troubles .pill"), strict=True))
    assert named == {"waiting": "Not published", "deleted": "Deleted", "dropped": "Missing"}

    def published():
        with closing(sqlite3.connect(reviewer.folder / "tasks/out.db")) as database:
            return sorted(title for (title,) in database.execute("SELECT title FROM pages"))

    form = check.fields("main > form.stack")
    assert "Nothing was published" in reviewer.post("publish", form).problem
    assert published() == ["sound"]
    reviewer.post("publish", form, anyway=1)
    assert published() == ["owner", "sound", "waiting"]
    reviewer.post(f"pages/{ids['sound']}/edit", edit_form(reviewer, ids["sound"]) | {"field.title": "mended"})
    reviewer.post("publish", form, id=ids["sound"], again=1)
    assert published() == ["mended", "owner", "waiting"]
    found = reviewer.get(f"associates/page/{ids['waiting']}", q="owner", among="published")
    assert found.texts(".rows .thing a") == ["owner"]


def test_a_destination_is_tested_before_it_is_saved(home, postgresql_url):
    import psycopg

    with open_store(home / "sky", create=True) as store:
        url_id = put(store, "halley")
    visitor = Visitor.at(home)
    typed = {"kind": "page", "id": url_id, "database": f"{postgresql_url}_mistyped", "table": "pages", "name": "Shop"}
    refused = visitor.post("/crawls/sky/publish", typed, database_password="open-sesame")
    assert refused.problem.startswith("Database: ") and "does not exist" in refused.problem
    assert "open-sesame" not in refused.reply.text and not list(home.glob("tasks/*"))
    mended = refused.fields("main > form.stack") | {"database": postgresql_url, "database_password": "open-sesame"}
    assert visitor.post("/crawls/sky/publish", mended).texts(".empty h2") == ["1 published"]
    assert [file.name for file in home.rglob("*") if file.is_file() and b"sesame" in file.read_bytes()] == ["shop.xml"]
    form = visitor.get("/tasks/shop").fields("form.card")
    assert "does not exist" in visitor.post("/tasks/shop", form, database=typed["database"]).problem
    with psycopg.connect(postgresql_url) as database:
        assert database.execute("SELECT title FROM pages").fetchall() == [("halley",)]


def test_a_deleted_page_that_a_url_published_says_how_to_remove_its_row(reviewer, store, tmp_path):
    url_id, task = put(store, "halley"), page_task(f"sqlite:///{tmp_path}/pages.db")
    store.tasks.note_file(task.id, None)
    publish_waiting(store.tasks, task)
    store.edits(url_id).change(0, "delete", deleted=1)
    assert "--remove" in reviewer.get(f"pages/{url_id}").texts("#copies code")[0]
    publish_waiting(store.tasks, task, remove=True)
    assert not reviewer.get(f"pages/{url_id}").css("#copies")
