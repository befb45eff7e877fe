"""Stale tabs, filters, paging and notices: the console does and says only what was meant."""

import re

import pytest

from tests.console.test_review import titles
from tests.filling import edit, put
from topicspider.analysis.relevance.keywords import Keyword
from topicspider.console.views import downloads
from topicspider.results import subscriptions
from topicspider.topics.topic import Topic


def test_a_stale_tab_neither_overwrites_nor_deletes_a_keyword_set(visitor):
    screen, file = visitor.post("/keywords/", name="sky", keywords="comet"), visitor.folder / "keywords/sky.txt"
    form = screen.fields("form.split")
    visitor.post("/keywords/sky", form, more="nova")
    warned = visitor.post("/keywords/sky", form, more="moon")
    assert "nova" in warned.texts(".theirs")[0] and "moon" not in file.read_text()
    assert visitor.post("/keywords/sky/delete", screen.fields("main form.action")).problem and file.exists()
    visitor.post("/keywords/sky", warned.fields("form.split"))
    assert "moon" in file.read_text()


def test_a_stale_tab_does_not_overwrite_the_topic(reviewer, store):
    Topic([Keyword("comet")], 1.0, {}).save(store)
    form = reviewer.get("topic").fields("form.split")
    Topic([Keyword("nova")], 1.0, {}).save(store)
    assert "nova" in reviewer.post("topic", form).texts(".theirs")[0] and not store.runs.history()


def test_deleting_a_list_that_a_task_uses_asks_first(visitor):
    for name in ("used", "spare"):
        visitor.post("/lists/", name=name, urls="example.org")
    visitor.post("/lists/used/task", keywords="comet")
    visitor.post("/lists/spare/delete")
    asked = visitor.post("/lists/used/delete")
    assert asked.texts("main .thing") == ["used"]
    assert [file.stem for file in visitor.folder.glob("lists/*.txt")] == ["used"]
    visitor.post("/lists/used/delete", asked.fields("main form.action"))
    assert not list(visitor.folder.glob("lists/*.txt"))


def test_a_keyword_narrows_a_search_and_adds_nothing_to_it(reviewer, store):
    put(store, "halley", "A comet with a tail.", matched=["comet"])
    put(store, "encke", "A small and faint comet.", matched=["comet"])
    put(store, "kite", "A kite with a tail.", matched=["kite"])
    assert titles(reviewer.get("", keyword="comet", q="tail")) == ["halley"]
    assert reviewer.get("", keyword="comet", q="xyzzy").texts(".found")[0].startswith("0 pages found")


@pytest.mark.parametrize("verdict", ["kept", "irrelevant"])
def test_paging_shows_pages_without_a_score_once_and_last(reviewer, store, verdict):
    scores = {f"page{number}": (None, 0, 2)[number % 3] for number in range(66)}
    for number, (name, score) in enumerate(scores.items()):
        url_id = put(store, name, f"The story of {number * 7919}.", score=score, verdict=verdict if number else "kept")
        if not number:
            edit(store, url_id, label=verdict)
    seen = [title for start in range(0, 80, 20) for title in titles(reviewer.get(f"?verdict={verdict}&from={start}"))]
    assert sorted(seen) == sorted(scores) and [scores[name] for name in seen] == [2] * 22 + [0] * 22 + [None] * 22


def test_a_webhook_that_is_or_will_be_refused_gets_no_green_notice(reviewer, store, site, monkeypatch):
    monkeypatch.setenv("TOPIC_WEBHOOK_SECRET", "shared")
    refused = reviewer.post("subscriptions", kind="webhook", webhook=site.url("/hook"))
    assert refused.problem.startswith("Address of the webhook: ") and "private" in refused.problem
    assert not subscriptions.subscriptions(store) and not site.hits
    subscriptions.add(store, "", "webhook", site.url("/no-such-hook"), is_named=True)
    assert reviewer.post("subscriptions/deliver").texts("#notices .warning") == ["There was nothing new to send."]
    put(store, "halley")
    failed = reviewer.post("subscriptions/deliver")
    assert "A delivery failed" in failed.problem and not failed.css("#notices .good")


def test_a_format_whose_extra_is_missing_says_so_before_the_click(reviewer, monkeypatch):
    monkeypatch.setitem(downloads._EXTRAS, "parquet", ("a_module_that_is_missing", "parquet"))
    [disabled] = reviewer.get("export").texts("button[disabled]")
    assert "pip install '.[parquet]'" in disabled


@pytest.mark.parametrize(
    ("path", "name", "wrong", "label"),
    [
        ("/crawls/new", "seeds", "no address", "Start from"),
        ("/crawls/new", "keywords", "x" * 500, "Keywords"),
        ("/crawls/new", "max_pages", "1O", "Pages to fetch"),
        ("/crawls/new", "login", "no address", "Address of the login page"),
        ("/lists/", "urls", "no address", "Addresses"),
        ("/lists/", "name", "a/b", "Name"),
        ("continue", "max_pages", "1O", "Pages to fetch"),
        ("topic", "threshold", "high", "Threshold"),
        ("settings", "seeds", "no address", "Start from"),
    ],
    ids=lambda value: value[:12],
)
def test_an_error_names_its_field_and_keeps_what_was_typed(reviewer, path, name, wrong, label):
    form = {"keywords": "comet", "more": "comet", "seeds": "example.org", "name": "sky", "title": "Sky", name: wrong}
    refused = reviewer.post(path, form)
    assert refused.problem.startswith(f"{label}: ") and refused.css("[aria-invalid]::attr(name)").getall() == [name]
    assert refused.fields("main form.card, main form.split")[name] == [wrong]
    reviewer.client.set_cookie("topicspider-language", "zh")
    assert not [word for word in reviewer.post(path, form).problem.split() if word in ("is", "not", "the", "a", "of")]


def test_no_screen_of_the_chinese_console_has_an_english_sentence(reviewer, store):
    Topic([Keyword("彗星")], 1.0, {}).save(store)
    put(store, "halley", "彗星有一条尾巴。")
    reviewer.client.set_cookie("topicspider-language", "zh")
    screens = ["", "progress", "review", "topic", "links", "export", "subscriptions", "settings", "pages/1", "pages/9"]
    screens += ["pages/1/edit", "pages/1/crop", "/crawls", "/crawls/new", "/tasks/", "/lists/", "/keywords/"]
    for path in screens:
        words = " | ".join(reviewer.get(path).css("body ::text, ::attr(placeholder), ::attr(aria-label)").getall())
        assert not re.findall(r"\b[A-Za-z]+(?: [a-z]+){2,}", words), path
