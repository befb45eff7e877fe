import contextlib
import time
from datetime import datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicspider.tasks.spec.schedule import Cron, trigger_for

WEDNESDAY = datetime(2025, 1, 1, 12, 0).astimezone()


@pytest.fixture
def set_zone():
    if not hasattr(time, "tzset"):
        pytest.skip("this system cannot change a process's time zone")
    with pytest.MonkeyPatch.context() as patch:
        yield lambda zone: (patch.setenv("TZ", zone), time.tzset())
    time.tzset()


def starts(autotime, count, moment=WEDNESDAY, form="%a %d %H:%M"):
    trigger, moments = trigger_for(autotime), []
    for _ in range(count):
        moment = moment + trigger if isinstance(trigger, timedelta) else trigger.after(moment)
        moments.append(f"{moment:{form}}")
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


BERLIN = "CET-1CEST,M3.5.0,M10.5.0/3"


@pytest.mark.parametrize(
    ("zone", "autotime", "now", "wanted"),
    [
        ("CST-8", "07:15", "2025-01-01T00:00Z", ["02 07:15+0800", "03 07:15+0800"]),
        (BERLIN, "02:30", "2025-10-25T12:00Z", ["26 02:30+0200", "27 02:30+0100"]),
        ("Europe/Berlin", "30 2 * * *", "2025-10-25T12:00Z", ["26 02:30+0200", "27 02:30+0100"]),
        (BERLIN, "02:30", "2025-10-26T02:10+01:00", ["27 02:30+0100"]),
        (BERLIN, "*/30 * * * *", "2025-10-26T02:10+02:00", ["26 02:30+0200", "26 02:00+0100", "26 02:30+0100"]),
        (BERLIN, "02:30", "2025-03-29T12:00Z", ["30 03:30+0200", "31 02:30+0200"]),
        (BERLIN, "02:30", "2025-03-30T03:10+02:00", ["30 03:30+0200"]),
        (BERLIN, "07:15", "2025-03-29T12:00Z", ["30 07:15+0200"]),
        (BERLIN, "@hourly", "2025-03-30T00:30+01:00", ["30 01:00+0100", "30 03:00+0200", "30 04:00+0200"]),
    ],
)
def test_time_zones_and_clock_changes(set_zone, zone, autotime, now, wanted):
    set_zone(zone)
    assert starts(autotime, len(wanted), datetime.fromisoformat(now), "%d %H:%M%z") == wanted


@pytest.mark.parametrize(
    ("autotime", "cause"),
    [
        ("0", "interval"),
        ("1,440", "number of minutes"),
        ("25:00", "HH:MM"),
        ("daily", "cron line"),
        ("61 * * * *", "bad minute"),
        ("0 0 * * 8", "bad day-of-week"),
        ("0 9-5 * * *", "bad hour"),
        ("0 0 30 2 *", "bad day-of-month"),
        ("0 0 */31 2 1#5", "no such day"),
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
    assert not isinstance(trigger, Cron) or trigger.after(WEDNESDAY) > WEDNESDAY
