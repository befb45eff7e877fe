import random

import pytest

from tests.filling import edit, put
from topicspider.analysis.relevance.border import learn_border
from topicspider.analysis.relevance.keywords import read_keywords
from topicspider.errors import UserError
from topicspider.topics.rescore import last_changes, rescore, undo_rescore
from topicspider.topics.topic import Topic

WORDS = {
    "code": "mutex semaphore deadlock coroutine scheduler daemon barrier executor worker queue",
    "sewing": "needle fabric stitch bobbin hem seam thimble linen embroidery tailor",
    "town": "council mayor ferry harbour bakery parish pavement library market bridge",
}
PLAIN = " It was there that they had been with us, as they were when we came to it."


def text(subject, number, mentions=0):
    words = random.Random(number).choices(WORDS[subject].split(), k=30)
    return f"{' '.join(words)} {subject}{number}." + (PLAIN * 6 + " A thread.") * mentions


def shifted(pages, marks):
    """`pages` has a subject and a score for each number."""
    texts = [text(subject, number) for number, (subject, _) in enumerate(pages)]
    border = learn_border(dict(enumerate(score for _, score in pages)), marks, texts.__getitem__, 1.0)
    return [border.shift(score, one)[0] for (_, score), one in zip(pages, texts, strict=True)]


def test_a_few_marks_move_the_border_and_not_the_top():
    pages = [("sewing", 1.2)] * 10 + [("code", 0.8)] * 2 + [("code", 5), ("code", 30), ("sewing", 30)]
    scores = shifted(pages + [("town", 0)] * 10, dict.fromkeys(range(9), False) | {10: True})
    assert scores[9] < 1 < scores[11] and scores[12] > 4 and scores[13:15] == [30, 30] and max(scores[15:]) < 1


def test_near_misses_that_share_the_topics_words_leave_its_good_pages_kept():
    scores = shifted([("code", 1.1)] * 9 + [("code", 6), ("code", 21)], dict.fromkeys(range(9), False))
    assert scores[9] > 1 and scores[10] == 21


def test_it_takes_three_marks_among_the_best_pages_to_reach_the_others():
    pages = [("sewing", 20)] * 4 + [("code", 20)] * 4
    assert shifted(pages, {0: False})[3] == 20
    scores = shifted(pages, dict.fromkeys(range(3), False))
    assert scores[3] < 1 and min(scores[4:]) > 14  # the best pages on another subject stay among the best


def test_nine_marks_against_good_pages_do_not_sink_a_best_page_of_another_kind():
    pages = [("sewing", 5)] * 9 + [("code", 5), ("code", 21)] + [("code", 10)] * 5 + [("town", 0)] * 20
    assert shifted(pages, dict.fromkeys(range(9), False) | {9: True})[10] >= 21


def test_there_is_nothing_to_learn_without_marks_words_or_a_threshold():
    assert learn_border({1: 1.0}, {}, lambda _: "mutex", 1) is None
    assert learn_border({1: 1.0}, {1: True}, lambda _: "mutex", 0) is None
    assert learn_border({1: 1.0}, {1: True}, lambda _: "", 1) is None


def test_marks_on_dropped_pages_teach_and_the_change_can_be_undone(store):
    Topic(read_keywords("thread, -bobbin"), 0.6, {}).save(store)
    with pytest.raises(UserError, match="nothing to undo"):
        undo_rescore(store)
    ids = [put(store, f"code{n}", text("code", n, mentions=5 * (n > 3))) for n in range(7)]
    vetoed = put(store, "vetoed", text("code", 9) + " bobbin")
    for number in range(8):
        put(store, f"town{number}", text("town", number))
    store.db.execute("DELETE FROM replies")
    assert rescore(store).kept == 3
    edit(store, ids[0], label="kept")
    edit(store, ids[1], label="kept")

    assert rescore(store).kept == 7
    assert sorted(last_changes(store).gained) == ids[:4] and not last_changes(store).lost
    assert store.pages.record(ids[2])["detail"]["marks"]["before"] == store.pages.record(vetoed)["score"] == 0

    assert undo_rescore(store).kept == 5  # the marked pages stay
    assert sorted(last_changes(store).lost) == ids[2:4] and store.state.get("border") is None
    assert undo_rescore(store).kept == 7


def test_undo_brings_back_the_keywords_and_the_examples(store, tmp_path):
    topic = Topic(read_keywords("thread"), 0.6, {})
    topic.save(store)
    for name in ("code", "sewing"):
        (tmp_path / f"{name}.txt").write_text(text(name, 0))
    rescore(store, examples=str(tmp_path / "code.txt"))
    before = store.examples.given(True), store.state.get("classifier")
    rescore(store, read_keywords("needle"), 2, str(tmp_path / "sewing.txt"))
    undo_rescore(store)
    assert (store.examples.given(True), store.state.get("classifier")) == before and Topic.load(store) == topic
