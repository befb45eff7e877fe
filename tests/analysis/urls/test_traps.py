import calendar
import datetime
import itertools
import random
import time

import pytest

from topicspider.analysis.urls.traps import Novelty, is_growing, patience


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


def pages_until_cut_off(lines_of, days):
    """As the store counts them. The addresses say nothing about the day."""
    novelty, fresh, barren = Novelty(), 0, 0
    for count, offset in enumerate(days):
        day = datetime.date(2025, 1, 1) + datetime.timedelta(offset)
        is_new = novelty.is_new(f"http://example.org/day?t={1735689600 + 86400 * offset}", lines_of(day, count))
        fresh, barren = (fresh + 1, 0) if is_new else (fresh, barren + 1)
        if barren >= patience(fresh):
            return count
    return None


def time_of_day(minutes):
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"


def reading(day, below):
    return random.Random(str(day)).randrange(below)


ARCHIVES = {
    "a tide": lambda day, n: [f"{day}", f"High water {time_of_day(50 * n)}"],
    "a tide in the date's line": lambda day, n: [f"{day} {time_of_day(50 * n)}"],
    "a table of tides": lambda day, n: [f"{day}", *(time_of_day(50 * n + 372 * turn) for turn in range(4))],
    "a creeping sunrise": lambda day, n: [f"{day}", f"Sunrise {time_of_day(480 - n // 2)}"],
    "a bare number": lambda day, n: [f"{day}", f"{reading(day, 900)}"],
    "a bare decimal": lambda day, n: [f"{day}: {reading(day, 90) / 10}"],
    "a bare digit": lambda day, n: [f"{day}", f"{reading(day, 10)}"],
    "few values under the date": lambda day, n: [f"{day:%d %B %Y}", f"Rain: {reading(day, 12)} mm"],
}
CALENDARS = {
    "hours": lambda day, n: [f"{day}", *(time_of_day(60 * hour) for hour in range(8, 18))],
    "dated hours": lambda day, n: [f"{day} {time_of_day(60 * hour)} free" for hour in range(8, 18)],
    "a clock": lambda day, n: [f"{day}", time.strftime("Kello on %H:%M:%S", time.gmtime(time.time() + 7200))],
    "a bare clock": lambda day, n: [f"{day}", time.strftime("%I:%M", time.gmtime(time.time()))],
    "the day's number": lambda day, n: [f"{day:%B %Y}", f"{day.day}", "Nothing planned"],
    "the week's number": lambda day, n: [f"{day}", f"{day:%V}", "0 events"],
    "the week in another language": lambda day, n: [f"{day}", f"Viikko {day:%V}"],
    "a visitor counter": lambda day, n: [f"{day}", f"{4000 + n:06}"],
    "a request's id": lambda day, n: [f"{day}", f"{10**9 + reading(day, 10**9)}"],
    "a grid": lambda day, n: [f"{day}", *calendar.month(day.year, day.month).split("\n")],
    "a grid's cells": lambda day, n: [f"{day}", *calendar.month(day.year, day.month).split()],
}


@pytest.mark.parametrize("kind", ARCHIVES)
def test_a_time_or_a_bare_number_keeps_an_archive_going(kind):
    assert pages_until_cut_off(ARCHIVES[kind], range(365)) is None


@pytest.mark.parametrize("days", [range(1000), sorted(range(-500, 500), key=abs)], ids=["onwards", "both ways"])
@pytest.mark.parametrize("kind", CALENDARS)
def test_an_empty_calendar_is_cut_off_whatever_numbers_it_shows(kind, days, monkeypatch):
    seconds = itertools.count(1_800_000_000, 4)
    monkeypatch.setattr(time, "time", lambda: next(seconds))
    assert pages_until_cut_off(CALENDARS[kind], days)
