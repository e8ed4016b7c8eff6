from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from mclib._errors import CourseError
from mclib.classroom.times import find_zone, instants, parse_time, show_duration

NEW_YORK = ZoneInfo("America/New_York")


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-17 23:05",
        "2026-03-17T23:05:00",
        "Tuesday, 17 March 2026, 11:05 PM",
        "Tuesday, March 17, 2026, 11:05\u202fp.m.",
        "Mar 17, 2026 at 11:05pm",
        "Dienstag, 17. März 2026, 23:05",
        "mardi 17 mars 2026, 23:05",
        "martes, 17 de marzo de 2026, 23:05",
        "terça-feira, 17 mar. 2026, 23:05",
        "wtorek, 17 marca 2026, 23:05",
        "вторник, 17 марта 2026, 23:05",
        "2026年 03月 17日(火曜日) 23:05",
        "17.03.2026 23:05 Uhr",
        "17/03/26, 23:05",
        "3/17/2026 11:05:00 PM",
    ],
)
def test_a_time_is_read_in_any_language(text):
    assert parse_time(text) == datetime(2026, 3, 17, 23, 5)


def test_midnight_and_noon():
    assert [parse_time(f"2026-01-02 12:30 {half}").hour for half in ("AM", "PM")] == [0, 12]


@pytest.mark.parametrize("zone", ["EDT", "-0400", "-04:00", "UTC-4", "America/New_York"])
def test_the_zones_that_nbgrader_misreads(zone):
    assert instants(parse_time(f"2026-07-01 12:00:00 {zone}"), UTC) == [datetime(2026, 7, 1, 16)]


def test_an_abbreviation_with_several_meanings_needs_the_course_zone():
    with pytest.raises(ValueError, match="not one definite time zone"):
        parse_time("2026-01-05 12:00 CST")
    assert parse_time("2026-01-05 12:00 CST", ZoneInfo("Asia/Shanghai")).utcoffset() == timedelta(hours=8)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2026 10:00", "either way round"),
        ("2026-01-02", "no time of day"),
        ("2 Smarch 2026 10:00", "month"),
        ("2 listopada 2026 10:00", "ambiguous"),  # November in Polish, October in Croatian
        ("0001-01-01 00:00", "year"),
        ("2026-02-30 10:00", "day"),
    ],
)
def test_an_unclear_time_names_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_time(text)


def test_a_repeated_or_skipped_hour_has_two_readings():
    assert [time.hour for time in instants(datetime(2026, 11, 1, 1, 30), NEW_YORK)] == [5, 6]
    assert [time.hour for time in instants(datetime(2026, 3, 8, 2, 30), NEW_YORK)] == [6, 7]
    assert [time.hour for time in instants(datetime(2026, 11, 1, 2, 0), NEW_YORK)] == [7]


def test_a_zone_is_named_by_region():
    assert find_zone("america/new york") == NEW_YORK
    for name in ("EST", "Mars/Olympus", "../etc/passwd", ""):
        with pytest.raises(CourseError, match="not a time zone"):
            find_zone(name)


def test_durations():
    assert [show_duration(s) for s in (0.2, 900, 93_784)] == ["1 s", "15 min", "1 d 2 h"]
