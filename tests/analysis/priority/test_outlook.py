import pytest

from topicspider.analysis.priority.outlook import Outlook, Waiting


def after(*stretches):
    outlook = Outlook()
    for count, chance, is_kept in stretches:
        for _ in range(count):
            outlook.note(chance, is_kept)
    return outlook


@pytest.mark.parametrize(
    ("stretches", "is_poor"),
    [
        ([(10, 0.9, True), (30, 0.05, False)], True),
        ([(10, 0.9, True), (15, 0.05, False)], False),  # a short lull
        ([(10, 0.9, True), (60, 0.01, False), (2, 0.9, True)], False),  # a new lead
        ([(400, 0.9, True), (60, 0.05, False)], False),  # a long crawl has more patience
        ([(150, 0.05, False)], False),  # it has yet to reach the topic
        ([(210, 0.05, False)], True),
        ([(300, 0.05, True)], False),  # links that say nothing, on a site that is all on the topic
        ([(300, 0.05, True), (16, 0.05, False)], False),
        ([(300, 0.05, True), (17, 0.05, False)], True),
        ([(3, 0.9, True), (40, 0.05, False)], True),  # a small topic
        ([(2, 0.9, True), (40, 0.05, False)], False),
        ([(10, 0.9, True), (300, 2, False)], False),  # seeds say nothing of links
    ],
)
def test_when_going_on_is_not_worth_it(stretches, is_poor):
    assert after(*stretches).is_poor(best=0.4) == is_poor


def test_a_good_link_that_waits_for_its_host_keeps_the_crawl_going():
    assert not after((10, 0.9, True), (300, 0.01, False)).is_poor(best=0.6)


def test_the_estimate_follows_how_the_chances_came_true():
    waiting = Waiting(expected=50, ranked=100, unranked=0)
    assert Outlook().remaining(waiting) == 50
    assert after((30, 0.5, False)).remaining(waiting) < 10
    assert after((30, 0.1, True)).remaining(waiting) == 100
    assert after((25, 2, True), (75, 2, False)).remaining(Waiting(0, 0, 200)) == 50
