from hypothesis import given
from hypothesis import strategies as st

from topicspider.analysis.body.cropping import apply_choices, apply_rules, marks_of, rules_for
from topicspider.analysis.html.document import Document


def texts(document, chosen):
    return [document.blocks[index].text for index in sorted(chosen)]


def everything(document):
    return set(range(len(document.blocks)))


def cropped_like(example, removed, html):
    first, other = Document(example), Document(html)
    kept = {index for index, block in enumerate(first.blocks) if block.text not in removed}
    return texts(other, apply_rules(other, everything(other), rules_for(first, everything(first), kept)))


def test_a_block_with_a_place_of_its_own_makes_a_rule_for_that_place():
    layout = "<div class='story'><p>{}</p><div class='plug post-{}'><p>{}</p></div></div>"
    assert cropped_like(layout.format("Tides", 1, "Buy"), ["Buy"], layout.format("Winds", 2, "Sell")) == ["Winds"]


def test_a_block_among_kept_ones_makes_a_rule_for_its_words_whatever_their_numbers():
    layout = "<div class='story'><p>{}</p><p>Read {} times</p></div>"
    assert cropped_like(layout.format("Tides", 7), ["Read 7 times"], layout.format("Winds", 120)) == ["Winds"]


def test_a_removed_number_does_not_remove_other_numbers():
    assert cropped_like("<p>Tides</p><p>7</p>", ["7"], "<p>Winds</p><p>7</p><p>1986</p>") == ["Winds", "1986"]


def test_rules_never_leave_a_page_empty():
    assert cropped_like("<p>Tides</p><p class='x'>Buy</p>", ["Buy"], "<p class='x'>All</p>") == ["All"]


def test_choices_follow_their_blocks_when_others_are_added():
    before, after = Document("<p>a</p><p>ad</p><p>ad</p>"), Document("<p>new</p><p>a</p><p>ad</p><p>b</p><p>ad</p>")
    choices = {marks_of(before)[2]: False}
    assert texts(after, apply_choices(after, everything(after), choices)) == ["new", "a", "ad", "b"]


@given(st.lists(st.tuples(st.sampled_from(["", "a", "b", "a b"]), st.booleans(), st.booleans()), min_size=1))
def test_rules_reproduce_the_crop_that_they_were_made_from(blocks):
    words = ("x" * (number + 1) for number in range(len(blocks)))
    document = Document("".join(f"<div class='{names}'><p>{next(words)}</p></div>" for names, _, _ in blocks))
    before, after = ({index for index, block in enumerate(blocks) if block[column]} for column in (1, 2))
    assert apply_rules(document, before, rules_for(document, before, after)) == (after or before)
