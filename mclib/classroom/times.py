"""Times as people and learning platforms write them, read without guessing.

nbgrader's own parser takes `EDT` for UTC and ` -0400` for 400 seconds, so it is only ever handed UTC.
"""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from mclib._errors import CourseError

# Abbreviations with one meaning. CST, IST and BST have several, and are read by the course's zone.
_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
_HOURS |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_HOURS |= {"JST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}

_LANGUAGES = "de fr es it pt nl ca gl eu da nb sv fi et pl cs sk sl hr hu ro tr el ru uk bg he id"

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_CLOCK = re.compile(
    r"(?<![\d:])(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r"\s*(?:(?P<half>[ap])\.?\s?m\b\.?)?\s*(?:uhr|o'clock|h\b)?\s*(?P<zone>.*)$",
    re.IGNORECASE,
)


@cache
def find_zone(name: str) -> ZoneInfo:
    """The time zone with this IANA name, in any letter case."""
    with suppress(LookupError, OSError, ValueError):  # listing all zones is slow, and seldom needed
        if name.istitle() and "/" in name:
            return ZoneInfo(name)
    known = {zone.casefold(): zone for zone in available_timezones()} if name else {}
    found = known.get(name.strip().replace(" ", "_").casefold())
    # `EST` is in the database, but as a fixed offset: an hour off for half of the year.
    if found is None or ("/" not in found and found != "UTC"):
        raise CourseError(
            f"{name!r} is not a time zone. Name it by region and city, such as Europe/Berlin or "
            "America/New_York, or write UTC."
        )
    return ZoneInfo(found)


def parse_time(text: str, zone: tzinfo | None = None) -> datetime:
    """Read a date and a time of day. The result is naive unless the text names its own zone.

    `zone` only says what an abbreviation such as CST means. Raises ValueError, naming the cause.
    """
    text = " ".join(text.split())
    clock = _CLOCK.search(text)
    if clock is None:
        raise ValueError("it has no time of day; write it as 2026-11-02 23:59")
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"].lower() == "p" else 0)
    microsecond = int((clock["fraction"] or "").ljust(6, "0")[:6])
    year, month, day = _date(text[: clock.start()])
    if not 1970 <= year < 3000:
        raise ValueError(f"the year {year} cannot be right")
    wall = datetime(year, month, day, hour, int(clock["minute"]), int(clock["second"] or 0), microsecond)
    named = [day for day in _WEEKDAYS if re.match(rf"(?i){day[:3]}({day[3:]})?\b", text)]
    if named and named[0] != _WEEKDAYS[wall.weekday()]:
        raise ValueError(f"{wall:%Y-%m-%d} is a {_WEEKDAYS[wall.weekday()]}, not a {named[0]}")
    return _with_zone(wall, clock["zone"].strip("() "), zone) if clock["zone"] else wall


def instants(time: datetime, zone: tzinfo) -> list[datetime]:
    """What a time can mean in `zone`, as naive UTC, earliest first: two when the clocks change then."""
    readings = [time] if time.tzinfo else [time.replace(tzinfo=zone, fold=fold) for fold in (0, 1)]
    return sorted({reading.astimezone(UTC).replace(tzinfo=None) for reading in readings})


def show_time(utc: datetime, zone: tzinfo | None) -> str:
    """A naive UTC time as the course's clocks showed it."""
    return f"{utc.replace(tzinfo=UTC).astimezone(zone or UTC):%Y-%m-%d %H:%M %Z}"


def show_duration(seconds: float) -> str:
    """`2 d 3 h`, `40 min`: the two largest units."""
    minutes, seconds = divmod(max(1, round(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    parts = zip((days, hours, minutes, seconds), ("d", "h", "min", "s"), strict=True)
    return " ".join([f"{amount} {unit}" for amount, unit in parts if amount][:2])


def _date(text: str) -> tuple[int, int, int]:
    numbers = re.findall(r"\d+", text)
    if len(numbers) == 3 and len(numbers[0]) == 4:
        return int(numbers[0]), int(numbers[1]), int(numbers[2])
    separated = re.search(r"\d([./-]) ?\d+[./-] ?\d", text)
    if len(numbers) == 3 and len(numbers[2]) in (2, 4) and separated:
        first, second, year = map(int, numbers)
        if len(numbers[2]) == 2:
            year += 2000
        if separated[1] == "." or first > 12 or first == second:
            return year, second, first
        if second > 12:
            return year, first, second
        raise ValueError("the day and the month could be either way round; write it as year-month-day")
    if len(numbers) == 2 and max(map(len, numbers)) == 4:
        day, year = sorted(map(int, numbers))
        return year, _month(re.findall(r"[^\W\d_]+", text.casefold())), day
    raise ValueError("it has no full date; write it as 2026-11-02 23:59")


def _month(words: list[str]) -> int:
    """Moodle writes the month in the language of whoever downloads the worksheet."""
    for languages in (["en"], _LANGUAGES.split()):
        for width in ("wide", "abbreviated"):
            tables = [_month_names(language, width) for language in languages]
            months = {table[word] for table in tables for word in words if word in table}
            # An English abbreviation can be another language's weekday: `mar.` is Tuesday in French.
            if len(months) == 1 and (width == "wide" or languages != ["en"] or _english(words)):
                return months.pop()
    raise ValueError("the name of its month is unknown or ambiguous; write it as 2026-11-02 23:59")


def _english(words: list[str]) -> bool:
    fillers = {*(day[:3].lower() for day in _WEEKDAYS), "at", "st", "nd", "rd", "th"}
    return sum(word[:3] not in fillers for word in words) == 1


@cache
def _month_names(language: str, width: str) -> dict[str, int]:
    from babel import Locale

    months = Locale(language).months
    return {
        re.sub(r"^(de |d’)|\.$", "", name.casefold()): number
        for context in ("format", "stand-alone")
        for number, name in months[context][width].items()
    }


def _with_zone(wall: datetime, name: str, zone: tzinfo | None) -> datetime:
    if offset := re.fullmatch(r"(?:UTC|GMT)? ?([+-])(\d\d?):?(\d\d)?", name):
        shift = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return wall.replace(tzinfo=timezone(shift if offset[1] == "+" else -shift))
    for fold in (0, 1):
        if (local := wall.replace(tzinfo=zone, fold=fold)).tzname() == name.upper():
            return local
    if name.upper() in _HOURS:
        return wall.replace(tzinfo=timezone(timedelta(hours=_HOURS[name.upper()])))
    try:
        return wall.replace(tzinfo=find_zone(name))
    except CourseError:
        raise ValueError(f"{name!r} is not one definite time zone; write an offset such as -05:00") from None
