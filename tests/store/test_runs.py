from topicspider.store.runs import LOG_VARIABLE
from topicspider.wording.messages import Message


def test_each_run_has_its_outcome_and_its_message(store):
    runs = store.runs
    runs.end(runs.begin(), "finished", None, {"fetched": 1200, "kept": 3})
    runs.end(runs.begin(), "shutdown", None)
    runs.end(runs.begin(), "finished", Message("cannot reach {name}: {cause}", name="x", cause=Message("timed out")))
    store.db.execute("UPDATE runs SET seen_at = 0 WHERE id = ?", [runs.begin()])
    runs.begin()
    records = runs.history()[::-1]
    assert [record.outcome for record in records] == ["finished", "stopped", "failed", "died", "running"]
    assert records[0].message == "1,200 fetched, 3 kept"
    assert records[2].message.params["cause"].template == "timed out"


def test_a_launch_that_fails_after_its_crawl_is_still_one_run(store, monkeypatch):
    monkeypatch.setenv(LOG_VARIABLE, "logs/1.log")
    store.runs.end(store.runs.begin(), "finished", None, {"fetched": 2, "kept": 1})
    store.runs.end_launch("logs/1.log", "failed", "no feed")
    store.runs.end_launch("logs/1.log", "failed", "the first cause stays")
    [record] = store.runs.history()
    assert (record.kind, record.outcome, record.message, record.counts["kept"]) == ("crawl", "failed", "no feed", 1)
