from tests.console.visitor import Visitor
from tests.filling import put
from tests.support import page, wait_until
from topicspider import launch
from topicspider.timetable.watches import watch_in


def test_changes_are_shown_as_text_and_earlier_versions_can_be_read(store, reviewer):
    url_id = put(store, "a", "The ferry leaves at <i>nine</i> from the pier.")
    put(store, "b")
    store.runs.begin()
    put(store, "a", "The ferry leaves at <i>ten</i> from the pier.")
    put(store, "b", verdict="failed", status=404, reason="HTTP 404")
    put(store, "c")
    screen = reviewer.get("changes")
    assert screen.texts(".change .pill") == ["Changed", "Gone", "New"]
    assert screen.texts(".difference mark") == ["nine", "ten"] and not screen.css(".difference i")
    assert reviewer.get("changes", kind="gone").texts(".change h2") == ["b"]
    assert "neither a date" in reviewer.get("changes", since="soon").problem
    assert "nine" in reviewer.get(f"pages/{url_id}/versions", version=1).texts(".reading")[0]
    assert reviewer.get(f"pages/{url_id}/versions", version=9).status == 404


def test_a_crawl_that_signs_in_is_not_watched_from_here(store, reviewer):
    store.state.put("run", {"spider": "topic", "options": {"login": "http://example.org/in", "username": "me"}})
    assert "signs in" in reviewer.post("watch", every="1d").problem
    assert not watch_in(reviewer.workspace.main.folder)


def test_one_switch_subscribes_and_has_the_crawl_revisited(site, home):
    out = home / "crawls" / "harbour"
    site.pages = {"/": page("home")}
    site.crawl(out=out)
    site.pages["/"] = page("home", body="<p>From Monday the slipway is closed to all boats.</p>")
    visitor = Visitor.at(home)
    visitor.post("/crawls/harbour/watch", every="7d")
    feed = visitor.get("/crawls/harbour/subscriptions")
    wait_until(lambda: launch.runs(out))
    visitor.wait("harbour")
    assert "slipway" in visitor.client.get(feed.css("input.feed").attrib["value"]).text
    assert watch_in(out).every == "7d"
    visitor.post("/crawls/harbour/watch", stop="1")
    assert not watch_in(out)
