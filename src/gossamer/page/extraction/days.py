"""The one date in a text, as YYYY-MM-DD. Unlike a byline's, it is read by its locale, and refused with a reason."""

import re
from datetime import UTC, date, datetime

from gossamer.page.dates import MONTHS
from gossamer.page.extraction.locales import Locale, Typed, UnreadableValue, plain_digits

_TIME = re.compile(
    r"(?<!\d)t?\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?(?:[ap]m|z|utc|gmt|[a-z]{1,3}t)\b)?(?: ?[-+]\d\d:?\d\d\b)?"
)
_YEAR, _DAY, _NAME = r"(?P<y>\d{4})", r"(?P<d>\d\d?)(?:st|nd|rd|th|er|º|°)?", r"(?P<m>[^\s\d.,/'-]{2,20})\.?"
_FORMS = [
    re.compile(rf"(?<![\d/]){form}(?!\d)")
    for form in (
        rf"{_YEAR} ?[-/.年년] ?(?P<m>\d\d?) ?[-/.月월] ?{_DAY}",
        r"(?<![.-])(?P<a>\d\d?) ?(?P<mark>[-/.]) ?(?P<b>\d\d?) ?(?P=mark) ?(?P<y>\d{4}|\d\d?(?![./]\d))",
        rf"{_DAY}\.?[ /-]?(?:de |of |d')?{_NAME},?[ /-]?(?:del? )?{_YEAR}",
        rf"{_DAY}[ -]{_NAME}(?:-| '?)(?P<y>\d\d)(?!\S)",
        rf"(?<![^\W\d]){_NAME}[ -]?{_DAY},?[ -]+{_YEAR}",
        rf"{_YEAR}\.?[ -](?:m\. )?{_NAME}[ -]{_DAY}",
        r"^(?P<y>(?:19|20)\d\d)(?P<m>\d\d)(?P<d>\d\d)(?=$|t)",
    )
]
_RANGE = re.compile(r"(?<![\d:])\d\d?(?:st|nd|rd|th|\.)?(?: [^\s\d]+)? ?(?:[-–—]|to|bis|au|al) ?$")
_EPOCH = re.compile(r"[1-9]\d{8,9}(?:\.\d+)?|[1-9]\d{11,12}")
_LAST_YEAR, _CENTURY_TURNS = 2200, 69  # as in POSIX


def read_date(text: str, locale: Locale) -> Typed:
    text = plain_digits(text).lower().strip()
    if _EPOCH.fullmatch(text):
        seconds = float(text) / (1000 if float(text) > 1e11 else 1)
        return Typed(datetime.fromtimestamp(seconds, UTC).date().isoformat(), "as Unix time, in UTC")
    text, found = " ".join(_TIME.sub(" ", text).split()), dict[str, Typed]()
    for form in _FORMS:
        for match in form.finditer(text):
            if day := _day_of(match.groupdict(), locale):
                if _RANGE.search(text, max(0, match.start() - 30), match.start()):
                    raise UnreadableValue("it has several dates")
                found.setdefault(day.value, day)
                text = text[: match.start()] + "#" * len(match[0]) + text[match.end() :]
    if len(found) != 1:
        raise UnreadableValue("it has several dates" if found else "it has no day with a month and a year")
    return found.popitem()[1]


def _day_of(parts: dict[str, str], locale: Locale) -> Typed | None:
    assumption = ""
    if "a" in parts:
        if len(parts["y"]) == 1 and (locale.order != "ymd" or len(parts["a"]) == 1):
            return None  # a version, such as 1.2.3
        parts, assumption = _in_order(parts, locale)
    name = parts["m"]
    month = int(name) if name.isdecimal() else locale.months.get(name) or MONTHS.get(name)
    if month is None:
        return None
    year = int(parts["y"])
    if len(parts["y"]) == 2:
        year += 1900 if year >= _CENTURY_TURNS else 2000
        assumption = assumption or f"with a year of two digits as one from 19{_CENTURY_TURNS} to 20{_CENTURY_TURNS - 1}"
    if year > _LAST_YEAR or (locale.has_own_calendar and year < 1700):
        raise UnreadableValue("its year seems to be of another calendar")
    try:
        return Typed(date(year, month, int(parts["d"])).isoformat(), assumption)
    except ValueError:
        raise UnreadableValue("there is no such day") from None


def _in_order(parts: dict[str, str], locale: Locale) -> tuple[dict[str, str], str]:
    a, b, year = parts["a"], parts["b"], parts["y"]
    if len(year) <= 2 and locale.order == "ymd":
        return {"y": a.zfill(2), "m": b, "d": year}, locale.assumption
    if int(a) > 12 or int(b) > 12 or int(a) == int(b):
        is_day_first, assumption = int(a) > 12, ""
    elif locale.order in ("dmy", "mdy") and (parts["mark"] != "." or locale.order == "mdy"):
        is_day_first, assumption = locale.order == "dmy", locale.assumption
    elif parts["mark"] == ".":
        is_day_first, assumption = True, "" if locale.order == "dmy" else "with the day first, as is usual with dots"
    else:
        raise UnreadableValue("its day or its month may come first; --locale en-GB or en-US settles that")
    return {"y": year, "d": a if is_day_first else b, "m": b if is_day_first else a}, assumption
