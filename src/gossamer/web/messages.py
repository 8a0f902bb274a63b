"""The head of an HTTP response, read as leniently as browsers read it."""

import re
from collections.abc import Mapping
from typing import NamedTuple

GONE = (404, 410)
PASSING_REDIRECTS = (302, 303, 307)

_STATUS_LINE = re.compile(r"HTTP(?:/\S*)?[ \t]+([0-9]{3})(?![0-9])", re.IGNORECASE)
_FIELD_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+[ \t]*")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_SINGLE_VALUED = frozenset({"location", "retry-after", "date", "last-modified", "etag", "expires"})
_READ_BY_LINE = frozenset({"x-robots-tag"})  # a comma does not end what the line began
_known_names: dict[str, str] = {}


class Head(NamedTuple):
    status: int
    """0 if there is no status line."""
    headers: dict[str, str]
    """Lower-case names and Latin-1 values.

    Repeats are joined by a comma, or by a newline for Set-Cookie. Of fields that cannot be lists, the first counts.
    """


class _Lines(str):
    """A repeated field's value, joined like any other, that remembers its lines."""

    lines: list[str]


def lines_of(value: str) -> list[str]:
    """The lines on which a field that is read by line was sent."""
    return value.lines if isinstance(value, _Lines) else [value]


def parse_head(head: bytes) -> Head:
    """Never raises: a malformed field is skipped, and the fields after it are kept."""
    text = head.decode("latin-1")
    if "\n " in text or "\n\t" in text:
        text = re.sub(r"\r?\n[ \t]+", " ", text)  # obsolete line folding
    lines = text.split("\n")
    status = _STATUS_LINE.match(lines[0])
    headers: dict[str, str] = {}
    for line in lines[1:]:
        spelling, colon, value = line.partition(":")
        if not colon or not (name := _known_names.get(spelling) or _field_name(spelling)):
            continue
        value = value.strip(" \t\r")
        if name not in headers:
            headers[name] = value
        elif name in _READ_BY_LINE:
            joined = _Lines(f"{headers[name]}, {value}")
            joined.lines = [*lines_of(headers[name]), value]
            headers[name] = joined
        elif name not in _SINGLE_VALUED:
            headers[name] += ("\n" if name == "set-cookie" else ", ") + value
    return Head(int(status[1]) if status else 0, headers)


def _field_name(spelling: str) -> str | None:
    if not _FIELD_NAME.fullmatch(spelling):
        return None
    name = spelling.rstrip().lower()
    if len(_known_names) < 1000 and len(spelling) < 64:
        _known_names[spelling] = name
    return name


def declared_length(headers: Mapping[str, str]) -> int | None:
    text = headers.get("content-length", "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 18 else None


def retry_after(value: str | None, now_epoch: float) -> float | None:
    """The seconds that a Retry-After field asks for, or None if it cannot be read."""
    value = (value or "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]*)?", value):
        return min(float(value), 1e9)
    moment = parse_date(value)
    return None if moment is None else max(0.0, moment - now_epoch)


def parse_date(text: str) -> float | None:
    """An epoch time by the algorithm of RFC 6265 5.1.1, which also reads all three forms of HTTP date."""
    from datetime import UTC, datetime

    clock = day = month = year = None
    for token in re.findall(r"[0-9A-Za-z:]+", text):
        if clock is None and (found := re.match(r"(\d\d?):(\d\d?):(\d\d?)(?!\d)", token)):
            clock = found
        elif day is None and (found := re.match(r"\d\d?(?!\d)", token)):
            day = int(found[0])
        elif month is None and token[:3].lower() in _MONTHS:
            month = _MONTHS.index(token[:3].lower()) + 1
        elif year is None and (found := re.match(r"\d{2,4}(?!\d)", token)):
            year = int(found[0])
    if clock is None or day is None or month is None or year is None:
        return None
    if year < 100:
        year += 1900 if year >= 70 else 2000
    try:
        return datetime(year, month, day, int(clock[1]), int(clock[2]), int(clock[3]), tzinfo=UTC).timestamp()
    except ValueError:
        return None
