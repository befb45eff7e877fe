from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicspider.analysis.changes.difference import Text, difference
from topicspider.analysis.changes.edits import Edit, combined
from topicspider.analysis.html.notices import is_rewrite

BEFORE = "The harbour has forty berths, and a crane for boats of up to twelve tons. " * 3
AFTER = "Visitors moor on the east side, where water and power are laid on. " * 3


def text(middle, title="Harbour"):
    return Text(title, f"{BEFORE}\n\n{middle}\n\n{AFTER}")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", "Last updated on 3 May 2026 at 11:02. This page was viewed 131 times."),
        ("", "Last updated: Tuesday, May 5th, 2026"),
        ("Updated 3 May 2026", "Updated 14 June 2026"),
        (
            "This page was last edited on 3 May 2026, at 09:14 (UTC).",
            "This page was last edited on 4 May 2026, at 10:00 (UTC).",
        ),
        ("By Ann Lee · 3 hours ago · 12 comments", "By Ann Lee · yesterday · 14 comments"),
        ("Ann wrote this an hour ago", "Ann wrote this 2 days ago"),
        ("Zuletzt aktualisiert: 03.05.2026", "Zuletzt aktualisiert: 04.05.2026"),
        ("vor 3 Stunden", "vor einem Tag"),
        ("更新时间：2026年5月3日 阅读：120", "更新时间：2026年5月4日 阅读：131"),
        ("2026-05-03 09:14:07", "2026-05-03 11:02:55"),
        ("Last updated:\n3 May 2026", "Last updated:\n4 May 2026"),
        ("", "Last updated\n4 May 2026"),
        ("Last updated | 3 May 2026", "Last updated | 4 May 2026"),
        ("Last revised - 3 May 2026", "Last revised - 4 May 2026"),
        ("Updated less than a minute ago", "Updated 5 minutes ago"),
        ("No comments", "1 comment"),
        ("Stand: 2025", "Stand: 2026"),
        ("© 2025 Harbour Trust", "© 2026 Harbour Trust"),
        ("It's open.  All year.", "It’s open.\n\nAll year."),
    ],
)
def test_noise_is_no_change(old, new):
    assert difference(text(old), text(new)).edits == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("A berth costs 120 euros.", "A berth costs 131 euros."),
        ("€120", "€131"),
        ("Acme Boats | Stand 12", "Acme Boats | Stand 14"),
        ("Reviewed 12 | Rejected 3", "Reviewed 15 | Rejected 3"),
        ("No comments were made on the plan.", "No objections were made on the plan."),
        ("The talk is on 3 May 2026.", "The talk is on 4 May 2026."),
        ("3 May 2026, 19:30", "3 May 2026, 20:00"),
        ("09:14", "11:02"),
        ("2026-05-01 23:59:59", "2026-06-01 23:59:59"),
        ("2026-05-01 19:30:00", "2026-05-02 19:30:00"),
        ("The law was last updated on 3 May 2019.", "The law was last updated on 3 May 2021."),
        ("Updated 12 berths on the quay", "Updated 14 berths on the quay"),
        ("The master is Ann Lee.", "The master is Bob Lee."),
        ("By Ann Lee · 3 hours ago", "By Bob Ray · 4 hours ago"),
        ("The bill drew 12 comments.", "The bill drew 14 comments."),
        ("The quay was built 200 years ago.", "The quay was built 300 years ago."),
        ("It is -3 outside.", "It is 3 outside."),
        ("泊位每年120元。", "泊位每年131元。"),
    ],
)
def test_a_fact_is_one(old, new):
    edits = difference(text(old), text(new)).edits
    assert ([one.removed for one in edits if one.removed], [one.added for one in edits if one.added]) == ([old], [new])


def test_a_new_title_is_a_change():
    assert difference(text("a"), text("a", "Harbour closed")).edits == [Edit("Harbour", "Harbour closed")]


def reported(blocks):
    streaks, found = {}, []
    for old, new in pairwise(blocks):
        edits, streaks = difference(text(old), text(new), streaks)
        found.append(bool(edits))
    return found


def test_a_block_that_changes_on_every_visit_falls_silent_until_it_has_rested():
    quotes = [
        "Time waits for nobody.",
        "Look before you leap!",
        "A stitch saves nine",
        "Still waters run deep",
        "Be kind",
    ]
    assert reported([*quotes, quotes[-1], quotes[0]]) == [True, True, False, False, False, True]


def test_news_beside_a_silent_block_is_reported():
    quotes = ["Time waits for nobody.", "Look before you leap!", "A stitch saves nine", "Still waters run deep"]
    assert reported([*quotes, "The slipway is closed until further notice.\nBe kind"]) == [True, True, False, True]


def test_a_name_without_capitals_never_falls_silent_but_a_saying_does():
    assert all(reported([f"今天的主讲人：{name}" for name in ("张三", "李四", "王五", "赵六")]))
    sayings = ["千里之行始于足下", "三人行必有我师焉", "学而不思则罔", "温故知新可以为师矣"]
    assert reported(sayings) == [True, True, False]


def test_a_date_under_another_label_is_a_fact():
    assert reported(["Closing date\n3 May 2026", "Closing date\n4 May 2026"]) == [True]
    assert reported(["Last updated\n12 berths", "Last updated\n14 berths"]) == [True]


@pytest.mark.parametrize(
    "line", ["Diesel costs {n}.50 euros today.", "Diesel | {n}.50", "The next talk is on {n} May.", "On duty: {name}"]
)
def test_a_price_a_date_or_a_name_never_falls_silent(line):
    assert all(reported([line.format(n=n, name=name) for n, name in enumerate(["Ann", "Bob", "Cy", "Di", "Ed"], 1)]))


def test_a_page_that_is_rewritten_on_every_visit_never_falls_silent():
    assert all(reported([f"{word} " * 200 for word in ("one", "two", "three", "four", "five")]))


def test_words_are_marked_within_a_paragraph():
    old, new = Edit("The ferry leaves at 9:15 from the north pier.", "The ferry leaves at 9:45 from the pier.").marked()
    assert [[words for words, is_marked in side if is_marked] for side in (old, new)] == [["9:15", "north"], ["9:45"]]
    assert [words for words, is_marked in Edit("船从北码头出发", "船从南码头出发").marked()[1] if is_marked] == ["南"]


def test_changes_in_a_row_come_to_one():
    assert combined(
        [Edit("a", "b"), Edit(None, "x"), Edit("p", "q")], [Edit("b", "c"), Edit("x", None), Edit("q", "p")]
    ) == [Edit("a", "c")]


def test_a_long_table_with_changes_all_over_gives_exactly_those():
    old = [f"Berth {n} | free" for n in range(900)]
    new = [f"Berth {n} | {'free' if n % 7 else 'taken'}" for n in range(900)]
    edits = difference(Text(None, "\n".join(old)), Text(None, "\n".join(new))).edits
    assert edits == list(zip(old[::7], new[::7], strict=True))


LINES = st.lists(st.sampled_from(["red boat", "red sail boat", "blue", "green quay", "a tall mast"]), max_size=8)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(LINES, LINES)
def test_the_edits_account_for_every_paragraph(old, new):
    edits = difference(Text(None, "\n".join(old)), Text(None, "\n".join(new))).edits
    assert sorted(old + [one.added for one in edits if one.added]) == sorted(
        new + [one.removed for one in edits if one.removed]
    )
    for edit in edits:
        assert ["".join(words for words, _ in side) for side in edit.marked()] == [side or "" for side in edit]


@pytest.mark.parametrize(
    ("title", "said", "is_one"),
    [
        ("Harbour talk", "Moved to the autumn.", True),
        ("Sorry", "The talk is cancelled.", True),
        ("Berths", "The harbour crane is sold.", True),
        ("Harbour talk", "We are down for maintenance.", False),
        ("Harbour talk", "This article has been removed.", False),
        ("Hetkinen", "Palvelu avautuu pian.", False),
    ],
)
def test_a_short_text_is_a_rewrite_if_it_keeps_to_its_subject(title, said, is_one):
    assert is_rewrite("Harbour talk", BEFORE, title, said) == is_one
