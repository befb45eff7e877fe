"""Renaming, correcting, stopping and deleting a crawl."""

import subprocess

from tests.filling import put
from tests.support import environment, page, scrapy_command, wait_until
from topicspider import launch
from topicspider.store import open_store
from topicspider.store.frontier.seeds import replace_web_seeds, web_seeds


def test_a_crawl_is_renamed_and_a_stale_tab_is_told(reviewer):
    form = reviewer.get("settings").fields("form.card")
    assert reviewer.post("settings", form, title="Night sky").texts(".banner .name") == ["Night sky"]
    assert "Night sky" in reviewer.get("/crawls").texts("#crawls h2")
    assert "Night sky" in reviewer.post("settings", form, title="Other").texts(".theirs")[0]
    assert "cannot delete" in reviewer.post("settings/delete").problem


def test_deleting_takes_the_crawls_own_files_and_no_others(visitor, home):
    for name in ("plain", "mixed"):
        open_store(home / "crawls" / name, create=True).close()
    (home / "crawls/plain/watch.json").write_text("{}")
    (home / "crawls/mixed/seeds.txt").write_text("mine")
    stale = visitor.get("/crawls/plain/settings").fields("main form.action")
    with open_store(home / "crawls/plain") as store:
        put(store, "halley")
    assert "has changed" in visitor.post("/crawls/plain/settings/delete", stale).problem
    for name in ("plain", "mixed"):
        form = visitor.get(f"/crawls/{name}/settings").fields("main form.action")
        assert "was deleted" in visitor.post(f"/crawls/{name}/settings/delete", form).texts("#notices")[0]
    assert [path.name for path in (home / "crawls").rglob("*")] == ["mixed", "seeds.txt"]


def test_replaced_seeds_leave_the_queue_and_the_scope_but_their_pages_stay(store):
    replace_web_seeds(store, ["http://example.org/read", "http://mistyped.example/"])
    read = put(store, "read")
    replace_web_seeds(store, ["http://right.example/"])
    assert web_seeds(store) == ["http://right.example/"] and store.frontier.queued_count(10) == 1
    assert [site for _, site in store.sites.after(0)] == ["right.example"] and store.pages.record(read)["text"]


def test_a_crawl_stopped_at_once_keeps_its_topic_and_goes_on_from_corrected_seeds(visitor, site):
    site.pages = {"/right": page("right", body="<p>A comet, a comet, and yet another comet.</p>")}
    visitor.post("/crawls/new", keywords="comet", seeds=site.url("/wrong"))
    launch.stop(visitor.folder / "crawls/comet")
    visitor.wait("comet")
    assert visitor.get("/crawls/comet/topic").fields("form.split")["keyword"] == ["comet"]
    form = visitor.get("/crawls/comet/settings").fields("form.card")
    assert form["seeds"] == [site.url("/wrong")]
    visitor.post("/crawls/comet/settings", form, seeds=site.url("/right"))
    site.hits.clear()
    visitor.post("/crawls/comet/continue")
    assert visitor.wait("comet").outcome == "finished"
    assert {hit.path for hit in site.hits} & {"/right", "/wrong"} == {"/right"}


def test_the_console_stops_a_run_from_the_command_line(reviewer, store, out, site, tmp_path):
    paths = [f"/{number}" for number in range(200)]
    site.pages = {"/": page("home", *paths)} | {path: page(f"page{path[1:]}") for path in paths}
    words = ["crawl", "topic", *launch.options("-a", {"seeds": site.url(), "keywords": "comet", "out": out})]
    command = scrapy_command(*words, "-s", "DOWNLOAD_DELAY=1", "-s", "TOPIC_MODEL=none")
    with subprocess.Popen(command, cwd=tmp_path, env=environment(None)) as process:
        try:
            wait_until(store.runs.live_count)
            assert reviewer.get("progress").texts("#standing button") == ["Stop"]
            assert reviewer.post("stop").texts("#standing .pill")[0] in ("Stopping", "More to fetch")
            assert process.wait(120) == 0
        finally:
            process.kill()
    assert store.runs.latest(1)[0].outcome == "stopped" and store.frontier.queued_count(10)


def test_deleting_spares_logs_and_locks_that_are_not_the_crawls(visitor, home):
    theirs = ["crawls/sky/logs/2024-backup.log", "crawls/sky/backup.lock", "common/20240101-120000-000000.log"]
    for name in ("sky", "sea"):
        open_store(home / "crawls" / name, create=True).close()
    for path in [*theirs, own := "crawls/sky/logs/20240101-120000-000000.log"]:
        (home / path).parent.mkdir(exist_ok=True)
        (home / path).touch()
    (home / "crawls/sea/logs").symlink_to(home / "common")
    for name in ("sky", "sea"):
        visitor.post(f"/crawls/{name}/settings/delete")
    assert all((home / path).exists() for path in theirs) and not (home / own).exists()


def test_a_renamed_crawl_is_offered_by_its_new_name(reviewer, store):
    reviewer.post("settings", reviewer.get("settings").fields("form.card"), title="Night <sky>")
    assert "Night <sky>" in reviewer.post("/keywords/", name="new", keywords="comet").texts("select[name=crawl]")[0]
    if store.folder:  # a shared crawl is not offered for searching
        assert "Night <sky>" in reviewer.get("/crawls/new").texts("select[name=engine]")[0]
