import contextlib
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicspider.tasks.spec.schedule import trigger_for

WEDNESDAY = datetime(2025, 1, 1, 12, 0).astimezone()


def starts(autotime, count):
    trigger, moment, moments = trigger_for(autotime), WEDNESDAY, []
    for _ in range(count):
        moment = trigger.get_next_fire_time(moment, moment)
        moments.append(f"{moment:%a %d %H:%M}")
    return moments


@pytest.mark.parametrize("autotime", ["-1", "", " -1\n"])
def test_never(autotime):
    assert trigger_for(autotime) is None


@pytest.mark.parametrize(
    ("autotime", "wanted"),
    [
        ("90", ["Wed 01 13:30", "Wed 01 15:00"]),
        ("7:05", ["Thu 02 07:05", "Fri 03 07:05"]),
        ("０７：０５", ["Thu 02 07:05"]),
        ("0 9 * * 0", ["Sun 05 09:00", "Sun 12 09:00"]),
        ("0 9 * * 7", ["Sun 05 09:00"]),
        ("0 9 * * 1-5", ["Thu 02 09:00", "Fri 03 09:00", "Mon 06 09:00"]),
        ("0 9 * * SAT-SUN", ["Sat 04 09:00", "Sun 05 09:00", "Sat 11 09:00"]),
        ("0 9 * * */2", ["Thu 02 09:00", "Sat 04 09:00", "Sun 05 09:00", "Tue 07 09:00"]),
        ("0 9 3 * mon", ["Fri 03 09:00", "Mon 06 09:00"]),
        ("*/20 12 * jan *", ["Wed 01 12:20", "Wed 01 12:40", "Thu 02 12:00"]),
        ("@weekly", ["Sun 05 00:00"]),
    ],
)
def test_start_times(autotime, wanted):
    assert starts(autotime, len(wanted)) == wanted


@pytest.mark.parametrize(
    ("autotime", "cause"),
    [
        ("0", "interval"),
        ("1,440", "number of minutes"),
        ("25:00", "HH:MM"),
        ("daily", "cron line"),
        ("61 * * * *", "no minute"),
        ("0 0 * * 8", "no weekday"),
        ("0 9-5 * * *", "backwards"),
        ("0 0 30 2 *", "no month has that day"),
    ],
)
def test_bad_schedule_names_the_cause(autotime, cause):
    with pytest.raises(ValueError, match=cause):
        trigger_for(autotime)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("0123456789*/,-:mon", min_size=1, max_size=4), min_size=1, max_size=5))
def test_any_text_is_a_schedule_or_a_value_error(fields):
    trigger = None
    with contextlib.suppress(ValueError):
        trigger = trigger_for(" ".join(fields))
    assert trigger is None or trigger.get_next_fire_time(WEDNESDAY, WEDNESDAY) > WEDNESDAY
