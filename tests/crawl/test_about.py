"""Crawls with a topic in the user's own words."""

import sqlite3
from contextlib import closing

import pytest

from tests.analysis.embeddings.test_models import load
from tests.bench import call
from tests.filling import put
from tests.subjects import page_on, serve_subjects
from tests.support import free_port, read_json_lines, scrapy
from topicspider.analysis.embeddings import models
from topicspider.analysis.relevance.border import Border
from topicspider.engine.arguments import parse_arguments
from topicspider.errors import UserError
from topicspider.pipelines.about import AboutPipeline
from topicspider.pipelines.relevance import RelevancePipeline
from topicspider.results import subscriptions
from topicspider.results.subscriptions.delivery import deliver_due
from topicspider.results.subscriptions.feed import atom
from topicspider.results.why import explain
from topicspider.store import open_store
from topicspider.topics.keyword_library import build_library
from topicspider.topics.rescore import rescore, undo_rescore
from topicspider.topics.settling import note_settled_changes
from topicspider.topics.topic import Topic

WITH_MODEL = {"TOPIC_MODEL": "auto"}
MENTION = "This is astronomy."
TASK = """<task><id>sky</id><about>astronomy</about><seeds>{seed}</seeds>
<filters><filter><id>item</id><in>page.url</in><keys><key><id>headline</id><css>h1</css></key></keys></filter></filters>
<database><url>sqlite:///{folder}/out.db</url><sqls>
<sql>CREATE TABLE IF NOT EXISTS found (url TEXT, headline TEXT)</sql>
<sql>INSERT INTO found VALUES (${{page.url}}, ${{item.headline}})</sql>
</sqls></database></task>"""


def opened_pipelines(run):
    built = [run.build(RelevancePipeline), run.build(AboutPipeline)]
    for pipeline in built:
        pipeline.open_spider()
    return built


def kept_in(store):
    return {record["url"] for record in store.pages.records()}


def test_pages_are_judged_by_meaning_explained_and_judged_again(site):
    load(models.ENGLISH)
    sky = serve_subjects(site, 5)
    result = site.crawl(WITH_MODEL, about="astronomy", keywords=None)
    assert {record["url"] for record in result.kept()} == sky
    why = scrapy("why", result.out, site.url("/sky/1")).stdout
    assert "by meaning and by words" in why
    assert "learned words" in why
    assert "The passage that fits best" in why
    _, learned = build_library([str(result.out)], [], 30)
    assert {"comet", "galaxy"} <= {word.text for word in learned}
    with open_store(result.out) as store:
        assert rescore(store, about="making bread and cakes", settings=WITH_MODEL).gained == 5
        assert kept_in(store) == {url.replace("sky", "baking") for url in sky}
        undo_rescore(store, WITH_MODEL)
        assert kept_in(store) == sky
    refused = site.crawl(about="tax law", keywords=None, fails=True)
    assert "another about" in refused.last_line


def test_early_verdicts_are_revised_and_feeds_get_the_settled_ones(site, out):
    """/sky/0 comes before any page that names the topic."""
    sky = serve_subjects(site, 8, MENTION)
    options = {"about": "astronomy", "keywords": None, "out": out, "options": ["-O", "feed.jsonl"]}
    result = site.crawl({"CONCURRENT_REQUESTS_PER_DOMAIN": 1}, **options)
    assert {record["url"] for record in result.kept()} == sky
    assert sorted(record["url"] for record in read_json_lines(site.folder / "feed.jsonl")) == sorted(sky)
    assert "by their words alone" in result.log


def test_without_the_hub_words_serve_and_required_and_excluded_keywords_hold(site):
    sky = serve_subjects(site, 8, MENTION)
    site.pages["/sky/3"] = page_on("sky", 3, "Astronomy is not astrology.")
    nowhere = {"HF_HUB_CACHE": str(site.folder / "hub"), "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}"}
    result = site.crawl(WITH_MODEL, about="astronomy", keywords="-astrology", env=nowhere)
    assert {record["url"] for record in result.kept()} == sky - {site.url("/sky/3")}
    assert result.log.count("by their words alone") == 1
    assert "HF_ENDPOINT" in result.log
    with open_store(result.out) as store:
        assert "astrology" in " ".join(explain(store, site.url("/sky/3")).reasons)
        rescore(store, threshold=0, settings={"TOPIC_MODEL": "none"})
        assert len(kept_in(store)) == 41
        with pytest.raises(UserError, match="only negative keywords"):
            rescore(store, about="")


def test_pages_in_another_language_get_the_multilingual_model(site):
    load(models.MULTILINGUAL)
    texts = {
        "/1": "Der Stürmer traf nach der Pause zweimal, und die Mannschaft gewann das Finale im vollen Stadion.",
        "/2": "Die Notenbank erhöht die Zinsen, weil die Preise für Mieten und Lebensmittel seit Monaten steigen.",
    }
    site.pages.update({path: f"<html lang=de><p>{text}</p>" for path, text in texts.items()})
    result = site.crawl(WITH_MODEL, about="Sport", keywords=None, seeds=",".join(map(site.url, texts)))
    assert [record["url"] for record in result.kept()] == [site.url("/1")]
    with open_store(result.out) as store:
        assert store.profiles.has_model(models.MULTILINGUAL)


def test_the_next_run_settles_what_a_killed_one_left(bench):
    topic = {"about": "astronomy", "keywords": None, "threshold": None}
    killed = bench(**topic)
    steps = opened_pipelines(killed)
    pages = [("sky", 0, ""), *(("law", n, "") for n in range(6)), *(("sky", n, MENTION) for n in range(1, 8))]
    for subject, number, mention in pages:
        item = killed.read(f"/{subject}/{number}", page_on(subject, number, mention))
        for step in steps:
            call(step.process_item, item)
        killed.run.commit(item)
    assert killed.record("/sky/0")["verdict"] == "irrelevant"
    killed.run.end()
    later = bench(**topic)
    call(opened_pipelines(later)[1].settle)
    assert later.record("/sky/0")["verdict"] == "kept"


def test_a_page_that_a_later_run_drops_and_keeps_again_is_not_sent_on_twice(bench):
    def run_over(run, pages):
        steps = opened_pipelines(run)
        for path, body in pages.items():
            item = run.read(path, body)
            for step in steps:
                call(step.process_item, item)
            run.run.commit(item)
        return steps[1]

    def sent_on(run, pipeline):
        call(pipeline.settle)
        return [record["url"].rpartition("/")[2] for record in run.run.store.pages.release_held_back()]

    topic = {"about": "astronomy", "keywords": None, "threshold": None}
    first = bench(**topic)
    assert sent_on(first, run_over(first, {"/first": page_on("sky", 1, MENTION)})) == ["first"]
    first.run.end()
    later = bench(**topic)
    pipeline = run_over(later, {"/second": page_on("sky", 2, MENTION)})
    pipeline._border = Border({}, -9.0, 0.6, 9.0, 9.0)  # a revision that drops every page
    call(pipeline.settle)
    assert later.record("/first")["verdict"] == "irrelevant"
    pipeline._border = None
    assert sent_on(later, pipeline) == ["second"]
    assert later.record("/first")["verdict"] == "kept"


@pytest.mark.parametrize(
    ("typed", "stored"), [("\ufeff comets\r\n and  stars ", "comets and stars"), (["a", "b"], "a b")]
)
def test_the_argument_is_tidied(typed, stored):
    assert parse_arguments({"about": typed}).about == stored


@pytest.mark.parametrize(("typed", "cause"), [("?!", "has no words"), ("word " * 2000, "more than 5,000")])
def test_the_argument_is_checked(typed, cause):
    with pytest.raises(UserError, match=cause):
        parse_arguments({"about": typed})


def test_a_task_reads_and_publishes_the_pages_that_are_kept_in_the_end(site):
    sky = serve_subjects(site, 8, MENTION)
    (site.folder / "sky.xml").write_text(TASK.format(seed=site.url(), folder=site.folder))
    site.crawl({"CONCURRENT_REQUESTS_PER_DOMAIN": 1}, spider="task", file="sky.xml")
    with closing(sqlite3.connect(site.folder / "out.db")) as db:
        assert {url for (url,) in db.execute("SELECT url FROM found WHERE headline <> ''")} == sky


def test_the_verdict_of_a_users_pipeline_is_not_revised(bench):
    run = bench(about="astronomy", keywords=None, threshold=None)
    steps = opened_pipelines(run)
    for number in range(2):
        item = run.read(f"/{number}", page_on("sky", number, MENTION))
        for step in steps:
            call(step.process_item, item)
        run.run.commit(item.decide("irrelevant", "too old") if number else item)
    call(steps[1].settle)
    assert [run.record(path)["verdict"] for path in ("/0", "/1")] == ["kept", "irrelevant"]


def test_subscriptions_wait_for_settled_verdicts(store, site, monkeypatch):
    monkeypatch.setenv("TOPIC_WEBHOOK_SECRET", "a secret that the receiver knows too")
    Topic([], 0.6, {}, "astronomy").save(store)
    hook = subscriptions.add(store, "", "webhook", site.url("/hook"), is_named=True)
    site.pages["/hook"] = "thanks"
    earlier = put(store, "meteors")
    note_settled_changes(store)
    for url_id in (earlier, put(store, "comets")):
        store.pages.hold_back(url_id)
    note_settled_changes(store)  # a second worker begins
    assert b"meteors" in atom(store, hook)
    assert b"comets" not in atom(store, hook)
    assert [result.pages for result in deliver_due(store, force=True)] == [1]
    assert deliver_due(store) == []
    list(store.pages.release_held_back())
    assert b"comets" in atom(store, hook)
    assert [result.pages for result in deliver_due(store)] == [1]
