"""How a language or country writes numbers and dates, learnt from ICU by having it write some."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from icu4py.messageformat import MessageFormat

_TAG = re.compile(r"[a-z]{2,3}(?:_[a-z0-9]{2,8}){0,3}")
_SIGNS = str.maketrans("٫٬，．／−－’ʼ\xa0\u202f\u2009", ".,,./--''   ", "\u200e\u200f\u061c\u200b")
_SAMPLE, _ITS_PARTS = datetime(2033, 11, 22, 12), {"d": "22", "m": "11", "y": "33"}
_GREGORIAN = "@calendar=gregorian"
_NO_LANGUAGE = "qaa"  # reserved for private use


class UnreadableValue(ValueError):
    """Says why a value is not of its type."""


class Typed(NamedTuple):
    value: Any
    assumption: str = ""  # what the user is told, if the text alone did not settle it


class Locale(NamedTuple):
    decimal: str = ""
    order: str = ""  # of a date's numbers, such as dmy
    months: Mapping[str, int] = {}
    multiples: Mapping[str, int] = {}  # as "mio" in German
    has_own_calendar: bool = False
    assumption: str = ""  # that is made by relying on it


def plain_digits(text: str) -> str:
    """With the digits and signs of any script as ASCII's, and no marks of direction."""
    if text.isascii():
        return text
    return re.sub(r"\d", lambda digit: str(unicodedata.decimal(digit[0])), text.translate(_SIGNS))


@lru_cache(maxsize=256)
def locale_named(tag: str) -> Locale | None:
    """None for one that ICU does not know."""
    name = tag.strip().lower().replace("-", "_").partition(".")[0]
    if not _TAG.fullmatch(name) or (name.partition("_")[0] != "en" and _is_unknown(name)):
        return None
    day = _written(name + _GREGORIAN, "date,short", _SAMPLE)
    return Locale(
        _written(name, "number", 1.5)[1],
        "" if name == "en" else "".join(sorted("dmy", key=lambda part: day.find(_ITS_PARTS[part]))),
        {
            _month_in(_written(name + _GREGORIAN, f"date,::{style}", _SAMPLE.replace(month=month))): month
            for style in ("MMM", "MMMd", "LLLL", "MMMMd")
            for month in range(1, 13)
        },
        _multiples(name),
        day != _written(name, "date,short", _SAMPLE),
    )


def _written(name: str, style: str, value: Any) -> str:
    return plain_digits(MessageFormat(f"{{x,{style}}}", name).format({"x": value})).lower()


def _is_unknown(name: str) -> bool:
    """ICU then falls back on English, or on this machine's language, which is known if it is the one asked for."""
    import locale

    weekday = _written(name, "date,::EEEE", _SAMPLE)
    is_ours = (locale.getlocale()[0] or "").partition("_")[0] == name.partition("_")[0]
    return not is_ours and weekday in ("tue", "tuesday", _written(_NO_LANGUAGE, "date,::EEEE", _SAMPLE))


def _month_in(text: str) -> str:
    return max(re.split(r"[\d\s.,']+", text), key=len)


def _multiples(name: str) -> dict[str, int]:
    found = {}
    for size in (10**power for power in range(3, 13)):
        for style, count in ((style, count) for style in ("short", "long") for count in (1, 2, 5)):
            word = re.fullmatch(rf"{count} ?([^\d ]+?)\.?", _written(name, f"number,::compact-{style}", count * size))
            if word and (len(word[1]) > 2 or not word[1].isascii()):  # a shorter one could be a unit
                found[word[1]] = size
    return found
