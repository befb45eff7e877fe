import io
import zipfile
from datetime import datetime

import pytest

from tests.filling import edit, put
from tests.pipelines.test_pipelines import Line, asyncio_reactor  # noqa: F401
from tests.support import page
from topicspider.analysis.embeddings import models
from topicspider.errors import UserError
from topicspider.results.changes import find_changes, parse_since
from topicspider.results.exports.documents import markdown_files
from topicspider.results.exports.source import Source
from topicspider.results.subscriptions import add
from topicspider.results.subscriptions.delivery import write_feed
from topicspider.results.subscriptions.feed import atom
from topicspider.results.subscriptions.matching import make_vectors, matching_changes
from topicspider.store.commit.outcome import Outcome
from topicspider.store.pages.replies import Blob, PackedReply
from topicspider.store.watching.comparing import compare
from topicspider.timetable.watches import start_watching, stop_watching, watch_in


def log(store, after=0):
    return [(one.kind, one.edits) for batch in store.changes.between(after, 10**9) for one in batch]


def matched(store, subscription):
    found = matching_changes(store, subscription, subscription.revision, store.changes.latest_id())
    return [(one.kind, store.frontier.get(one.url_id).url.rpartition("/")[2]) for one in found]


def test_a_better_extractor_and_an_edit_are_no_change_of_the_site(bench):
    line = Line(bench)
    store = line.bench.store
    line.send("/a", page("a", body="<p>A berth for the season costs 120 euros.</p>"))
    url_id = line.bench.record("/a")["id"]
    edit(store, url_id, text="My own words.")
    for number, price in enumerate((120, 131)):
        store.db.execute("UPDATE contents SET text = 'What an older extractor made of it.'")
        line.send(
            "/a", page("a", head=f"<!-- {number} -->", body=f"<p>A berth for the season costs {price} euros.</p>")
        )
    changed = [("A berth for the season costs 120 euros.", "A berth for the season costs 131 euros.")]
    assert log(store) == [("new", []), ("changed", changed)]


@pytest.mark.parametrize("is_format_1", [True, False])
def test_a_better_converter_is_no_change_of_a_document(bench, is_format_1):
    line, sent, older = Line(bench), "A berth costs 120 euros.", page("what an older converter made of it")
    line.send("/notes.txt", older, Content_Type="text/plain")  # as format 1 has it
    store, url_id = line.bench.store, line.bench.record("/notes.txt")["id"]

    def reply(body, html):
        return PackedReply(
            200, [("Content-Type", "text/plain")], Blob.of(body.encode()), Blob.of(html.encode()), "utf-8"
        )

    def edits(body):
        outcome = Outcome("notes.txt", "kept", reply=reply(body, f"<p>{body}"), is_page=True, text=body)
        return compare(store, url_id, outcome).edits

    if not is_format_1:
        store.db.execute("UPDATE contents SET version = ?", [store.replies.add(url_id, reply(sent, older))])
    assert edits(sent) == []
    assert bool(edits("A berth costs 131 euros.")) != is_format_1


def test_a_better_extractor_is_no_change_in_a_site_spiders_crawl_of_format_1(bench):
    line = Line(bench)
    line.send("/a", page("a"))
    line.bench.store.db.execute("UPDATE contents SET text = 'An older text.', own_fields = 'body text title'")
    line.send("/a", page("a", head="<!-- again -->"))
    assert log(line.bench.store) == [("new", [])]


def test_a_cancelled_talk_has_changed_even_if_that_takes_it_off_the_topic(bench):
    line = Line(bench, keywords="comet", threshold=0.1)
    line.send("/talk", page("talk", title="Comet talk", body="<p>Come and hear of the comet, and see the comet.</p>"))
    subscription = add(line.bench.store, "comet")
    line.send("/talk", "<title>Sorry</title><p>The talk is cancelled.</p>")
    assert (line.bench.record("/talk")["verdict"], line.bench.record("/talk")["change"]) == ("irrelevant", "changed")
    assert matched(line.bench.store, subscription) == [("changed", "talk")]


def test_a_gone_page_is_told_once_keeps_its_time_and_may_come_back(store):
    url_id = put(store, "a")
    fetched_at = store.pages.record(url_id)["fetched_at"]
    for _ in range(2):
        put(store, "a", verdict="failed", status=404, reason="HTTP 404")
    assert store.pages.record(url_id)["fetched_at"] == fetched_at
    with zipfile.ZipFile(io.BytesIO(), "w") as archive:
        markdown_files(Source(store), archive)
        assert all(b"gone" in archive.read(name) for name in archive.namelist())
    put(store, "a")
    assert [kind for kind, _ in log(store)] == ["new", "gone", "changed"]
    assert atom(store, add(store, "", from_start=True)).count(b"Back as it was") == 1


def test_a_page_that_moves_is_neither_new_nor_gone(bench):
    line = Line(bench)
    line.send("/old", page("story"))
    known = line.bench.store.changes.latest_id()
    line.send("/old", "", status=301, Location="/new")
    line.send("/new", page("story"))
    assert line.bench.record("/new")["verdict"] == "kept" and log(line.bench.store, known) == []


def test_the_latest_run_and_a_date_have_a_line_for_each_page(store):
    for price in (1, 2, 3):
        run = store.runs.begin()
        since = datetime.now().isoformat()
        put(store, "a", f"It costs {price} euros.")
        store.runs.end(run, "finished", None)
    put(store, "later")
    assert [one.edits for one in find_changes(store)] == [[("It costs 2 euros.", "It costs 3 euros.")]]
    assert [one.kind for one in find_changes(store, "1h")] == ["new", "new"]
    assert [one.edits for one in store.changes.by_page(1, 3)] == [[("It costs 1 euros.", "It costs 3 euros.")]]
    assert parse_since(since, 0) <= store.db.now() and find_changes(store, "2999-01-01T00:00") == []


def test_dates_may_be_typed_in_many_ways():
    assert len({parse_since(typed, 0) for typed in ("2026-05-17", " 17 May 2026", "17.05.2026", "2026/5/17")}) == 1
    for typed in ("soon", "03/04/2026"):
        with pytest.raises(UserError, match="neither a date"):
            parse_since(typed, 0)


def test_a_subscription_hears_of_lost_words_or_only_of_new_pages(store, tmp_path):
    put(store, "a", "A comet is due.\nBring a coat.")
    put(store, "b", "The comet has a tail.")
    put(store, "c", "Bread is good.")
    everything, new_only = add(store, "comets"), add(store, "comet", is_new_only=True)
    elsewhere = add(store, "comet site:example.com", "feed", str(tmp_path / "a.atom"), is_named=True)
    put(store, "a", "Bring a coat.")
    put(store, "b", verdict="failed", status=404)
    put(store, "c", "Bread is dear.")
    put(store, "d", "Another comet.")
    assert matched(store, everything) == [("changed", "a"), ("gone", "b"), ("new", "d")]
    assert matched(store, new_only) == [("new", "d")] and write_feed(store, elsewhere, 99) == 0


def test_a_subscription_can_match_by_meaning(store):
    if not models.is_at_hand(models.ENGLISH):
        pytest.skip(f"run python -m tests.download_models for {models.ENGLISH}")
    by_words, by_meaning = add(store, "automobile repair"), add(store, "automobile repair", is_by_meaning=True)
    put(store, "garage", "Our mechanics fix cars: brakes, engines and tyres.")
    put(store, "bakery", "We bake bread and cakes every morning.")
    make_vectors(store, "auto")
    assert (matched(store, by_words), matched(store, by_meaning)) == ([], [("new", "garage")])


def test_a_watch_takes_an_interval_a_time_or_a_cron_line(store, tmp_path):
    with pytest.raises(UserError, match="not been crawled"):
        start_watching(store, tmp_path)
    store.state.put("run", {"spider": "topic", "options": {"render": "auto"}})
    paces = {every: start_watching(store, tmp_path, every).autotime for every in ("2 Hours", "07:15", "0 9 * * 1")}
    assert paces == {"2 Hours": "120.000000", "07:15": "07:15", "0 9 * * 1": "0 9 * * 1"}
    for every in ("7", "0s", "never", "25:00"):
        with pytest.raises(UserError, match="not an interval"):
            start_watching(store, tmp_path, every)
    watch = start_watching(store, tmp_path, max_pages="50")
    assert (watch.every, watch.arguments["max_pages"], watch.arguments["render"]) == ("0 9 * * 1", "50", "auto")
    assert stop_watching(tmp_path) and not watch_in(tmp_path)
