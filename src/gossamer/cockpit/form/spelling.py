"""A spec's values as people write them, and the entries on a line that they typed."""

import re
from collections.abc import Mapping
from typing import Any

from gossamer.spec.fields import Field
from gossamer.spec.lists import addresses_in
from gossamer.spec.types import pattern_from_words, pattern_in_words
from gossamer.spec.values import write_number


def as_text(value: Any, about: Field) -> str:
    """One value of a spec's JSON. The items of a list in a cell stand between bars."""
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).lower()
    if isinstance(value, list | tuple):
        return " | ".join(value)
    if isinstance(value, int | float):
        return write_number(value, about.written.units)
    return pattern_in_words(value) if about.written.metavar == "PATTERN" else str(value).replace("\n", " ")


def entries_in(line: str, about: Field) -> list[str]:
    kind = about.written.metavar
    if kind == "URL":
        return addresses_in(line)
    if kind in ("DOMAIN", "NAME"):
        return re.findall(r"[^\s,;]+", line)
    return [pattern_from_words(line) if kind == "PATTERN" else line.strip()] * bool(line.strip())


def flat(document: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in document.items():
        values |= flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return values


def nested(values: Mapping[str, Any]) -> dict[str, Any]:
    document: dict[str, Any] = {}
    for path, value in values.items():
        parent, _, key = path.rpartition(".")
        (document.setdefault(parent, {}) if parent else document)[key] = value
    return document
