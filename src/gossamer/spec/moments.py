"""When a campaign starts and ends: a whole day in UTC, or a moment, which is a `datetime` in UTC.

Each `read_` function raises ValueError.
"""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from gossamer.spec.problems import quoted

_DAY = timedelta(days=1)
_MONTHS = "january february march april may june july august september october november december"
_CLOCK = re.compile(
    r"(?:T|,? +(?:at +)?)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)? *(?P<half>[ap]m\b)?"
    r" *(?P<zone>[a-z+-][\w/:+-]*)?(?:\[[\w/+-]+\])?$",
    re.IGNORECASE,
)


def read_moment(value: object, *, is_end: bool) -> date:
    """A day in any spelling that has only one meaning, perhaps with a time. Without a zone, that is in UTC."""
    when = _read(value, UTC)
    if not isinstance(when, datetime):
        return when
    # Other systems write a day as its midnight in UTC, a last day too.
    return when.date() if when.time() == time() and not when.utcoffset() else normal_form(when, is_end=is_end)


def in_own_zone(value: object) -> object:
    """For an option, whose time of day is that of the user's clock. `read_moment` says what is wrong with it."""
    try:
        return _read(value, None)
    except ValueError:
        return value


def normal_form(when: datetime, *, is_end: bool) -> date:
    """A moment between two days of UTC is the day that it starts or ends, so that equal schedules are equal specs."""
    try:
        when = when.astimezone(UTC).replace(microsecond=0)
        return when if when.time() != time() else when.date() - _DAY * is_end
    except OverflowError:
        raise ValueError(f"the year {when.year} is too far off.") from None


def timestamp(when: date, *, is_end: bool) -> float:
    if isinstance(when, datetime):
        return when.timestamp()
    return datetime.combine(when, time(), UTC).timestamp() + _DAY.total_seconds() * is_end


def in_iso(when: date) -> str:
    return when.isoformat().replace("+00:00", "Z")


def in_words(when: date | None, zone: str = " UTC") -> str:
    return re.sub(r"(:00)?Z$", zone, in_iso(when).replace("T", " ")) if when else "any day"


def read_zone(name: str) -> tzinfo:
    """UTC, an offset from it, or a name such as Europe/Berlin."""
    if found := re.fullmatch(r"(?:z|utc|gmt)?(?:([+-])([01]?\d)(?::?([0-5]\d))?)?", name, re.IGNORECASE):
        return time.fromisoformat(f"00:00{found[1] or '+'}{found[2] or 0:0>2}:{found[3] or '00'}").tzinfo or UTC
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{quoted(name)} is not a time zone. Write it like Europe/Berlin, UTC or +01:00.") from None


def on_the_clocks(shown: datetime, zone: tzinfo | None) -> datetime:
    """The moment when the clocks of a zone, or this machine's, show that. Of two such moments, the first."""
    try:
        when = shown.replace(tzinfo=zone).astimezone(UTC).astimezone(zone)
    except (OverflowError, OSError, ValueError):
        raise ValueError(f"the year {shown.year} is too far off.") from None
    if when.replace(tzinfo=None) != shown and shown.time() != time():  # a day begins even if its midnight is skipped
        raise ValueError(f"the clocks skip {shown:%H:%M} on {shown.date()}. Choose another time.")
    return when


def _read(value: object, zone: tzinfo | None) -> date:
    if isinstance(value, datetime) and value.tzinfo is None:
        return on_the_clocks(value, zone)
    if isinstance(value, date):
        return value
    text = str(value)[:100].strip()
    if not (clock := _CLOCK.search(text)):
        return _read_day(text, value)
    day = _read_day(text[: clock.start()], value)
    hour, minute, second = (int(clock[part] or 0) for part in ("hour", "minute", "second"))
    if clock["half"] and hour <= 12:
        hour = hour % 12 + 12 * (clock["half"].lower() == "pm")
    if (hour, minute, second) == (24, 0, 0):  # the end of this day, and not the whole of the next
        hour, minute, second = 23, 59, 59
    if hour > 23 or minute > 59 or second > 59:
        raise ValueError(f"{quoted(value)} has no such time of day. Write it like 2031-12-24 18:30.")
    shown = datetime.combine(day, time(hour, minute, second))
    return on_the_clocks(shown, read_zone(clock["zone"]) if clock["zone"] else zone)


def _read_day(text: str, value: object) -> date:
    readings = set()
    for year, month, day in _date_readings(text.lower()):
        try:
            readings.add(date(year, month, day))
        except (ValueError, OverflowError):
            continue
    if len(readings) > 1:
        raise ValueError(f"{quoted(value)} could be {' or '.join(map(str, sorted(readings)))}. Write one of those.")
    if not readings:
        raise ValueError(f"{quoted(value)} is not a date. Write it like 2031-12-24, or 2031-12-24 18:30 +01:00.")
    return readings.pop()


def _date_readings(text: str) -> list[tuple[int, int, int]]:
    text = re.sub(r"(?<=\d)(z|[+-]\d\d:\d\d)$", "", text)
    if match := re.fullmatch(r"(\d{4})(\d\d)(\d\d)|(\d{4})[-/. ](\d\d?)[-/. ](\d\d?)", text):
        year, month, day = (int(part) for part in match.groups() if part)
        return [(year, month, day)]
    if match := re.fullmatch(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})", text):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        # With dots, the day comes first everywhere.
        return [(year, second, first)] + ([] if match[2] == "." else [(year, first, second)])
    if re.search(r"\d *[ap]m\b|\d:\d", text):  # a time that was not understood must not be dropped
        return []
    words = [word for word in re.findall(r"[a-z]{3,}", text) if word[:3] not in "mon tue wed thu fri sat sun"]
    numbers = sorted(re.findall(r"\d+", text), key=len)
    if len(words) != 1 or len(numbers) != 2 or len(numbers[1]) != 4:
        return []
    months = [number for number, name in enumerate(_MONTHS.split(), 1) if name.startswith(words[0])]
    return [(int(numbers[1]), month, int(numbers[0])) for month in months]
