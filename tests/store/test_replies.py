import pytest

from tests.filling import put
from tests.support import Reply, page
from topicspider.analysis.formats.compression import decompress
from topicspider.store import open_store
from topicspider.store.pages.pruning import Pruning


def texts(store, url_id):
    return [(one.status, one.title, store.replies.text(one)) for one in store.replies.versions(url_id)]


def stored_bytes(store):
    headers = " ".join(store.db.column("SELECT headers FROM replies")).encode()
    return headers + b" ".join(map(decompress, store.db.column("SELECT compressed FROM blobs")))


def test_a_visit_adds_a_version_only_if_it_differs(out):
    with open_store(out, create=True) as store:
        for title, text in [("Tides", "High at noon."), ("Tides", "High at noon."), ("Ebb", "Low at noon.")]:
            url_id = put(store, "a", text, title=title)
        assert texts(store, url_id) == [(200, "Tides", "High at noon."), (200, "Ebb", "Low at noon.")]
        assert [one.is_current for one in store.replies.versions(url_id)] == [False, True]


@pytest.mark.parametrize("verdict", ["kept", "irrelevant"])
def test_dropped_pages_have_their_text_and_equal_bytes_are_stored_once(out, verdict):
    with open_store(out, create=True) as store:
        *_, last = (put(store, name, "High at noon.", verdict=verdict, title="Tides") for name in "ab")
        assert store.pages.record(last)["text"] is None
        assert store.pages.text(last) == "High at noon." and "High at" in store.pages.content(last).html
        assert store.db.value("SELECT count(*) FROM blobs") == 1


def test_every_reply_is_stored_as_sent_but_without_secrets_or_noindex_pages(site, out):
    private = {"Set-Cookie": "id=s3cret", "X-Auth-Token": "s3cret"}
    site.pages = {
        "/": page("home", "/plain", "/missing", "/moved", "/hidden", "/stub"),
        "/plain": Reply("Boats leave at noon.", type="text/plain", headers={"X-Pier": "north"} | private),
        "/missing": Reply("No such berth", 404),
        "/moved": Reply("s3cret", 302, headers={"Location": "/plain;jsessionid=s3cret"}),
        "/hidden": page("hidden", head='<meta name="robots" content="noindex">', body="s3cret"),
        "/stub": '<meta name="robots" content="noindex"><meta http-equiv="refresh" content="0;url=/">s3cret',
    }
    site.crawl(out=out)
    with open_store(out) as store:
        plain, missing, moved = (
            store.replies.versions(store.frontier.find(site.url(path)).id)[0]
            for path in ("/plain", "/missing", "/moved")
        )
        sent = store.replies.sent
        assert sent(plain).body == b"Boats leave at noon." and ("X-Pier", "north") in sent(plain).headers
        assert b"<p>Boats leave" in store.replies.converted(plain)[0]
        assert (missing.status, sent(missing).body, missing.has_text) == (404, b"No such berth", False)
        assert ("Location", site.url("/plain")) in sent(moved).headers
        assert b"s3cret" not in stored_bytes(store)


def test_pruning_frees_dropped_pages_and_old_versions_and_leaves_kept_pages_whole(store):
    for text in ("High at noon.", "Low at noon."):
        kept = put(store, "a", text, title="Tides")
    copy, dropped = put(store, "copy", "Low at noon.", title="Tides"), put(store, "b", "Bread.", verdict="irrelevant")
    before, pruning = list(store.pages.records(kept_only=False)), Pruning(store.db)
    assert pruning.surplus()[:2] == (2, 1) and pruning.surplus().size > 0
    pruning.prune()
    assert list(store.pages.records(kept_only=False)) == before and pruning.surplus() == (0, 0, 0)
    assert texts(store, kept) == [(200, "Tides", "Low at noon.")] and stored_bytes(store).count(b"noon") == 1
    assert "Low at" in store.pages.content(kept).html and not (store.pages.text(copy) or store.pages.text(dropped))


@pytest.mark.parametrize("out", ["sqlite"], indirect=True)
def test_a_short_statement_and_a_page_named_like_a_script_are_kept(site, out):
    site.pages = {
        "/": page("home", "/ferry", "/docs/vue.js", "/docs/code.js", "/app.min.js"),
        "/ferry": '<meta http-equiv="refresh" content="10; url=/next"><p>The ferry leaves at 9:40 today.',
        "/next": page("next"),
        "/docs/vue.js": page("vue"),
        "/docs/code.js": Reply("let notes = 1;", type="text/javascript"),
    }
    site.crawl(out=out)
    with open_store(out) as store:
        verdicts = {one["url"].rpartition("/")[2]: one["verdict"] for one in store.pages.records(kept_only=False)}
    assert [verdicts[name] for name in ("ferry", "next", "vue.js")] == ["kept"] * 3
    assert verdicts["code.js"] == verdicts["app.min.js"] == "skipped" and "/app.min.js" not in site.paths()
