"""A page's JSON-LD, as sites really write it."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any

from turbohtml import Document

Thing = dict[str, Any]

_STRING = r'"(?:[^"\\]|\\.)*+"'
# Each keeps its first group: strings are matched so that nothing inside them is taken for a comment or a comma.
_COMMENT = re.compile(rf"({_STRING}|\".*)|//[^\n]*|/\*.*?(?:\*/|\Z)|<!--|-->|<!\[CDATA\[|\]\]>", re.DOTALL)
_LAST_COMMA = re.compile(rf"({_STRING}|\".*)|,(?=\s*+[,\]}}])", re.DOTALL)
_BAD_ESCAPE = re.compile(r"""(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\(?=')|(\\)""")
_NEXT_VALUE = re.compile(r"[\s;,]*+(?=[\[{])")
# Not strict: line breaks and tabs stand raw in strings. NaN and Infinity are no JSON, so no report could write them.
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


def json_ld_things(document: Document) -> list[Thing]:
    """The top-level objects, with lists and `@graph`s opened. A script that is beyond repair is passed over."""
    scripts = document.select("script[type*='ld+json' i]")
    pending = [value for script in scripts for value in _values(script.text)][::-1]
    things = []
    while pending:
        item = pending.pop()
        if isinstance(item, list):
            pending += item[::-1]
        elif isinstance(item, dict) and "@graph" in item:
            things += [{key: value for key, value in item.items() if key != "@graph"}] * ("@type" in item)
            pending.append(item["@graph"])
        elif isinstance(item, dict):
            things.append(item)
    return things


def nested_things(things: list[Thing]) -> Iterator[Thing]:
    """Objects at any depth, in order."""
    pending: list[Any] = things[::-1]
    while pending:
        item = pending.pop()
        if isinstance(item, list):
            pending += item[::-1]
        elif isinstance(item, dict):
            yield item
            pending += list(item.values())[::-1]


def types_of(thing: Thing) -> list[str]:
    """Product, whether it is written so, as schema:Product or as https://schema.org/Product."""
    return [re.split("[/:#]", name)[-1] for name in listed(thing.get("@type")) if isinstance(name, str)]


def listed(value: Any) -> list[Any]:
    """Any property may hold one value or several."""
    return value if isinstance(value, list) else [value]


def _values(source: str) -> list[Any]:
    try:
        return [_DECODER.decode(source)]
    except (ValueError, RecursionError):
        source = _repaired(source)
    values, position = [], 0
    while start := _NEXT_VALUE.match(source, position):
        try:
            value, position = _DECODER.raw_decode(source, start.end())
        except (ValueError, RecursionError):
            break
        values.append(value)
    return values


def _repaired(source: str) -> str:
    if '"' not in source:  # a template has escaped all of it as HTML
        source = html.unescape(source)
    source = _LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", source.lstrip("\ufeff")))
    return _BAD_ESCAPE.sub(r"\1\2\2", source)
