"""Values as people write them: numbers, sizes, durations and truth values, and the short forms of flags.

Each `read_` function raises ValueError. A short form gives the JSON data that it stands for.
"""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from typing import Any

from gossamer.spec.problems import quoted

SECONDS: Mapping[str, float] = {
    "ms": 0.001,
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86_400),
    **dict.fromkeys(("w", "week", "weeks"), 604_800),
}
HOURS: Mapping[str, float] = {unit: seconds / 3600 for unit, seconds in SECONDS.items()}
BYTES: Mapping[str, float] = {
    **dict.fromkeys(("b", "byte", "bytes"), 1),
    **{prefix + suffix: 1000**power for power, prefix in enumerate("kmgt", 1) for suffix in ("", "b")},
    **{prefix + "ib": 1024**power for power, prefix in enumerate("kmgt", 1)},
}
COUNTS: Mapping[str, float] = {"k": 1e3, "m": 1e6}

_SIZE_UNITS = ("TB", "TiB", "GB", "GiB", "MB", "MiB", "kB", "KiB")
_TIME_UNITS = ("day", "h", "min")
_AMOUNT = r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*([a-z]*)\s*"
_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def as_list(value: Any) -> list[Any]:
    """One value can stand for a list of it."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping) else [value]


def read_number(value: object, units: Mapping[str, float], whole: bool) -> float:
    """A finite number, perhaps in quotes and with units: `10MB`, `1h30m`, `"0,5"`."""
    number = value.total_seconds() * units.get("s", math.nan) if isinstance(value, timedelta) else value
    if isinstance(number, str):
        number = _amount(number, units, whole)
    if isinstance(number, bool) or not isinstance(number, int | float) or not abs(number) < 2**63:
        example = "2000000, 500kB or 10MB" if units is BYTES else "90s, 15m or 2h" if "h" in units else "1 or 250"
        raise ValueError(f"{quoted(value)} is not a usable number. Write it like {example}.")
    if not whole:
        return float(number) + 0.0  # adding zero turns -0.0 into 0.0
    if units is not BYTES and abs(number - round(number)) > 1e-6:
        raise ValueError(f"{quoted(value)} is not a whole number.")
    return round(number)


def _amount(text: str, units: Mapping[str, float], whole: bool) -> float | None:
    text = text.strip().lower().replace("_", "")
    if len(text) > 400:  # room for any double written out in full
        return None
    if re.fullmatch(r"[1-9]\d{0,2}([,' \xa0\u202f]\d{3})+", text):
        if not whole and re.fullmatch(r"\d+,\d+", text):
            return None  # 1,500 is one and a half to some readers
        text = re.sub(r"\D", "", text)
    if text.isdecimal():
        return int(text)
    text, total, position = text.replace(",", "."), 0.0, 0
    for match in re.finditer(_AMOUNT, text):
        if match.start() != position or not (match[2] in units or (not match[2] and match[0] == text)):
            return None
        total, position = total + float(match[1]) * units.get(match[2], 1), match.end()
    return total if text and position == len(text) else None


def write_number(number: float, units: Mapping[str, float]) -> str:
    """In the largest unit that says it exactly and briefly, so that `read_number` gives the same number back."""
    names = _SIZE_UNITS if units is BYTES else _TIME_UNITS if "h" in units and number else ()
    for unit in names:
        amount = round(number / units[unit.lower()], 2 if units is BYTES else None)
        text = f"{amount:g} {unit}" + "s" * (unit == "day" and amount != 1)
        if 1 <= amount < 1024 and read_number(text, units, whole=units is BYTES) == number:
            return text
    return repr(number).removesuffix(".0") + (" h" if units is HOURS else " s" if units is SECONDS else "")


def read_truth(value: object) -> bool:
    """True or false, also as yes, no, on, off, 1 or 0."""
    truth = _TRUTH.get(str(value).strip().lower())
    if truth is None:
        raise ValueError(f"{quoted(value)} is neither true nor false.")
    return truth


def weighted(key: str | Callable[[str], dict[str, Any]]) -> Callable[[Any], list[Any]]:
    """Preferences as `VALUE`, `VALUE=WEIGHT` or a mapping of values to weights."""

    def entry(text: str, **weight: Any) -> dict[str, Any]:
        return ({key: text} if isinstance(key, str) else key(text)) | weight

    def entries(item: Any) -> list[Any]:
        if isinstance(item, str):
            parts = re.fullmatch(r"(.+)=\s*([+-]?[\d.,]+)\s*", item, re.DOTALL)
            return [entry(parts[1], weight=parts[2]) if parts else entry(item)]
        by_value = isinstance(item, Mapping) and "weight" not in item
        if by_value and all(isinstance(weight, int | float) for weight in item.values()):
            return [entry(str(text), weight=weight) for text, weight in item.items()]
        return [item]

    return lambda value: [each for item in as_list(value) for each in entries(item)]


def _entity(text: str) -> dict[str, Any]:
    """`NAME|ALIAS|...`, among which one may be a URI."""
    names = [name.strip() for name in text.split("|") if name.strip()] or [text]
    uri = next((name for name in names if re.match(r"https?://|urn:", name)), None)
    names = [name for name in names if name != uri]
    return {"entityURI": uri, "entityName": names[0] if names else None, "aliases": names[1:]}


entities = weighted(_entity)


def sources(value: Any) -> list[Any]:
    return [_source(item) if isinstance(item, str) else item for item in as_list(value)]


def _source(text: str) -> dict[str, str]:
    kind, _, url = text.partition("=")
    return {"type": "feed", "url": text} if "://" in kind else {"type": kind, "url": url}


def by_host(value: Any) -> Any:
    if isinstance(value, Mapping) and all(isinstance(item, Mapping) for item in value.values()):
        return [{"host": host, **settings} for host, settings in value.items()]
    return value
