"""Stale tabs, filters, paging and notices: the console does and says only what was meant."""

import pytest

from tests.console.test_review import titles
from tests.filling import edit, put
from topicspider.console.views import downloads


def test_a_stale_tab_neither_overwrites_nor_deletes_a_keyword_set(visitor):
    screen, file = visitor.post("/keywords/", name="sky", keywords="comet"), visitor.folder / "keywords/sky.txt"
    form = screen.fields("form.split")
    visitor.post("/keywords/sky", form, more="nova")
    warned = visitor.post("/keywords/sky", form, more="moon")
    assert "nova" in warned.texts(".theirs")[0] and "moon" not in file.read_text()
    assert visitor.post("/keywords/sky/delete", screen.fields("main form.action")).problem and file.exists()
    visitor.post("/keywords/sky", warned.fields("form.split"))
    assert "moon" in file.read_text()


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


@pytest.mark.parametrize("verdict", ["kept", "irrelevant"])
def test_paging_shows_pages_without_a_score_once_and_last(reviewer, store, verdict):
    scores = {f"page{number}": (None, 0, 2)[number % 3] for number in range(66)}
    for number, (name, score) in enumerate(scores.items()):
        url_id = put(store, name, f"The story of {number * 7919}.", score=score, verdict=verdict if number else "kept")
        if not number:
            edit(store, url_id, label=verdict)
    seen = [title for start in range(0, 80, 20) for title in titles(reviewer.get(f"?verdict={verdict}&from={start}"))]
    assert sorted(seen) == sorted(scores) and [scores[name] for name in seen] == [2] * 22 + [0] * 22 + [None] * 22


def test_a_format_whose_extra_is_missing_says_so_before_the_click(reviewer, monkeypatch):
    monkeypatch.setitem(downloads._EXTRAS, "parquet", ("a_module_that_is_missing", "parquet"))
    [disabled] = reviewer.get("export").texts("button[disabled]")
    assert "pip install '.[parquet]'" in disabled
