import calendar
import datetime
import itertools
import random

import pytest

from topicspider.analysis.urls.traps import Novelty, is_growing


def test_other_dates_are_nothing_new():
    novelty, verdicts = Novelty(), []
    for number in range(0, 900, 13):
        day = datetime.date(2020, 1, 1) + datetime.timedelta(number)
        lines = [
            f"No events on {calendar.day_name[day.weekday()]}, {day.day} {day:%B %Y}",
            f"{day:%Y年%m月%d日}没有活动",
        ]
        verdicts.append(novelty.is_new(f"http://example.org/day/{day}", lines))
    assert verdicts[0]
    assert not any(verdicts[2:])


def test_other_measurements_are_new():
    novelty = Novelty()
    chance = random.Random(0)
    line = "2020-01-05 {}:00 temperature {} C, wind {} km/h, humidity {}%"
    pages = [[line.format(hour, *chance.sample(range(99), 3)) for hour in (6, 12, 18)] for _ in range(200)]
    assert all(novelty.is_new(f"http://example.org/gauge/{number}", lines) for number, lines in enumerate(pages))


def test_a_repeating_path_is_a_trap_only_if_it_yields_nothing():
    url = "http://example.org/docs/api/docs/v1/docs/"
    assert is_growing(url, is_suspect=True)
    assert not is_growing(url, is_suspect=False)


def test_counters_and_echoed_filters_are_nothing_new():
    novelty, verdicts = Novelty(), []
    for number, chosen in enumerate(itertools.permutations(["red", "large", "acme", "cotton"])):
        lines = [f"Showing results for {' '.join(chosen)}", f"Generated in 0.0{number}17 s, request f3a{number}c9"]
        verdicts.append(novelty.is_new(f"http://example.org/shop?f={'+'.join(chosen)}", lines))
    assert verdicts[0]
    assert not any(verdicts[2:])


@pytest.mark.parametrize(
    ("line", "is_archive"),
    [
        ("The gauge on {day} read {random}.5 m.", True),
        ("Rain on {day}: {digit} mm", True),
        ("{day}: 1{random:03} litres", True),
        ("{day}: {name}", True),
        ("No events in May 2{random:03}", False),
        ("{day}: 0 events", False),
        ("Week {random}, {day}", False),
        ("{random} results for {day}", False),
        ("{day} | {random} views", False),
    ],
)
def test_one_fact_of_its_own_keeps_an_archive_going(line, is_archive):
    novelty, chance, verdicts = Novelty(), random.Random(0), []
    for day in (datetime.date(2025, 1, 1) + datetime.timedelta(n) for n in range(150)):
        facts = {
            "random": chance.randrange(999),
            "digit": chance.randrange(9),
            "name": "".join(chance.sample("bcdfghk", 5)),
        }
        verdicts.append(novelty.is_new(f"http://example.org/log/{day}", [line.format(day=day, **facts)]))
    assert any(verdicts[-40:]) == is_archive
